#include "kernel/fix/fix.hpp"

#include <fmt/ranges.h>

#include <future>

#include "base/system/interrupt.hpp"
#include "kernel/counting/counting.hpp"
#include "kernel/fix/other_sizes.hpp"
#include "kernel/fix/search.hpp"

namespace embers {
namespace {

constexpr double usual_search_seconds = 15;
constexpr int most_rejections = 3;

JobLaunch own_launch(const Job& job, const KernelFacts& facts, size_t version = 0) {
  return {version, own_size(job, {}, facts).value_or(LocalSize())};
}

bool speaks_against(const Equality& found) {
  return found.differs() || found.blame == Equality::Blame::candidate || found.rests_on_totals;
}

// In a worker of its own. It says nothing where the original cannot take that size.
Equality compare_resized(const Device& device, const Resized& other, const std::string& text,
                         const LaunchPlan& plan) try {
  Monitor silent;
  Study study(device, other.job, {}, silent);
  const KernelFacts facts = study.worker.describe({});
  const JobLaunch own = own_launch(other.job, facts);
  if (!study.prober.run({0, named_size(other.job, own.size, facts, device.facts)}, {.seconds = 0.2})
           .errors.empty())
    return {};
  study.take_reference(own);
  const Job fixed = planned_job(other.job, other.values, text, plan).value();
  return study.equality.compare(own_launch(fixed, facts, study.worker.add_version(fixed)));
} catch (const Cancelled&) {
  throw;
} catch (const Error&) {
  return {};
}

class Fixer {
 public:
  Fixer(Study& study, const Job& job, KernelFacts facts, Drafts& drafts)
      : study_(study), job_(job), facts_(std::move(facts)), drafts_(drafts) {}

  // On the user's own launch, and at two other sizes.
  Equality check(const std::string& text, const LaunchPlan& plan) {
    const Job& own = study_.worker.version(0);
    std::vector<std::future<std::pair<Equality, std::string>>> others;
    for (const int64_t target : {301, 37}) {
      std::vector<Resized> ways;
      for (const bool keeps_equal : {false, true}) {
        if (auto way = resized(own, facts_, drafts_.nest_of(drafts_.original()), plan, target,
                               keeps_equal))
          ways.push_back(std::move(*way));
      }
      others.push_back(std::async(std::launch::async, [&, ways] {
        for (const Resized& way : ways) {
          const Equality found = compare_resized(study_.device, way, text, plan);
          if (found.is_same() || speaks_against(found)) return std::pair(found, way.name);
        }
        return std::pair(Equality(), std::string());
      }));
    }
    const Job fixed = planned_job(own, launch_values(own, facts_), text, plan).value();
    const JobLaunch launch = own_launch(fixed, facts_, study_.worker.add_version(fixed));
    const bool is_long = study_.reference.ms > long_launch_ms / 5;
    Equality all = is_long ? study_.equality.compare_once(launch) : study_.equality.compare(launch);
    std::set<std::string> sizes;
    Deviation deviation = all.deviation;
    for (auto& other : others) {
      auto [found, size] = other.get();
      if (speaks_against(found) && !speaks_against(all)) (all = found).text += ", with " + size;
      if (found.is_same()) sizes.insert(size);
      deviation.add(found.deviation);
    }
    if (is_long && sizes.empty() && all.is_same())
      deviation.add((all = study_.equality.compare(launch)).deviation);
    if (speaks_against(all) || (!all.is_same() && sizes.empty()))
      return {all.differs() ? all.answer : Equality::Answer::not_compared, all.text,
              speaks_against(all) ? Equality::Blame::candidate : all.blame};
    std::vector<std::string> parts;
    if (all.is_same()) parts.push_back(all.text + " at your size");
    if (!sizes.empty())
      parts.push_back(fmt::format("on fresh data with {}", fmt::join(sizes, " and with ")));
    if (sizes.empty()) parts.emplace_back("at no other size");
    const std::string unchecked =
        all.is_same() ? "" : fmt::format(" (not on your own data, as {})", all.text);
    return {.answer = Equality::Answer::same,
            .text = fmt::format("{}{}", fmt::join(parts, ", and "), unchecked),
            .deviation = deviation};
  }

  Fix describe(std::span<const TimedDraft> path, double least_gain) {
    const Draft& last = *path.back().draft;
    Fix fix{.gain = {path.front().ms, path.back().ms, true},
            .plan = last.plan,
            .launch = launch_formula(last.plan),
            .assumes = drafts_.assumptions(last),
            .is_lossy = last.precision == Precision::lossy};
    // A step that gains nothing by itself is there for a later one, and is told with that.
    double before_ms = path.front().ms;
    std::string earlier;
    for (const Draft* step : last.steps()) {
      const auto timed = std::ranges::find(path, step, &TimedDraft::draft);
      earlier += step->step_text + " ";
      if (timed == path.end() || before_ms < least_gain * timed->ms) continue;
      fix.steps.push_back(
          {std::string(step->rewrite->id),
           place_before(*job_.kernel, drafts_.with_others(step->parent->text), step->step_line),
           std::string(trim(earlier)), std::exchange(before_ms, timed->ms) / timed->ms});
      earlier.clear();
    }
    const std::string text = drafts_.commented(last);
    fix.job = planned_job(job_, launch_values(job_, facts_), text, last.plan).value();
    fix.job.entry = facts_.entry;
    fix.patch = Patch(*job_.kernel, text);
    return fix;
  }

  // The first step after which the results are no longer the same.
  const Rewrite* culprit(const Draft& draft) {
    for (const Draft* step : draft.steps()) {
      if (step == &draft || !check(step->text, step->plan).is_same()) return step->rewrite;
    }
    return draft.rewrite;
  }

 private:
  Study& study_;
  const Job& job_;
  KernelFacts facts_;
  Drafts& drafts_;
};

// Empty if a fix could be checked against it.
std::string fault_of(const Census& census) {
  if (census.counts.items == 0)
    return "a fix could not be checked for races and accesses out of range: " +
           census.obstacle.substr(0, census.obstacle.find_last_not_of('.') + 1);
  if (census.errors.empty()) return "";
  const KernelError& error = census.errors.front();
  return fmt::format("the kernel has an error at {}, which must be mended first. {}",
                     error.place.name(),
                     error.text.substr(0, error.text.find_last_not_of('.') + 1));
}

void find_fix(Fixer& fixer, FixSearch& search, Drafts& drafts, const FixRequest& request,
              Monitor& monitor, FixOutcome& outcome) {
  const double seconds = request.seconds.value_or(usual_search_seconds);
  std::map<const Rewrite*, std::string> rejections;
  bool was_interrupted = false;
  // False once there is nothing more to try.
  const auto run_round = [&](int round) {
    monitor.begin_stage("Trying rewrites of " + outcome.kernel);
    if (!was_interrupted)
      search.explore(round == 0 ? seconds : seconds / 3, seconds > usual_search_seconds);
    monitor.begin_stage(was_interrupted
                            ? "Timing the steps of the best so far; Ctrl-C again ends at once"
                            : "Timing each step of the best");
    const std::vector<TimedDraft> path = search.settle();
    outcome.ms = path.front().ms;
    if (path.size() == 1) return false;
    monitor.begin_stage("Checking its results, on other inputs and at other sizes");
    return monitor.make_aside([&] {
      Fix fix = fixer.describe(path, search.least_gain());
      const Equality found = fixer.check(fix.job.kernel->source, fix.plan);
      const bool rounds = path.back().draft->precision != Precision::exact;
      if (found.is_same()) {
        std::tie(fix.check, fix.error, fix.is_exact) =
            std::tuple(found.text, found.deviation.largest, !found.deviation.is_any && !rounds);
        outcome.fix = std::move(fix);
      } else if (speaks_against(found)) {
        const Rewrite* culprit = fixer.culprit(*path.back().draft);
        drafts.banned.insert(culprit);
        rejections[culprit] = fmt::format(
            "faster, but {}{}", found.text,
            found.differs() && rounds ? ". If that is only rounding, raise --tolerance" : "");
      } else {
        outcome.obstacle = "the results of a faster version could not be compared: " + found.text;
      }
      return speaks_against(found);
    });
  };
  for (int round = 0; round <= most_rejections; ++round) {
    try {
      if (!run_round(round)) break;
    } catch (const Cancelled&) {
      if (!interrupted()) throw;
      overlook_interrupt();
      was_interrupted = true;
    }
  }
  const std::map<const Rewrite*, double> gains = search.best_gains();
  for (const Rewrite* rewrite : built_in_rewrites()) {
    if (gains.contains(rewrite))
      outcome.tried.push_back(
          {rewrite->id, rewrite->title, gains.at(rewrite), rejections[rewrite]});
  }
  if (was_interrupted) throw Cancelled();
  if (search.ran_out_of_time)
    outcome.warnings.push_back(
        {"search-cut-short", "The search ran out of time. Give it more with --seconds."});
}

}  // namespace

std::optional<Job> with_fix(const Device& device, const Job& job, const Fix& fix) {
  const KernelFacts facts = WorkerLink(device.index, {job}).describe({});
  if (!facts.parents.empty() && !fix.plan.apart.empty()) return std::nullopt;
  if (job.global_size().dimensions() != fix.plan.old_dimensions ||
      (!job.offset.empty() && !fix.plan.keeps_launch()))
    return std::nullopt;
  return planned_job(job, launch_values(job, facts), fix.job.kernel->source, fix.plan);
}

void fix_job(const Device& device, const Job& job, const FixRequest& request, Monitor& monitor,
             FixOutcome& outcome) {
  Job judged = job;
  if (request.is_exact) judged.tolerance = "0";
  if (request.is_lossy && job.tolerance.empty()) judged.tolerance = "0.01";
  Study study(device, judged, {}, monitor);
  monitor.begin_stage("Building " + job.kernel->name());
  const KernelFacts facts = monitor.make_aside([&] { return study.worker.describe({}); });
  const JobLaunch own = own_launch(job, facts);
  if (outcome.kernel.empty()) outcome.kernel = facts.entry;
  append(outcome.warnings, facts.warnings);

  monitor.begin_stage("Counting what it does");
  const Census census = monitor.make_aside([&] {
    return take_census(study, {0, named_size(job, own.size, facts, device.facts)}, facts);
  });
  outcome.obstacle = fault_of(census);
  if (!outcome.obstacle.empty()) return;
  monitor.begin_stage("Running " + facts.entry);
  monitor.aside([&] { study.take_reference(own); });
  outcome.ms = study.reference.ms;
  if (!study.reference.variation.empty()) {
    outcome.obstacle =
        fmt::format("its output varies from run to run ({}), so no fix could be checked",
                    study.reference.variation);
    return;
  }

  const Precision loosest = request.is_exact
                                ? Precision::exact
                                : (request.is_lossy ? Precision::lossy : Precision::rounding);
  std::optional<Drafts> drafts;
  try {
    monitor.aside([&] {
      drafts.emplace(job, facts, device.facts, study.prober.preprocessed({}),
                     DraftRules{loosest, !request.keeps_launch, request.files});
    });
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    outcome.obstacle = one_line(error.what());
    return;
  }
  std::vector<std::string_view> suspected;
  for (const Pattern& pattern : census.suspects.patterns) suspected.push_back(pattern.cause->id);
  FixSearch search(study, facts, drafts.value(), suspected);
  Fixer fixer(study, job, facts, drafts.value());
  find_fix(fixer, search, drafts.value(), request, monitor, outcome);
}

}  // namespace embers
