#include "kernel/explain/contest.hpp"

#include "kernel/causes/cause.hpp"
#include "kernel/sweep/study.hpp"
#include "measure/device/program.hpp"

namespace embers {

Contest::Contest(Study& of, KernelFacts known, const Census& census, LocalSize counted,
                 Ceilings limits, Explanation& result, Causes all)
    : study(of),
      source(census.counts.items == 0 ? nullptr : of.monitor.make_aside([&] {
        return of.prober.source({});
      })),
      kernel(source ? &source->kernel(known.entry) : nullptr),
      job(of.worker.version(0)),
      facts(std::move(known)),
      warp(census.warp),
      ceilings(std::move(limits)),
      work(work_of(of, census, job.global_size(), facts)),
      counts(census.counts),
      own(of.reference_launch),
      usual(counted),

      explanation(result),
      causes(all) {
  if (is_slow() && source) shorten();
}

// Long kernels are those that people bring, and each experiment takes many runs.
void Contest::shorten() {
  constexpr double wanted_ms = 25;
  const uint64_t enough_items =
      uint64_t{study.on_cpu() ? 8U : 4U} * 1024 * study.device.facts.compute_units;
  part_ = Part{part_of_work(*source, *kernel, counts,
                            static_cast<uint64_t>(study.reference.ms / wanted_ms), enough_items)};
  const Job shortened = altered({});
  const std::optional<JobLaunch> launch = part_->edits.empty() ? std::nullopt : build(shortened);
  try {
    if (launch) part_->version = launch->version;
    if (launch) part_->ms = study.monitor.make_aside([&] { return limited_case(*launch).run(); });
  } catch (const Loss&) {
    part_->ms = 0;
  }
  if (part_->ms <= 0 || part_->ms > study.reference.ms / 2) return part_.reset();
  job = shortened;
  study.warn(
      {"timed-in-part", fmt::format("{} is long, so its experiments ran {} of its work. "
                                    "Their times are scaled up to the whole.",
                                    facts.entry, format_share(part_->ms, study.reference.ms))});
}

bool Contest::is_raced_in_part(const JobLaunch& launch) const {
  return part_ &&
         (!part_->follows_launch || part_->copied_versions.contains(launch.version) ||
          (launch.size == own.size && study.worker.version(launch.version).global_size().sides() ==
                                          job.global_size().sides()));
}

JobLaunch Contest::timed(JobLaunch launch, bool in_part) const {
  if (in_part && launch.version == 0) launch.version = part_->version;
  if (in_part) launch.defines.emplace_back("EMBERS_PART", "1");
  return launch;
}

Budget Contest::budget(double run_ms) const {
  return {.warm_up_ms = 5,
          .sampling_ms = study.on_cpu() ? 300.0 : 80.0,
          .min_samples = run_ms > 100 ? 2U : (run_ms > 10 ? 4U : 7U),
          .precision = 0.01};
}

Finding* Contest::finding_of(std::string_view id) {
  const auto found = std::ranges::find(explanation.findings, id, &Finding::id);
  return found == explanation.findings.end() ? nullptr : &*found;
}

Finding& Contest::tell(const CauseInfo& cause, std::string words, std::string remedy,
                       std::string experiment, TimedChange change) {
  Finding* earlier = finding_of(cause.id);
  return (earlier != nullptr ? *earlier : explanation.findings.emplace_back()) =
             Finding{.id = cause.id,
                     .title = cause.title,
                     .text = std::move(words),
                     .remedy = std::move(remedy),
                     .experiment = std::move(experiment),
                     .change = std::move(change)};
}

bool Contest::uses(std::string_view functions) const {
  const std::vector<std::string_view> names = split(functions, ' ');
  if (kernel == nullptr)
    return std::ranges::any_of(names,
                               [&](std::string_view name) { return job.kernel->mentions(name); });
  return calls(*kernel, [&](std::string_view name) { return std::ranges::count(names, name) > 0; });
}

bool Contest::tries_launches() {
  if (is_slow() && std::ranges::any_of(explanation.findings, [&](const Finding& finding) {
        return finding.factor() > (study.reference.ms > long_launch_ms ? 3 : 10);
      }))
    return false;
  study.monitor.begin_stage("Timing other launches");
  return true;
}

Job Contest::widened(uint64_t copies) const {
  Job wider = job;
  const Range range = job.global_size();
  wider.global = Range{round_up(range.width, usual.x) * copies, range.height, range.depth}.name();
  return wider;
}

Job Contest::altered(const Alteration& alteration) const {
  std::string start = fmt::format("#define EMBERS_LANES {}\n", warp.lanes);
  if (alteration.copies > 1)
    start += fmt::format("#define EMBERS_COPIES\n#define {} {}\n", sides().first, sides().second);
  for (const auto& [name, value] : alteration.switches)
    start += fmt::format("#define {} {}\n", name, value);
  Edits edits = part_ ? part_->edits : Edits();
  edits.add(alteration.edits);
  Job changed = alteration.copies > 1 ? widened(alteration.copies) : job;
  changed.entry = facts.entry;
  changed.kernel = std::make_shared<KernelFile>(kernel_file_of(
      job.kernel->path, start + kernel_source("kernels/alterations.cl") +
                            edits.apply(source ? source->text() : job.kernel->source)));
  changed.build_options += " " + alteration.options;
  return changed;
}

std::optional<JobLaunch> Contest::build(const Job& changed, std::optional<LocalSize> size) try {
  const JobLaunch launch{study.worker.add_version(changed), size.value_or(own.size)};
  study.monitor.aside([&] { study.worker.describe(timed(launch, part_.has_value())); });
  return launch;
} catch (const InputError&) {
  explanation.has_failed_experiment = true;
  return std::nullopt;
} catch (const Loss&) {
  explanation.has_failed_experiment = true;
  return std::nullopt;
}

// An altered kernel may never end.
Case Contest::limited_case(JobLaunch launch) {
  const bool in_part = is_raced_in_part(launch);
  launch.limit_s = std::min(
      0.5 + std::max(in_part ? part_->ms : study.reference.ms, study.reference.ms / 10) / 100,
      job.time_limit_s());
  return study.plain_case(timed(launch, in_part));
}

std::optional<Gain> Contest::race_once(const JobLaunch& launch) try {
  const bool in_part = is_raced_in_part(launch);
  const std::array cases{study.plain_case(timed(own, in_part)), limited_case(launch)};
  const double first_ms =
      study.monitor.make_aside([&] { return cases[1].run(); });  // a CPU's driver compiles now
  const std::vector<Result> results = race(
      cases, budget(std::max(in_part ? part_->ms : study.reference.ms, first_ms)), study.monitor);
  const auto& [before, after] = std::tie(results[0].ms, results[1].ms);
  if (!results[0].timed() || !results[1].timed() || after.median <= 0) return std::nullopt;
  const double to_whole =
      in_part ? explanation.evidence.value_or(Evidence{.whole = summarise({study.reference.ms})})
                        .whole.median /
                    before.median
              : 1;
  return bounded(
      {before.median * to_whole, after.median * to_whole, clearly_slower(before, after, 1)}, 0);
} catch (const Loss&) {
  explanation.has_failed_experiment = true;
  return std::nullopt;
}

// A CPU's times jump for seconds on end, so there a gain must show twice.
std::optional<Gain> Contest::gain(const std::optional<JobLaunch>& launch) {
  const std::optional<Gain> found = launch ? race_once(*launch) : std::nullopt;
  if (!study.on_cpu() || !launch || !found || !found->is_clear) return found;
  const std::optional<Gain> again = race_once(*launch);
  return again && again->factor() >= found->factor() ? found : again;
}

std::optional<Gain> Contest::gain(const Alteration& alteration) {
  if (alteration.copies == 1) return gain(build(altered(alteration)));
  const std::optional<JobLaunch> launch = build(altered(alteration), usual);
  if (part_ && launch) part_->copied_versions.insert(launch->version);
  const std::optional<Gain> all = gain(launch);
  if (!all) return std::nullopt;
  return bounded({all->before_ms, all->after_ms / static_cast<double>(alteration.copies), true}, 0);
}

void Contest::try_together() {
  // The later causes wrap values, and the earlier ones the elements that those come from.
  const auto gain_without = [&](const CauseInfo* spared) {
    Alteration all;
    for (const auto& [cause, own_change] : decltype(tried_)(tried_.rbegin(), tried_.rend())) {
      if (cause == spared) continue;
      all.edits.add(own_change.edits);
      all.options += " " + own_change.options;
      all.switches.insert(all.switches.end(), own_change.switches.begin(),
                          own_change.switches.end());
      all.copies *= own_change.copies;
    }
    return bounded(gain(all).value_or(Gain()), std::max(memory_ms(), ceilings.launch_us / 1000));
  };
  // Two that each give a work-item another place cannot be joined.
  if (std::ranges::any_of(tried_, [](const auto& entry) { return entry.second.copies > 1; }))
    std::erase_if(tried_, [](const auto& entry) { return !entry.second.switches.empty(); });
  if (tried_.size() < 2) return;
  study.monitor.begin_stage("Timing it without all of them");
  const bool had_failed = explanation.has_failed_experiment;
  Together together{.gain = gain_without(nullptr)};
  double best_alone = 1;
  for (const Finding& finding : explanation.findings)
    best_alone = std::max(best_alone, finding.factor());
  if (together.gain.is_clear && together.gain.factor() > least_gain() * best_alone) {
    for (const auto& [cause, change] : tried_) {
      if (finding_of(cause->id) != nullptr ||
          together.gain.factor() > 1.1 * gain_without(cause).factor())
        together.causes.push_back(cause);
    }
  }
  if (together.causes.size() > 1) explanation.together = std::move(together);
  explanation.has_failed_experiment = had_failed;
}

std::optional<TimedChange> Contest::search_sizes(size_t version, double least) {
  std::vector<LocalSize> sizes = usual_sizes(
      sizes_to_sweep(study.worker.version(version), {}, facts, study.device.facts, false),
      version == 0);
  std::erase_if(sizes, [&](LocalSize size) {
    return (version == 0 && size == own.size) || size.by_driver() ||
           (works_in_groups() && !is_in_range({version, size}));
  });
  if (sizes.empty()) return std::nullopt;
  const auto case_for = [&](LocalSize size) { return limited_case({version, size}); };
  const double own_ms = is_raced_in_part({version, sizes.front()})
                            ? part_->ms
                            : explanation.evidence.value_or(Evidence()).whole.median;
  KernelSweep sweep = run_sweep({facts.entry, 1, sizes, case_for, budget(own_ms)}, study.monitor);
  for (; sweep.winner && 1.1 * sweep.best()->result.ms.median < own_ms; sweep.rank()) {
    Candidate& best = sweep.candidates[*sweep.winner];
    const JobLaunch launch{version, best.size};
    const Gain found = gain(launch).value_or(Gain());
    if (!found.is_clear || found.factor() < least) break;
    const Equality output = compare(launch);
    if (output.is_same()) return TimedChange{found, output, {}, best.size, best.size.range()};
    best.is_doubted = true;
    if (output.blame != Equality::Blame::reference) continue;
    study.warn({"not-compared", fmt::format("Another launch was faster, but is not advised, as its "
                                            "output could not be compared: {}.",
                                            output.text)});
    break;
  }
  return std::nullopt;
}

std::optional<TimedChange> Contest::best_size(Job (*make)(Contest&), double least) {
  if (make == nullptr && own_best_) return *own_best_;
  const std::optional<JobLaunch> launch = make != nullptr ? build(make(*this)) : own;
  std::optional<TimedChange> best =
      launch && facts.required.by_driver() ? search_sizes(launch->version, least) : std::nullopt;
  if (best)
    best->again = [make](Contest& other, const TimedChange& change) -> Rematch {
      Job sized = make != nullptr ? make(other) : other.job;
      sized.local = change.size.name();
      try {
        own_size(sized, {}, other.facts);
      } catch (const InputError&) {
        return {
            1,
            {Equality::Answer::not_compared,
             fmt::format("local size {} does not divide the range {}", sized.local, sized.global)}};
      }
      return other.rematch(
          make != nullptr ? other.build(sized, change.size) : JobLaunch{0, change.size}, change);
    };
  if (make == nullptr) own_best_ = best;
  return best;
}

Gain Contest::bounded(Gain gain, double least_ms) const {
  gain.after_ms = std::max(gain.after_ms, std::min(least_ms, gain.before_ms));
  gain.is_clear &=
      gain.factor() > least_gain() &&
      gain.before_ms - gain.after_ms > ceilings.launch_us / (study.on_cpu() ? 1000 : 3000);
  return gain;
}

double Contest::memory_ms() const {
  const double gb_s = ceilings.bandwidth_gb_s(work.data_bytes);
  return static_cast<double>(work.is_partial || !work.bytes ? work.data_bytes : *work.bytes) /
         gb_s / 1e6;
}

bool Contest::does_less_work(const JobLaunch& launch) try {
  const auto in_loops = [](const Counts& all, double Site::*figure) {
    double sum = 0;
    for (const Site& site : all.sites)
      sum += is_branch(site) && site.name == "loop" ? site.*figure : 0;
    return sum;
  };
  // Loops that no lane leaves early do not follow the lanes' own data.
  if (counts.is_partial || in_loops(counts, &Site::idle_slots) == 0) return false;
  const Probed probed = study.monitor.make_aside([&] {
    return study.prober.run({launch.version, usual},
                            {.most_groups = 4, .counts = true, .warp = warp});
  });
  return probed.has_run && !probed.is_cut &&
         in_loops(probed.counts, &Site::lanes) < 0.7 * in_loops(counts, &Site::lanes);
} catch (const Cancelled&) {
  throw;
} catch (const Error&) {
  return false;
}

bool Contest::is_in_range(const JobLaunch& launch) {
  return study.monitor.make_aside([&] {
    return !study.memory_check.find(launch, study.worker.version(launch.version), facts, 30);
  });
}

Rematch Contest::rematch(const std::optional<JobLaunch>& launch, const TimedChange& change) {
  const std::optional<Gain> found = launch && is_in_range(*launch) ? gain(*launch) : std::nullopt;
  if (!launch || !found) return {1, {Equality::Answer::not_compared, "it does not run so"}};
  return {found->factor(), change.is_safe() ? compare(*launch) : change.output};
}

Equality Contest::compare(const JobLaunch& launch) {
  if (part_ && study.reference.ms > long_launch_ms && launch.size == own.size)
    return {Equality::Answer::not_compared,
            "the kernel is too long for that here. Make the change, and check it with 'sweep "
            "--against'"};
  Equality found = study.monitor.make_aside([&] { return study.equality.compare(launch); });
  if (found.rests_on_totals)
    return {Equality::Answer::not_compared,
            "its only output is scratch, which depends on the launch"};
  return found;
}

}  // namespace embers
