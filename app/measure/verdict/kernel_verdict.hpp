// What bounds one kernel. The rules see measurements only: no scene, no vendor.
#pragma once

#include <string>

#include "measure/timing.hpp"
#include "measure/verdict/evidence.hpp"
#include "measure/verdict/roofline.hpp"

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

// A change of one setting that may shorten the frame. It is raced before anyone is told of it.
struct Remedy {
  std::string what;  // to follow "Try"
  std::string key;   // with `value`, as a settings file would have it
  std::string value;
};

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

// Where some of a frame's work goes.
struct FramePart {
  std::optional<Bound> bound;  // empty for the kernels, whose bound is their own
  std::string name;
  double ms = 0;
  std::string detail;                              // a line for each kernel
  std::vector<std::pair<Timing, double>> kernels;  // whose time is in it, with that time
  double share = 0;
};

struct Verdict {
  Bound bound = Bound::unclear;
  Bound frame = Bound::unclear;  // the kernel's bound, where the kernels take most of the frame
  Bound kernel = Bound::unclear;
  std::string frame_text;
  std::string kernel_text;
  std::string advice_text;
  Remedy advice;            // with no key if nothing is known to help
  double advice_ratio = 1;  // the time with it, over the time without
  std::string headline;
  bool blames_a_setting = false;
  std::vector<FramePart> parts;  // largest first

  void advise(const Remedy& remedy, std::string_view timed, double before_ms, double after_ms);
  std::string text() const;
};

// Whole frames as they are, and with each remedy, all from one race.
struct RemedyRace {
  Result as_it_is;
  std::vector<std::pair<Remedy, Result>> tried;
};

// What the experiments have shown about the present settings.
struct Measurements {
  std::optional<Ceilings> ceilings;
  std::vector<Evidence> evidence;  // of the kernel that leads the frame, then of a slow other one
  std::optional<RemedyRace> remedies;
  std::vector<KernelSweep> sweeps;
  Verdict verdict;
};

// With no frame to judge: the kernels alone, from their evidence.
Verdict judge_kernels(const Measurements& measured);

}  // namespace embers
