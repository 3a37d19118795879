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

  std::string text() const;
};

// Whole frames as they are, and with each remedy, all from one race.
struct RemedyRace {
  Result as_it_is;
  std::vector<std::pair<Remedy, Result>> tried;
};

// What the experiments have shown about the present settings.
struct Findings {
  std::optional<Ceilings> ceilings;
  std::vector<Evidence> evidence;  // of the kernel that leads the frame, then of a slow other one
  std::optional<RemedyRace> remedies;
  std::vector<KernelSweep> sweeps;
  Verdict verdict;
  LabOutcome lab;  // the last one run
};

Verdict judge_frame(const Settings& settings, const Status& status, const Summary& summary,
                    const Findings& findings);

// One line from the live timings alone: the main kernel's share of the frame, and a larger one's.
std::string frame_gist(std::span<const KernelWork> kernels, const Summary& summary);

// Where the last change of local size and an experiment disagree about those two sizes.
std::vector<Warning> disagreements(const History& history, const Findings& findings);

// With no frame to judge: the kernels alone, from their evidence.
Verdict judge_kernels(const Findings& findings);

inline std::optional<RooflinePoint> roofline_point(const KernelWork& work, const Summary& summary,
                                                   const Findings& findings) {
  if (!findings.ceilings) return std::nullopt;
  return roofline_point(work, summary[work.timing].median, *findings.ceilings);
}

}  // namespace embers
