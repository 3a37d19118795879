#include "program/replay/savings.hpp"

namespace embers {
namespace {

constexpr double least_run_gain = 1.1;

bool divides_every_range(const TimedChange& change, std::array<uint64_t, 3> divisors) {
  return std::ranges::equal(divisors, change.must_divide.sides(),
                            [](uint64_t side, size_t local) { return side % local == 0; });
}

// Returns whether it is still worth telling of.
bool weigh(TimedChange& change, size_t number, const ProfiledKernel& kernel,
           std::span<const OtherLaunch> others) {
  const bool was_safe = change.is_safe();
  double own_share = 1;
  double share_left = 0;  // of the kernel's time
  for (const auto& [share, rematches] : others) {
    own_share -= share;
    share_left += share / rematches.at(number).factor;
    if (was_safe && !rematches[number].output.is_same() && !change.output.differs())
      change.output = rematches[number].output;
  }
  share_left += own_share / change.gain.factor();
  if (change.is_safe() && !divides_every_range(change, kernel.range_divisors))
    change.output = {
        Equality::Answer::not_compared,
        fmt::format(
            "local size {} does not divide the range of every launch, so some would need padding",
            change.size.name())};
  // The gains were measured without any debug options.
  const double ms =
      kernel.launches.ms - kernel.unoptimised.ms * (1 - kernel.optimised_share.value_or(1));
  change.saving = {ms * (1 - share_left), 1 + others.size()};
  if (!others.empty()) {
    const double mean_ms = ms / static_cast<double>(kernel.launches.count);
    change.gain = {mean_ms, mean_ms * share_left, true};
  }
  return !(was_safe && change.output.differs() && !change.stands_if_wrong) &&
         share_left * least_run_gain < 1;
}

}  // namespace

Changes changes_of(Explanation& explanation) {
  Changes changes;
  for (Finding& finding : explanation.findings) {
    changes.push_back(&finding.change);
    if (finding.safe_remedy) changes.push_back(&finding.safe_remedy->change);
  }
  return changes;
}

void weigh_gains(Explanation& explanation, const ProfiledKernel& kernel,
                 std::span<const OtherLaunch> others) {
  size_t number = 0;
  for (Finding& finding : std::exchange(explanation.findings, {})) {
    const bool stands = weigh(finding.change, number++, kernel, others);
    if (std::optional<SafeRemedy>& remedy = finding.safe_remedy;
        remedy && !(weigh(remedy->change, number++, kernel, others) && remedy->change.is_safe()))
      remedy.reset();
    if (stands) explanation.findings.push_back(std::move(finding));
    explanation.has_lost_findings |= !stands;
  }
  std::ranges::stable_sort(explanation.findings, std::greater(), &Finding::factor);
}

}  // namespace embers
