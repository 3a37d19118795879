// What bounds one kernel. The rules see measurements only: no scene, no vendor.
#pragma once

#include <string>

#include "diagnose/evidence.hpp"
#include "diagnose/roofline.hpp"
#include "measure/status.hpp"

namespace embers {

enum class Bound {
  unclear,
  memory,
  compute,
  atomics,
  launch,
  transfer,
  draw,
  vsync,
  host,
  latency
};
constexpr auto names_of(Bound /*kind*/) {
  return name_list("unclear", "memory", "compute", "atomics", "launch", "transfer", "draw", "vsync",
                   "host", "latency");
}

struct KernelVerdict {
  Bound bound = Bound::unclear;
  bool too_little_work = false;  // launch-bound, and not because of its many work-groups
  std::string text;
  // The release build or the rival local size, if one clearly shortens the kernel, and to what.
  Remedy remedy;
  double remedied_ms = 0;
  std::string headline;           // a few words
  bool blames_a_setting = false;  // the build or the local size explains most of its time
};

inline const Remedy release_remedy{"the release build", "build", "release"};

// By removal where the evidence has it, else by the roofline.
KernelVerdict judge_kernel(const Evidence& evidence, const Ceilings& ceilings);

// By the roofline alone: a ceiling bounds a kernel that comes close to it.
Bound roofline_bound(const RooflinePoint& point);

}  // namespace embers
