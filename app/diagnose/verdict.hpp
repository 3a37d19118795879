// What bounds the frame and its kernels, and the one thing to try.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/kernel_verdict.hpp"
#include "diagnose/lab.hpp"
#include "measure/history.hpp"
#include "measure/status.hpp"

namespace embers {

struct Advice {
  std::string text;
  // The setting that follows it, as a settings file would have it; empty if there is none.
  std::string key;
  std::string value;
};

struct Verdict {
  Bound bound = Bound::unclear;
  Bound frame = Bound::unclear;  // the kernel's bound, where the kernels take most of the frame
  Bound kernel = Bound::unclear;
  std::string frame_text;
  std::string kernel_text;
  Advice advice;

  std::string text() const;
};

// What the experiments have shown about the present settings.
struct Findings {
  std::optional<Ceilings> ceilings;
  std::optional<Evidence> evidence;  // of the step kernel
  std::vector<KernelSweep> sweeps;
  Verdict verdict;
  LabOutcome lab;  // the last one run
};

Verdict judge_frame(const Settings& settings, const Status& status, const Summary& summary,
                    const Findings& findings);

// With no frame to judge: the kernel alone.
Verdict verdict_of(const KernelVerdict& kernel, const Evidence& evidence);

std::optional<RooflinePoint> roofline_point(const KernelWork& work, const Summary& summary,
                                            const Findings& findings);

}  // namespace embers
