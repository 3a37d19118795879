#include "kernel/causes/launch_causes.hpp"

#include <fmt/ranges.h>

#include <bit>

#include "base/numbers.hpp"
#include "kernel/sweep/local_sizes.hpp"

namespace embers {
namespace {

constexpr uint64_t enough_items_per_unit = 1024;

using ChangeKind = TimedChange::Kind;

class LaunchCauses {
 public:
  LaunchCauses(Trials& trials, const SourceText& text, LocalSize usual,
               std::vector<Finding>& findings)
      : trials_(trials),
        text_(text),
        usual_(usual),
        findings_(findings),
        global_(trials.job.global_size()),
        device_(trials.study.device.facts) {}

  void measure(std::span<const Pattern> patterns) {
    Monitor& monitor = trials_.study.monitor;
    const bool is_free = trials_.facts.required.by_driver();
    if (trials_.is_slow() && std::ranges::any_of(findings_, [](const Finding& finding) {
          return finding.factor() > 10;
        }))
      return;
    monitor.begin_stage("Timing other launches");
    if (global_.total() < enough_items_per_unit * device_.compute_units) try_more_items();
    const std::optional<TimedChange> best =
        is_free ? best_size(ChangeKind::size, 0, trials_.job) : std::nullopt;
    if (is_free && !works_in_groups()) try_padding(best ? best->gain.factor() : 1);
    if (is_free && !works_in_groups() && global_.height > 1 && trials_.job.offset.empty())
      try_swapping(patterns, best ? best->gain.factor() : 1);
    if (best) tell_of_size(*best);
  }

  Retrial retry(const TimedChange& change) {
    if (change.kind == ChangeKind::copies)
      return {copies_gain().value_or(Gain()).factor(), change.output};
    if (change.kind == ChangeKind::widened)
      return trials_.retry(trials_.build(widened_job(change.multiple)), change);
    Job job = change.kind == ChangeKind::size
                  ? trials_.job
                  : (change.kind == ChangeKind::padded ? padded_job() : swapped_job());
    job.local = change.size.name();
    try {
      own_size(job, {}, trials_.facts);
    } catch (const InputError&) {
      return {
          1,
          {Equality::Answer::not_compared, fmt::format("local size {} does not divide the range {}",
                                                       change.size.name(), job.global)}};
    }
    return trials_.retry(change.kind == ChangeKind::size ? JobLaunch{0, change.size}
                                                         : trials_.build(job, change.size),
                         change);
  }

 private:
  bool uses(std::string_view functions) const {
    return std::ranges::any_of(reached_, [&](size_t at) { return text_.is(at, functions); });
  }
  bool works_in_groups() const {
    return uses("barrier work_group_barrier get_group_id get_local_id");
  }

  Finding* found(Cause cause) {
    const auto finding = std::ranges::find(findings_, cause, &Finding::cause);
    return finding == findings_.end() ? nullptr : &*finding;
  }

  std::string own_size_name() const {
    return trials_.own.size.by_driver() ? "the driver's choice of local size"
                                        : "local size " + trials_.own.size.name();
  }

  Defines sides() const {
    return {{"EMBERS_SIDES",
             fmt::format("{},{},{}", global_.sides()[0], global_.sides()[1], global_.sides()[2])}};
  }

  // The fastest of the usual sizes that gains clearly, and more than `least`, with the same output.
  std::optional<TimedChange> best_size(ChangeKind kind, size_t version, const Job& job,
                                       double least = 1) {
    std::vector<JobLaunch> launches;
    for (const LocalSize size :
         usual_sizes(sizes_to_sweep(job, {}, trials_.facts, device_, false), version == 0)) {
      const bool is_own = version == 0 && size == trials_.own.size;
      if (!is_own && !size.by_driver() &&
          (!works_in_groups() || trials_.is_in_range({version, size})))
        launches.push_back({version, size});
    }
    if (launches.empty()) return std::nullopt;
    std::vector<TimedChange> gainers;
    const auto gains = trials_.gains(launches);
    for (size_t i = 0; i < launches.size(); ++i) {
      if (const Gain gain = gains[i].value_or(Gain()); gain.is_clear && gain.factor() >= least)
        gainers.push_back({kind, gain, launches[i].size});
    }
    std::ranges::sort(gainers, {}, [](const TimedChange& one) { return one.gain.after_ms; });
    for (TimedChange& one : gainers) {
      one.output = trials_.compare({version, one.size});
      if (one.is_safe()) return one;
      if (one.output.blame != Equality::Blame::reference) continue;
      trials_.study.warn(
          {"not-compared", fmt::format("Another launch was faster, but is not advised, as its "
                                       "output could not be compared: {}.",
                                       one.output.text)});
      break;
    }
    return std::nullopt;
  }

  // A group's shape decides which addresses a warp touches, and which loads a group shares.
  void tell_of_size(const TimedChange& best) {
    const std::string remedy = fmt::format("Launch it with local size {}.", best.size.name());
    for (const Cause cause :
         {Cause::too_few_items, Cause::global_size, Cause::uncoalesced, Cause::repeated_loads}) {
      Finding* finding = found(cause);
      if (finding == nullptr || 1.5 * finding->factor() < best.gain.factor() ||
          (finding->place.line > 0 && global_.height == 0))
        continue;
      if (!finding->safe_remedy && !finding->change.is_safe())
        finding->safe_remedy = {remedy, best};
      return;
    }
    findings_.push_back({Cause::local_size, Place(),
                         fmt::format("On this device the kernel is slow at {}.", own_size_name()),
                         remedy, best, "at local size " + best.size.name()});
  }

  // In this and the next, the experiment makes exactly the changes that its words ask for.
  Job padded_job() const {
    Defines switches = sides();
    if (!uses("get_global_size")) switches.emplace_back("EMBERS_PADDED_SIZE", "1");
    Job padded = trials_.altered({with_guard(text_, trials_.facts.entry), "", "", switches});
    padded.pad = "on";
    padded.local.clear();
    return padded;
  }

  std::string padding_remedy(LocalSize size) const {
    std::vector<size_t> rounded;
    std::vector<std::string> beyond;
    std::vector<std::string> sizes;
    for (size_t d = 0; d < global_.dimensions(); ++d) {
      const size_t side = global_.sides().at(d);
      rounded.push_back(round_up(side, size.range().sides().at(d)));
      beyond.push_back(
          fmt::format("get_global_id({}) >= {}", d, trials_.job.global_offset().at(d) + side));
      sizes.push_back(fmt::format("{} in place of get_global_size({})", side, d));
    }
    return fmt::format(
        "Launch {} work-items at local size {}, and start {} with: if ({}) return;{}",
        fmt::join(rounded, "x"), size.name(), trials_.facts.entry, fmt::join(beyond, " || "),
        uses("get_global_size")
            ? fmt::format(" Then use {}, which the padding changes.", fmt::join(sizes, ", and "))
            : "");
  }

  Job swapped_job() const {
    Job swapped = trials_.altered(with_swap(text_, trials_.facts.entry));
    swapped.global = Range{global_.height, global_.width, global_.depth}.name();
    swapped.local.clear();
    return swapped;
  }

  std::string swapping_remedy(LocalSize size) const {
    return fmt::format("{}, and launch {} at local size {}.",
                       with_swap(text_, trials_.facts.entry).experiment,
                       Range{global_.height, global_.width, global_.depth}.name(), size.name());
  }

  void try_padding(double gain_without) {
    const LocalSize nearest =
        usual_sizes(sizes_to_sweep(trials_.job, {}, trials_.facts, device_, false)).front();
    if (trials_.job.pads() || nearest.total() % trials_.warp.lanes == 0 ||
        with_guard(text_, trials_.facts.entry).empty())
      return;
    const Job padded = padded_job();
    const std::optional<JobLaunch> launch = trials_.build(padded, nearest);
    const auto best =
        launch ? best_size(ChangeKind::padded, launch->version, padded, 1.2 * gain_without)
               : std::nullopt;
    if (!best) return;
    findings_.push_back(
        {Cause::global_size, Place(),
         fmt::format("A local size must divide the global size, and no good one divides {}. The "
                     "nearest that does is {}.",
                     global_.name(), nearest.name()),
         padding_remedy(best->size), *best, "with a padded range and a guard"});
  }

  void try_swapping(std::span<const Pattern> patterns, double gain_without) {
    const auto pattern = std::ranges::find(patterns, Cause::uncoalesced, &Pattern::cause);
    if (pattern == patterns.end() && trials_.work.issued_flops)
      return;  // the counts speak against it
    const Job swapped = swapped_job();
    const std::optional<JobLaunch> launch = trials_.build(swapped);
    // With less gain, it was the shape that helped.
    const auto best =
        launch ? best_size(ChangeKind::swapped, launch->version, swapped, 1.1 * gain_without)
               : std::nullopt;
    if (!best) return;
    Finding* earlier = found(Cause::uncoalesced);
    if (earlier != nullptr && earlier->factor() > 1.1 * best->gain.factor()) {
      earlier->safe_remedy = {swapping_remedy(best->size), *best};
      return;
    }
    Finding& finding = earlier != nullptr ? *earlier : findings_.emplace_back();
    finding = {Cause::uncoalesced,
               Place(),
               "Neighbouring work-items differ in dimension 0, but this kernel's addresses are "
               "nearer along dimension 1.",
               swapping_remedy(best->size),
               *best,
               "with the dimensions swapped"};
    if (pattern != patterns.end())
      std::tie(finding.place, finding.text) = std::tie(pattern->place, pattern->text);
  }

  Range widened(uint64_t copies) const {
    return {round_up(global_.width, usual_.x) * copies, global_.height, global_.depth};
  }

  Job widened_job(uint64_t copies) const {
    Job same = trials_.job;
    same.global = widened(copies).name();
    return same;
  }

  uint64_t copies_to_fill() const {
    return std::min<uint64_t>(
        std::bit_ceil(
            divide_up(4 * enough_items_per_unit * device_.compute_units, global_.total())),
        1 << 16);
  }

  uint64_t copies_to_time() const {
    return std::min<uint64_t>(
        copies_to_fill(),
        std::bit_floor(static_cast<uint64_t>(2 + 2000 / (trials_.study.reference.ms + 1))));
  }

  // If many copies of the work take little longer than one, the device had room for them.
  std::optional<Gain> copies_gain() {
    Defines switches = sides();
    switches.emplace_back("EMBERS_COPIES", "1");
    Job many = trials_.altered({std::string(text_.source), "", "", switches});
    many.global = widened(copies_to_time()).name();
    const std::optional<JobLaunch> launch = trials_.build(many, usual_);
    const std::optional<Gain> all = launch ? trials_.gain(*launch) : std::nullopt;
    if (!all) return std::nullopt;
    return trials_.bounded(
        {all->before_ms, all->after_ms / static_cast<double>(copies_to_time()), true},
        std::max(trials_.memory_ms(), 2 * trials_.ceilings.launch_us / 1000));
  }

  void try_more_items() {
    const std::string text = fmt::format(
        "The launch has {} work-items for {} compute units. That is too few to keep the device "
        "busy while some wait for memory.",
        format_count(global_.total()), device_.compute_units);
    const Job wider = widened_job(copies_to_fill());
    const auto adapted =
        uses("get_global_size get_num_groups") ? trials_.build(wider) : std::nullopt;
    const bool is_in_range = adapted && trials_.is_in_range({adapted->version, usual_});
    if (const auto gain = is_in_range ? trials_.gain(*adapted) : std::nullopt;
        gain && gain->is_clear) {
      if (const Equality output = trials_.compare(*adapted); output.is_same()) {
        findings_.push_back(
            {Cause::too_few_items, Place(), text,
             fmt::format(
                 "Launch {} work-items. The kernel adapts to its global size, and needs no change.",
                 wider.global),
             TimedChange{ChangeKind::widened, *gain, {}, copies_to_fill(), output},
             "at that global size"});
        return;
      }
    }
    const std::optional<Gain> gain = trials_.study.on_cpu() ? std::nullopt : copies_gain();
    if (gain && gain->is_clear && gain->factor() > 2)
      findings_.push_back(
          {Cause::too_few_items, Place(), text,
           fmt::format("Split the work of each work-item among several, for {} or more in all; or "
                       "give one launch more of the work.",
                       format_count(std::bit_ceil(enough_items_per_unit * device_.compute_units))),
           TimedChange{ChangeKind::copies, *gain},
           fmt::format("as one share of {} copies of the work in one launch",
                       format_count(copies_to_time()))});
  }

  Trials& trials_;
  const SourceText& text_;
  LocalSize usual_;
  std::vector<Finding>& findings_;
  Range global_;
  const DeviceFacts& device_;
  std::vector<size_t> reached_ = text_.reached_from(trials_.facts.entry);
};

}  // namespace

void measure_launch(Trials& trials, const SourceText& text, LocalSize usual,
                    std::span<const Pattern> patterns, std::vector<Finding>& findings) {
  LaunchCauses(trials, text, usual, findings).measure(patterns);
}

Retrial retry_launch(Trials& trials, const SourceText& text, LocalSize usual,
                     const TimedChange& change) {
  std::vector<Finding> none;
  return LaunchCauses(trials, text, usual, none).retry(change);
}

}  // namespace embers
