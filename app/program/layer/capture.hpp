// Keeps a launch, with what its arguments held just before it and just after.
#pragma once

#include "program/layer/submission.hpp"

namespace embers::layer {

struct Shape {
  cl_uint dimensions = 0;
  const size_t* global = nullptr;
  const size_t* local = nullptr;
  const size_t* offset = nullptr;

  bool is_valid() const { return global != nullptr && dimensions >= 1 && dimensions <= 3; }
  uint64_t items() const {
    return global[0] * (dimensions > 1 ? global[1] : 1) * (dimensions > 2 ? global[2] : 1);
  }
};

// Notes a launch, and says whether to capture it. Which kernels cost most, and which of their
// launches, is known only at the end. So each is captured at its first launch, and the costly ones
// again, ever more rarely.
bool is_capture_due(State& own, const Submission& submission, const Kernel& kernel,
                    const Shape& shape);

void capture(Submission& submission, const Kernel& kernel, const Shape& shape);

std::string sampler_spec(cl_sampler sampler);

}  // namespace embers::layer
