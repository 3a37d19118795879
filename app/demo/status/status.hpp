// What is running, as plain data for the panel and the report.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "demo/scenes/effects.hpp"
#include "measure/resources.hpp"
#include "measure/timing.hpp"
#include "measure/work.hpp"

namespace embers {

// One frame's work for one kernel.
struct KernelWork : Work {
  std::string_view name;
  std::string_view help;
  Timing timing = Timing::main_kernel;
  size_t local_size = 0;
  bool tunable = true;     // the sweep tries it
  bool is_banded = false;  // its design fixes the local size at 1
  bool finishes = false;   // it only colours the picture, so it counts as drawing

  // Of a job's kernel: the work-items that its groups can have, and the shape that they have now.
  std::vector<size_t> sizes;
  Range shape{local_size};
  uint64_t work_items = 0;  // of a job's kernel, in a frame

  std::string size_name() const {
    return shape.height == 0 ? local_size_name(local_size) : shape.name();
  }
  size_t nearest_size(size_t wanted) const {
    const auto gap = [&](size_t size) {
      return std::abs(std::log2(static_cast<double>(size) / static_cast<double>(wanted)));
    };
    return sizes.empty() ? wanted : std::ranges::min(sizes, {}, gap);
  }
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

// Where OpenGL finds the points in a job's own buffers.
struct VertexLayout {
  struct Floats {
    size_t buffer = 0;  // among the shared ones
    size_t offset = 0;
    size_t stride = 0;
    size_t count = 0;
  } position, tint;
  std::array<float, 2> heat{};  // the tint at which that is 0, and how much it rises with the tint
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

// A setting that the running scene would not take.
struct Refusal {
  std::string_view key;
  std::string_view value;
  std::string reason;
};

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
  bool is_job = false;
  bool draws_picture = false;
  Effects effects;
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
