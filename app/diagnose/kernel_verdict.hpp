// What bounds one kernel. The rules see measurements only: no scene, no vendor.
#pragma once

#include <optional>
#include <string>

#include "diagnose/evidence.hpp"
#include "diagnose/roofline.hpp"

namespace embers {

enum class Bound { unclear, memory, compute, atomics, launch, transfer, draw, vsync, host };
constexpr auto names_of(Bound /*kind*/) {
  return name_list("unclear", "memory", "compute", "atomics", "launch", "transfer", "draw", "vsync",
                   "host");
}

struct KernelVerdict {
  Bound bound = Bound::unclear;
  bool too_little_work = false;  // launch-bound, and not because of its many work-groups
  // What a release build and the rival local size would save of the time; 0 unless it is clear.
  double release_saves = 0;
  double rival_saves = 0;
  std::string text;
};

// By removal where the evidence has it, else by the roofline.
KernelVerdict judge_kernel(const Evidence& evidence, const std::optional<RooflinePoint>& point,
                           const Ceilings& ceilings);

// By the roofline alone: a ceiling bounds a kernel that comes close to it.
Bound roofline_bound(const RooflinePoint& point);

}  // namespace embers
