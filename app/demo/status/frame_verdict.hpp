// What bounds the frame, and the one thing to try.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "demo/status/history.hpp"
#include "demo/status/status.hpp"
#include "measure/verdict/kernel_verdict.hpp"
#include "measure/verdict/warnings.hpp"

namespace embers {

Verdict judge_frame(const Settings& settings, const Status& status, const Summary& summary,
                    const Measurements& measured);

// One line from the live timings alone: the main kernel's share of the frame, and a larger one's.
std::string frame_gist(std::span<const KernelWork> kernels, const Summary& summary);

// Where the last change of local size and an experiment disagree about those two sizes.
std::vector<Warning> disagreements(const History& history, const Measurements& measured);

inline std::optional<RooflinePoint> roofline_point(const KernelWork& work, const Summary& summary,
                                                   const Measurements& measured) {
  if (!measured.ceilings) return std::nullopt;
  return roofline_point(work, summary[work.timing].median, *measured.ceilings);
}

// The host's, and every setting that makes the figures unlike a release build's.
std::vector<Warning> setup_warnings(const Status& status, const HostFacts& host);

// The clock's, and whatever else the frames show to be capped or unsteady.
std::vector<Warning> timing_warnings(const Settings& settings, const Status& status,
                                     const History& history,
                                     const std::optional<Ceilings>& ceilings);

}  // namespace embers
