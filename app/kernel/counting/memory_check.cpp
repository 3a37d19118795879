#include "kernel/counting/memory_check.hpp"

#include "base/system/interrupt.hpp"

namespace embers {
namespace {

constexpr double seconds_for_all = 4;

std::string remedy_for(const Stray& stray, const KernelFacts& facts) {
  if (stray.is_before || stray.size == 0) return "";
  if (stray.space == Space::global)
    return " If the kernel is right, give that argument more elements.";
  const auto remedy = facts.local_remedies.find(stray.name);
  if (remedy == facts.local_remedies.end()) return "";
  return fmt::format(" If it needs an element for each work-item, give {}:1/item.", remedy->second);
}

}  // namespace

std::optional<MemoryError> MemoryCheck::find(const JobLaunch& launch, const Job& job,
                                             const KernelFacts& facts, size_t launches) try {
  if (!obstacle.empty() || launch.size.by_driver()) return std::nullopt;
  const std::pair key(launch.version, launch.defines);
  const Probed probed =
      at_any_size_.contains(key)
          ? at_any_size_.at(key)
          : prober_.run(launch, {std::max(seconds_for_all / static_cast<double>(launches), 0.25)});
  if (probed.has_run && !probed.follows_size && !job.pads()) at_any_size_[key] = probed;
  was_cut_short |= probed.is_cut;
  if (unchecked.empty()) unchecked = probed.unchecked;
  if (probed.strays.empty()) return std::nullopt;

  const Stray& stray = probed.strays.front();
  return MemoryError{stray.text(), remedy_for(stray, facts),
                     stray.writes && stray.space == Space::global && !stray.is_before &&
                         stray.distance > 0 &&
                         stray.distance <= 16 * job.global_size(launch.defines).total()};
} catch (const Cancelled&) {
  throw;
} catch (const std::exception& error) {
  obstacle = error.what();
  return std::nullopt;
}

std::vector<Warning> unchecked_warnings(const std::string& place) {
  if (place.empty()) return {};
  return {{"memory-partly-checked",
           fmt::format("Embers cannot tell which array the code at {} reaches, so that access was "
                       "neither checked nor counted.",
                       place)}};
}

}  // namespace embers
