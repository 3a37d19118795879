// The winners of sweeps, kept in the user's cache folder for `--local-size auto`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "demo/scenes/plan.hpp"
#include "measure/sweep.hpp"

namespace embers {

// One entry, by device, driver, source, build options, and the count to within a factor of two.
class SizeCache {
 public:
  SizeCache(const DeviceFacts& device, const ProgramSpec& spec, uint64_t particles);

  // Empty if there is no entry, or a damaged one.
  TunedSizes load() const;

  // A cache that cannot be written costs only a message.
  void store(std::span<const KernelSweep> sweeps) const;

 private:
  std::filesystem::path path_;
  size_t max_local_size_;
};

TunedSizes winners_of(std::span<const KernelSweep> sweeps);

}  // namespace embers
