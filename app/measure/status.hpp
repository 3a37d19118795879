// What is running, as plain data for the panel and the report.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/settings.hpp"
#include "measure/resources.hpp"
#include "measure/timing.hpp"
#include "measure/work.hpp"

namespace embers {

using Uuid = std::array<uint8_t, 16>;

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

struct GlFacts {
  std::string vendor;
  std::string renderer;
  std::string version;
  bool software = false;
  std::optional<Uuid> uuid;
};

struct PathStatus {
  enum class State { untried, works, fails };
  Interop path = Interop::copy;
  State state = State::untried;
  std::string reason;
  double fixed_cost_ms = 0;  // of a frame; 0 if it was not timed
};
constexpr auto names_of(PathStatus::State /*kind*/) {
  return name_list("untried", "works", "fails");
}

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

// One frame's work for one kernel.
struct KernelWork : Work {
  std::string_view name;
  std::string_view help;
  Timing timing = Timing::main_kernel;
  size_t local_size = 0;
  bool tunable = true;     // the sweep tries it
  bool is_banded = false;  // its design fixes the local size at 1
  bool finishes = false;   // it only colours the picture, so it counts as drawing

  TimingInfo info() const { return {timing, name, name, help}; }
};

// The settings with every "auto" decided.
struct Resolved {
  uint64_t particles = 0;
  size_t local_size = 0;
  uint32_t items_per_work_item = 1;
  StateLayout state = StateLayout::full;
  Build build = Build::release;
  Interop interop = Interop::copy;
  Renderer renderer = Renderer::points;
};

// What a frame showed.
struct Coverage {
  uint64_t particles_on_screen = 0;
  uint64_t lit_pixels = 0;

  void add_pixel(uint64_t particles) {
    particles_on_screen += particles;
    lit_pixels += particles > 0 ? 1 : 0;
  }
};

// How a scene is drawn.
struct SceneStyle {
  std::string_view palette;  // a name or colours, as for --palette
  bool fades = true;         // to black at a heat of 0, so that no particle vanishes with a pop
  double light_m2 = 45;  // of all particles together, as the area it would fill at full brightness
  double glow = 1;
  bool has_floor = true;
  double spark_metres = 0.024;  // the radius of a usual spark
  double streak_steps = 5;      // of motion, that a streak shows

  // On the pixel that it falls in.
  double light_of_each(uint64_t particles, double pixels_per_metre) const {
    return light_m2 * pixels_per_metre * pixels_per_metre / static_cast<double>(particles);
  }
};

// What one frame simulates.
struct Pace {
  double dt = 0;  // of a step
  uint32_t steps = 1;
  uint64_t interactions = 0;  // in a scene that counts them
};

// Something measured of the particles themselves.
struct Reading {
  std::string key;  // in reports
  double value = 0;
  std::string text;  // empty if it is for reports only
};

// A change of one setting that may shorten the frame. It is raced before anyone is told of it.
struct Remedy {
  std::string what;  // to follow "Try"
  std::string key;   // with `value`, as a settings file would have it
  std::string value;
};

// A setting that the running scene would not take.
struct Refusal {
  std::string_view key;
  std::string_view value;
  std::string reason;
};

struct Warning {
  std::string id;
  std::string text;
};

inline void append(std::vector<Warning>& warnings, const std::vector<Warning>& more) {
  warnings.insert(warnings.end(), more.begin(), more.end());
}

struct Status {
  std::vector<DeviceFacts> devices;
  size_t device_index = 0;
  GlFacts gl;
  std::vector<PathStatus> paths;
  Resolved resolved;
  uint64_t most_particles = 0;  // that fit the device with these settings
  uint64_t device_bytes = 0;
  BuildFacts build;
  KernelLimits limits;
  std::optional<Resources> resources;  // of the first kernel below, once it has run
  // Those that run now: the main one first, or while paused the one that draws.
  std::vector<KernelWork> kernels;
  std::string_view noun = "particles";
  bool has_wells = false;
  bool draws_solids = false;
  std::string_view scene;
  std::shared_ptr<const KernelFile> kernel_file;  // holds the text of its own parameters
  std::vector<Parameter> parameters;
  std::vector<double> parameter_values;
  std::vector<Refusal> refusals;
  Pace pace;
  double scene_seconds = 0;
  double wall_seconds = 0;  // since the scene's first frame
  std::vector<Reading> readings;
  double refresh_hz = 0;  // of the display; 0 if unknown
  std::vector<Warning> warnings;

  const DeviceFacts& device() const { return devices.at(device_index); }
  Timing main_kernel() const { return kernels.empty() ? Timing::main_kernel : kernels[0].timing; }

  // Each kernel, then the drawing.
  std::vector<TimingInfo> device_timings() const {
    std::vector<TimingInfo> rows(kernels.size() + 1, info_of(Timing::draw));
    std::ranges::transform(kernels, rows.begin(), &KernelWork::info);
    return rows;
  }
};

}  // namespace embers
