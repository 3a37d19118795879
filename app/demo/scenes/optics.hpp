// Shadows and depth of field: the host's side of kernels/output/optics.cl, samples.cl and
// shadow.cl.
#pragma once

#include <glm/vec2.hpp>

#include "demo/scenes/simulation.hpp"

namespace embers {

constexpr KernelInfo haze_kernel{
    "haze", "Counts a sample of the particles in the voxels that cast the shadows.", "count_haze"};
constexpr KernelInfo sunlight_kernel{.name = "sunlight",
                                     .help = "Dims the sun along each line of voxels.",
                                     .gpu_local_size = 64,
                                     .cpu_local_size = 16,
                                     .editable = false,
                                     .finishes = true};
constexpr KernelInfo veil_kernel{
    .name = "veil",
    .help = "Works out how much light reaches the eye from each part of the view.",
    .function = "lay_veil",
    .gpu_local_size = 64,
    .cpu_local_size = 16,
    .editable = false,
    .finishes = true};

constexpr float shade_light = 0.08F;  // the share that a particle has with no sun

constexpr int veil_slices(bool on_cpu) { return on_cpu ? 48 : 128; }

// What a fully lit particle adds to its pixel's count. One in the shade adds fewer, or none. A
// tile's cells have no bits to spare, and with so many particles they need none.
inline uint32_t full_weight(const ProgramSpec& spec) {
  return spec.is_shadowed && spec.tile_side == 0 ? 8 : 1;
}

// The cells of the veil across and up the picture, and a cell's width in pixels.
struct VeilCells {
  explicit VeilCells(const Simulation& run);

  float pixels;
  Size count;
};

// For OPTICS_ARGUMENTS.
cl_float8 optics_lanes(const Simulation& run, const FrameInput& input);

// On the light of a pixel's count. Particles that hide each other need more.
double shadow_gain(const Simulation& run);

// Fills the veil, for particles that are about to take a step if `steps`.
void cast_shadows(Simulation& run, bool steps, const FrameInput& input);
std::vector<KernelWork> shadow_work(const Simulation& run);

// The focus that makes the particles at a pixel sharp. Empty if none is near it.
std::optional<double> focus_at(const Simulation& run, const FrameInput& input, glm::vec2 pixel);

}  // namespace embers
