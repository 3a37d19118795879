// A device and its builds, as plain data.
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "interop/devices.hpp"
#include "measure/resources.hpp"

namespace embers {

using interop::maker_of;
using interop::Uuid;

enum class DeviceType { gpu, accelerator, cpu };
constexpr auto names_of(DeviceType /*kind*/) { return name_list("GPU", "accelerator", "CPU"); }

struct DeviceFacts {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  DeviceType type = DeviceType::cpu;
  bool integrated = false;  // a GPU that shares the host's memory
  std::optional<Uuid> uuid;
  uint32_t compute_units = 1;
  uint32_t lanes_per_unit = 128;  // of a GPU: how many floats a compute unit works on at once
  std::string board;              // what it is sold as, where its name is a chip's
  std::optional<UnitLimits> unit;
  size_t max_local_size = 1;
  uint64_t memory_bytes = 0;
  uint64_t max_allocation_bytes = 0;
  uint64_t local_memory_bytes = 0;
  uint64_t cache_bytes = 0;  // as reported; NVIDIA leaves out its L2
  double timer_resolution_ms = 0;
  double clock_scale =
      1;  // corrects its event times; 0 if the host times instead. Known once it has a context
  bool failed_to_start = false;

  bool shares_host_memory() const { return type == DeviceType::cpu || integrated; }
  interop::DeviceTraits traits() const {
    return {name, vendor, platform, board, type == DeviceType::gpu, shares_host_memory(), uuid};
  }

  // Compute units differ widely, so a GPU's size is counted in units of 128 lanes.
  uint32_t standard_units() const {
    return type == DeviceType::cpu ? compute_units
                                   : std::max(compute_units * lanes_per_unit / 128, 1U);
  }
  bool is_small_gpu() const {
    return type != DeviceType::cpu && (integrated || standard_units() < 24);
  }

  // What was measured on it holds while this stays the same. A driver's limits can be set by the
  // user.
  std::string identity() const {
    return fmt::format("{}\n{}\n{}\n{} {}", name, platform, driver, max_local_size, compute_units);
  }
};

enum class Build { release, debug };
constexpr auto names_of(Build /*kind*/) { return name_list("release", "debug"); }

struct BuildFacts {
  std::string options;
  std::string log;
  double ms = 0;
};

struct KernelLimits {
  size_t preferred_multiple = 1;
  size_t reported_limit = 1;
  uint64_t private_bytes = 0;
  uint64_t local_bytes = 0;
};

}  // namespace embers
