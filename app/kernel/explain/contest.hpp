#pragma once

#include <fmt/ranges.h>

#include "kernel/counting/counting.hpp"
#include "kernel/explain/part.hpp"
#include "kernel/source/edits.hpp"

namespace embers {

// A kernel's source with one cause taken away. kernels/alterations.cl has the macros that it uses.
struct Alteration {
  Edits edits;
  std::string experiment;  // to follow "Measured"
  std::string options;
  Defines switches;          // for kernels/alterations.cl
  bool may_be_safe = false;  // its output is worth checking
  // In place of the pattern's. Such a way is also for when the first gains nothing.
  std::string remedy;
  uint64_t copies = 1;  // of the whole range, in one launch; its time is that of one of them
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

  // The user's own range, for an alteration that launches another.
  Defines::value_type sides() const {
    return {"EMBERS_SIDES", fmt::format("{}", fmt::join(job.global_size().sides(), ","))};
  }

  // Whether the kernel calls one of these, which have spaces between them. Where Clang cannot read
  // it, whether its file does.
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

  // The job with these changes, after kernels/alterations.cl.
  Job altered(const Alteration& alteration) const;
  // The job with its range repeated along x, each copy in whole groups.
  Job widened(uint64_t copies) const;

  // `size` is the user's own unless given.
  std::optional<JobLaunch> build(const Job& changed, std::optional<LocalSize> size = {});

  std::optional<Gain> gain(const std::optional<JobLaunch>& launch);
  std::optional<Gain> gain(const Alteration& alteration);
  // Keeps a cause's experiment, to be made again with all the others.
  void remember(const CauseInfo& cause, const Alteration& alteration) {
    tried_.emplace_back(&cause, alteration);
  }
  void try_together();

  // `gain`, if the kernel must take at least `least_ms`.
  Gain bounded(Gain gain, double least_ms) const;

  // Each run of such a kernel is felt by whoever waits.
  bool is_slow() const { return study.reference.ms > 100; }

  // Of one run in a race, where a long kernel does only a part of its work.
  double timed_ms() const { return part_ ? part_->ms : study.reference.ms; }
  // That its data needs at the memory ceiling.
  double memory_ms() const;

  // Whether it stays within its memory, as far as probes can tell.
  bool is_in_range(const JobLaunch& launch);

  // Whether an experiment's other data ends the kernel's loops much sooner, as in a walk through a
  // tree. Its gain then says nothing of the cause.
  bool does_less_work(const JobLaunch& launch);

  // Scratch that only has the same total is not enough here, as the host would have to change.
  Equality compare(const JobLaunch& launch);

  // Of a launch that has `change` made to it, if that could be built.
  Rematch rematch(const std::optional<JobLaunch>& launch, const TimedChange& change);

  Study& study;
  // Null where nothing was counted.
  const std::shared_ptr<const Source> source;
  const Node* const kernel;
  Job job;  // that of a long kernel can be launched in part
  const KernelFacts facts;
  const WarpShape warp;
  const Ceilings ceilings;
  const Work work;
  const Counts& counts;
  const JobLaunch own;
  const LocalSize usual;  // stands for its size, if that is the driver's choice

  Explanation& explanation;

  const Causes causes;

 private:
  double least_gain() const { return study.on_cpu() ? 1.4 : 1.2; }
  void shorten();
  bool is_raced_in_part(const JobLaunch& launch) const;
  JobLaunch timed(JobLaunch launch, bool in_part) const;
  Budget budget(double run_ms) const;
  Case limited_case(JobLaunch launch);
  std::optional<Gain> race_once(const JobLaunch& launch);
  std::optional<TimedChange> search_sizes(size_t version, double least);

  struct Part : PartOfWork {
    size_t version = 0;
    double ms = 0;
    std::set<size_t> copied_versions;  // whose larger range the kernel does not see
  };
  std::optional<Part> part_;
  std::vector<std::pair<const CauseInfo*, Alteration>> tried_;
  std::optional<std::optional<TimedChange>> own_best_;  // once it has been searched for
};

}  // namespace embers
