#pragma once

#include <fmt/ranges.h>

#include "kernel/counting/counting.hpp"
#include "kernel/source/source_text.hpp"

namespace embers {

// A kernel's source with one cause taken away. kernels/alterations.cl has the macros that it uses.
struct Alteration {
  std::string source;
  std::string experiment;  // to follow "Measured"
  std::string options;
  Defines switches;          // for kernels/alterations.cl
  bool may_be_safe = false;  // its output is worth checking
  // In place of the pattern's. Such a way is also for when the first gains nothing.
  std::string remedy;
};

// Races changed launches against the user's own. One that does not build or run gives nothing.
class Contest {
 public:
  // The study must have its reference. `counted` is the local size of the census.
  Contest(Study& of, KernelFacts known, const Census& census, LocalSize counted, Ceilings limits,
          Explanation& result, Causes all);

  // Adds it to the explanation, in place of any earlier one of that cause.
  Finding& tell(const CauseInfo& cause, std::string words, std::string remedy,
                std::string experiment, TimedChange change);
  Finding* finding_of(std::string_view id);

  // Those that were counted, or else those that can be seen.
  std::vector<Pattern>& patterns() { return seen.empty() ? explanation.patterns : seen; }

  // The user's own range, for an alteration that launches another.
  Defines::value_type sides() const {
    return {"EMBERS_SIDES", fmt::format("{}", fmt::join(job.global_size().sides(), ","))};
  }

  // Whether the kernel calls one of these, which have spaces between them.
  bool uses(std::string_view functions) const;
  bool works_in_groups() const {
    return uses("barrier work_group_barrier get_group_id get_local_id");
  }

  // A kernel that is slow, and has a large finding already, is spared the launches.
  bool tries_launches();

  // The fastest of the usual sizes that gains clearly, and more than `least`, with the same output.
  // `make` gives the job, here and for another launch; with none it is the user's own.
  std::optional<TimedChange> best_size(Job (*make)(Contest&) = nullptr, double least = 1);
  double gain_from_size() { return best_size().value_or(TimedChange()).gain.factor(); }

  // The job with this source, after kernels/alterations.cl.
  Job altered(const Alteration& alteration) const;

  // `size` is the user's own unless given.
  std::optional<JobLaunch> build(const Job& changed, std::optional<LocalSize> size = {});

  std::optional<Gain> gain(const std::optional<JobLaunch>& launch);

  // `gain`, if the kernel must take at least `least_ms`.
  Gain bounded(Gain gain, double least_ms) const;

  // Each run of such a kernel is felt by whoever waits.
  bool is_slow() const { return study.reference.ms > 100; }

  // That its data needs at the memory ceiling.
  double memory_ms() const;

  // Whether it stays within its memory, as far as the simulator can tell.
  bool is_in_range(const JobLaunch& launch);

  // Scratch that only has the same total is not enough here, as the host would have to change.
  Equality compare(const JobLaunch& launch);

  // Of a launch that has `change` made to it, if that could be built.
  Rematch rematch(const std::optional<JobLaunch>& launch, const TimedChange& change);

  Study& study;
  const Job job;
  const KernelFacts facts;
  const WarpShape warp;
  const Ceilings ceilings;
  const Work work;
  const bool is_partial;
  const double scale;  // from the census to the whole launch
  const JobLaunch own;
  const LocalSize usual;  // stands for its size, if that is the driver's choice
  const SourceText text;
  Explanation& explanation;
  std::vector<Pattern> seen;  // in the source, where nothing was counted
  const Causes causes;

 private:
  double least_gain() const { return study.on_cpu() ? 1.4 : 1.2; }
  Case limited_case(JobLaunch launch);
  std::optional<Gain> race_once(const JobLaunch& launch);
  std::optional<TimedChange> search_sizes(size_t version, double least);

  std::optional<std::optional<TimedChange>> own_best_;  // once it has been searched for
};

}  // namespace embers
