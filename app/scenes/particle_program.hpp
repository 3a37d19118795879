#pragma once

#include <string>

#include "compute/program.hpp"
#include "scenes/scene.hpp"

#include "core/kernel_file.hpp"

namespace embers {

// Where the step kernel's output goes; one file each in kernels/.
enum class OutputStage { points, atomics, bands };
constexpr auto names_of(OutputStage /*kind*/) { return name_list("points", "atomics", "bands"); }

// A splatted pixel counts exactly up to here, then saturates. 255 times it still fits 32 bits.
constexpr uint32_t pixel_ceiling = 1U << 24;

// Fragments that the bands stage bounds and skips together.
constexpr uint32_t band_block = 128;
constexpr uint32_t bands_per_compute_unit = 4;

// Everything that a change of costs a rebuild.
struct ProgramSpec {
  const Scene* scene = nullptr;
  std::shared_ptr<const KernelFile> users_file;  // in place of the scene's own
  StateLayout layout = StateLayout::full;
  OutputStage output = OutputStage::points;
  uint32_t items_per_work_item = 1;
  uint32_t tile_side = 0;  // 0 gathers nothing in local memory
  bool wide_atomics = false;
  bool whole_groups = false;  // points: whole work-groups run with no guard, as bands always do
  bool may_saturate = true;   // false where there are too few particles to fill a pixel
  Build build = Build::release;
  std::string options;
  bool without_arithmetic = false;  // for timing only

  bool operator==(const ProgramSpec&) const = default;
};

// All the code that `spec` builds, whatever the user's file is called and whatever its comments
// say.
std::string source_identity(const ProgramSpec& spec);

// The kernels of kernels/removals.cl for this scene.
Program build_removals(const ClContext& context, const ProgramSpec& spec, bool mouse_idle);

// A scene's kernel file, built together with the code that loads, stores and outputs particles.
struct ParticleProgram {
  ParticleProgram(const ClContext& context, const ProgramSpec& wanted);

  // Further kernel objects of a finished build, since threads cannot share one.
  ParticleProgram(const ClContext& context, ProgramSpec wanted, Program finished);

  // The one behind a row of the timings; null if this output stage has none.
  cl::Kernel kernel_for(Timing row) const;

  // Those that run at the chosen local size, the one that does most of the work first.
  std::vector<cl::Kernel> tuned_kernels() const {
    if (step_whole_groups() != nullptr)
      return {step_whole_groups_idle, step_whole_groups, step, redraw};
    return {step, redraw};
  }

  ProgramSpec spec;
  Program built;
  cl::Kernel emit, step, redraw, export_particles, import_particles;
  cl::Kernel clear_pixels;                               // atomics only
  cl::Kernel step_whole_groups, step_whole_groups_idle;  // on a CPU
  cl::Kernel bound_blocks, gather_bands;                 // bands only
  size_t helper_local_size;                              // suits all but the tuned kernels
};

}  // namespace embers
