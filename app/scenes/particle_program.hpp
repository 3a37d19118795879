#pragma once

#include <map>
#include <string>

#include "compute/launch_splitter.hpp"
#include "compute/program.hpp"
#include "core/kernel_file.hpp"
#include "scenes/scene.hpp"

namespace embers {

// Where the step kernel's output goes; one file each in kernels/.
enum class OutputStage { points, atomics, bands, spheres };
constexpr auto names_of(OutputStage /*kind*/) {
  return name_list("points", "atomics", "bands", "spheres");
}

// What the verdict's experiments take out of the main kernel.
enum class Removed { nothing, arithmetic, memory, everything };

using Defines = std::vector<std::pair<std::string, std::string>>;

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
  bool may_saturate = true;  // false where there are too few particles to fill a pixel
  Build build = Build::release;
  std::string options;
  std::map<std::string, double, std::less<>> fixed;  // parameters, compiled in as FIXED_NAME
  Removed removed = Removed::nothing;

  bool operator==(const ProgramSpec&) const = default;
};

// All the code that `spec` builds, whatever the user's file is called and whatever its comments
// say.
std::string source_identity(const ProgramSpec& spec);

// The kernels of kernels/removals.cl for a scene with an emitter.
Program build_removals(const ClContext& context, const ProgramSpec& spec, bool mouse_idle);

// A scene's kernel file, built together with the code that loads, stores and outputs particles.
struct ParticleProgram {
  ParticleProgram(const ClContext& context, const ProgramSpec& wanted);

  // Further kernel objects of a finished build, since threads cannot share one.
  ParticleProgram(const ClContext& context, ProgramSpec wanted, Program finished);

  // The one behind a row of the timings; null if this program has none.
  cl::Kernel kernel_for(Timing row) const {
    return rows.contains(row) ? rows.at(row) : cl::Kernel();
  }

  // Any other, made on first use.
  const cl::Kernel& named(const char* name) {
    return others.try_emplace(name, built.handle, name).first->second;
  }

  // Such a kernel has a few work-items, each a band of the picture and a group of its own.
  bool takes_bands(Timing row) const {
    return row == Timing::gather ||
           (row == Timing::plot && spec.output == OutputStage::spheres && spec.on_cpu);
  }

  ProgramSpec spec;
  Program built;
  Timing main_row;
  std::map<Timing, cl::Kernel> rows;
  std::map<std::string, cl::Kernel> others;
  std::map<std::pair<cl_kernel, size_t>, LaunchSplitter> splitters;  // by kernel and local size
  // Those that run at the main local size, the one that does most of the work first.
  std::vector<cl::Kernel> tuned_kernels;
  size_t helper_local_size = 128;  // suits all the others

  cl::Kernel step, redraw;                               // of kernels/step.cl's output stage
  cl::Kernel step_whole_groups, step_whole_groups_idle;  // on a CPU
};

}  // namespace embers
