#pragma once

#include "kernel/causes/alterations.hpp"
#include "kernel/counting/counting.hpp"

namespace embers {

struct Retrial {
  double factor = 1;
  Equality output{Equality::Answer::same};  // as it is, where the change does not apply
};

// Races changed launches against the user's own. One that does not build or run gives nothing.
class Trials {
 public:
  // The study must have its reference.
  Trials(Study& of, KernelFacts known, const Census& census, Ceilings limits);

  // The job with this source, after kernels/alterations.cl.
  Job altered(const Alteration& alteration) const;

  // `size` is the user's own unless given.
  std::optional<JobLaunch> build(const Job& changed, std::optional<LocalSize> size = {});

  std::vector<std::optional<Gain>> gains(std::span<const JobLaunch> launches);
  std::optional<Gain> gain(const JobLaunch& launch) { return gains({&launch, 1}).front(); }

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
  Retrial retry(const std::optional<JobLaunch>& launch, const TimedChange& change);

  Study& study;
  const Job job;
  const KernelFacts facts;
  const WarpShape warp;
  const Ceilings ceilings;
  const Work work;
  const bool is_partial;
  const double scale;  // from the census to the whole launch
  const JobLaunch own;

 private:
  double least_gain() const { return study.on_cpu() ? 1.4 : 1.2; }
  std::vector<std::optional<Gain>> race_once(std::span<const JobLaunch> launches);
};

}  // namespace embers
