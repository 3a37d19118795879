#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "measure/sweep.hpp"
#include "measure/work.hpp"

namespace embers {

// One kernel beside altered forms of itself, all from one race. A form that was not run has no
// samples.
struct Evidence {
  std::string kernel;
  LocalSize local_size;
  size_t preferred_multiple = 1;
  Work work;
  bool is_main = true;  // `--local-size N` is its size

  Stats whole;
  Stats without_arithmetic;
  Stats without_memory;
  Stats without_atomics;
  Stats empty;    // the same launch of a kernel that does nothing
  Stats debug;    // beside a release build
  Stats release;  // beside a debug build
  LocalSize rival_size;
  Stats rival;                   // at the best other local size that was tried
  uint64_t model_particles = 0;  // if the race ran on fewer than the scene has
  std::optional<Resources> resources;
  std::optional<Slowdown> slowed_by;  // beside the rival
};

// A sweep has seen more sizes, so its reason stands where there is one.
inline void weigh_rival(Evidence& evidence, const std::optional<Resources>& rival,
                        std::span<const KernelSweep> sweeps = {}) {
  for (const KernelSweep& sweep : sweeps) {
    const Candidate* swept =
        sweep.kernel == evidence.kernel ? sweep.find(evidence.local_size) : nullptr;
    if (swept == nullptr) continue;
    evidence.slowed_by = swept->slowed_by;
    return;
  }
  if (evidence.resources && rival && evidence.rival.count > 0)
    evidence.slowed_by =
        why_slower({*evidence.resources, evidence.whole, evidence.empty}, {*rival, evidence.rival});
}

struct EvidenceRow {
  std::string_view key;  // in reports
  std::string_view label;
  Stats Evidence::*ms;
};

inline constexpr auto evidence_rows = std::to_array<EvidenceRow>({
    {"whole", "as it is", &Evidence::whole},
    {"without_arithmetic", "no arithmetic", &Evidence::without_arithmetic},
    {"without_memory", "no memory traffic", &Evidence::without_memory},
    {"without_atomics", "no atomics", &Evidence::without_atomics},
    {"empty", "empty", &Evidence::empty},
    {"debug", "debug build", &Evidence::debug},
    {"release", "release build", &Evidence::release},
    {"rival", "local size", &Evidence::rival},
});

inline std::string label_of(const EvidenceRow& row, const Evidence& evidence) {
  return std::string(row.label) +
         (row.ms == &Evidence::rival ? " " + evidence.rival_size.name() : "");
}

}  // namespace embers
