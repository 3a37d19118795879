#include "base/numbers.hpp"
#include "measure/verdict/warnings.hpp"

namespace embers {
namespace {

constexpr double usual_drift = 1.2;

}  // namespace

std::vector<Warning> reconcile(Measurements& measured) {
  std::vector<Warning> warnings;
  const double jitter_ms = measured.ceilings ? measured.ceilings->launch_us / 1000 : 0;
  for (Evidence& evidence : measured.evidence) {
    const auto sweep = std::ranges::find(measured.sweeps, evidence.kernel, &KernelSweep::kernel);
    const Candidate* same =
        sweep != measured.sweeps.end() ? sweep->find(evidence.local_size) : nullptr;
    if (same == nullptr || evidence.whole.median <= 0) continue;
    const double earlier_ms = same->result.ms.median;
    const double later_ms = evidence.whole.median;
    if (std::max(earlier_ms, later_ms) > usual_drift * std::min(earlier_ms, later_ms) + jitter_ms &&
        warnings.empty()) {
      warnings.push_back(
          {"busy-machine",
           fmt::format("The machine was too busy for steady figures: {} took {} in the sweep, and "
                       "{} just after. Close other programs, and run it again.",
                       evidence.kernel, format_duration(earlier_ms), format_duration(later_ms))});
    }
    for (const EvidenceRow& row : evidence_rows)
      evidence.*row.ms = scaled(evidence.*row.ms, earlier_ms / later_ms);
    evidence.whole = same->result.ms;
    if (const Candidate* rival = sweep->find(evidence.rival_size);
        rival != nullptr && evidence.rival.count > 0)
      evidence.rival = rival->result.ms;
  }
  return warnings;
}

}  // namespace embers
