// The check of equality without a sweep round it, for tests that try many kernels.
#pragma once

#include "kernel/sweep/study.hpp"

namespace embers::test {

Device best_device();

// `launch` is the global size, the local size, and then each argument, with spaces between.
Job job_of(const std::string& source, const std::string& entry, const std::string& launch);

class Comparer {
 public:
  explicit Comparer(const Job& original);

  // Empty if the source does not build.
  std::optional<Equality> compare(const std::string& source);

  const Device device;
  const Job job;
  const JobLaunch own;

 private:
  Monitor monitor_;
  Study study_;
  KernelFacts facts_;
};

}  // namespace embers::test
