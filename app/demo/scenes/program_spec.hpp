// What a scene's program is built from.
#pragma once

#include <map>
#include <string>

#include "base/files/kernel_file.hpp"
#include "demo/scenes/scene.hpp"
#include "measure/device/program.hpp"

namespace embers {

// How particles reach OpenGL: by a file of kernels/output/, or by the scene's own kernels.
enum class OutputStage { points, atomics, bands, solids };
constexpr auto names_of(OutputStage /*kind*/) {
  return name_list("points", "atomics", "bands", "solids");
}

// Parameters::cycle goes once round in this many steps.
constexpr uint32_t cycle_steps = 7200;

// A splatted pixel counts exactly up to here, then saturates. 255 times it still fits 32 bits.
constexpr uint32_t pixel_ceiling = 1U << 24;

// Fragments that the bands stage bounds and skips together.
constexpr uint32_t band_block = 128;
constexpr uint32_t bands_per_compute_unit = 4;

inline size_t band_count(const DeviceFacts& device) {
  return size_t{device.compute_units} * bands_per_compute_unit;
}

// Everything that a change of costs a rebuild.
struct ProgramSpec {
  const Scene* scene = nullptr;
  std::shared_ptr<const KernelFile> users_file;  // in place of the scene's own
  StateLayout layout = StateLayout::full;
  OutputStage output = OutputStage::points;
  uint32_t items_per_work_item = 1;
  uint32_t tile_side = 0;  // 0 gathers nothing in local memory
  bool wide_atomics = false;
  bool on_cpu = false;
  bool is_seen = true;       // false spares splat the build of the kernels that finish its picture
  bool may_saturate = true;  // false where there are too few particles to fill a pixel
  bool is_coloured = false;
  bool is_shadowed = false;
  bool is_defocused = false;
  uint32_t spares = 0;  // further floats in each particle
  Build build = Build::release;
  std::string options;
  std::map<std::string, double, std::less<>> fixed;  // parameters, compiled in as FIXED_NAME
  std::shared_ptr<const JobScene> job;               // that `scene` is part of
  std::string colour;  // the user's function in place of heat(), if any
  bool has_picture = false;
  bool has_rebirth = true;
  Defines macros;
  std::string_view experiment;  // the macro of the one that this is built for

  bool operator==(const ProgramSpec&) const = default;
};

// Of one particle's state.
inline uint64_t stored_bytes(const ProgramSpec& spec) {
  if (spec.scene->stored_bytes > 0) return spec.scene->stored_bytes;
  return spec.layout == StateLayout::compact ? 16 : 24 + spec.spares * sizeof(float);
}

// All the code that `spec` builds, whatever the user's file is called and whatever its comments
// say.
std::string source_identity(const ProgramSpec& spec);

Program build_scene(const ClContext& context, const ProgramSpec& spec);

}  // namespace embers
