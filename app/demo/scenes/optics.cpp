#include "demo/scenes/optics.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numbers>

#include "demo/scenes/output_stage.hpp"
#include "demo/settings/axes.hpp"

namespace embers {
namespace {

constexpr double lens_radius_share = 0.01;  // of the camera's distance, at an aperture of 1

// The cube of voxels, around what the scene's own camera looks at.
struct Haze {
  explicit Haze(const Simulation& run)
      : side(run.spec.on_cpu ? 48 : 160),
        half(0.45 * run.home.distance),
        centre(glm::make_vec3(run.home.target.data())),
        samples(std::min(run.count, run.spec.on_cpu ? 32 * kibi : 2 * mebi)),
        cover_m2(run.effects.shadow * half * half) {}

  uint64_t voxels() const { return static_cast<uint64_t>(side) * side * side; }
  double voxel_metres() const { return 2 * half / side; }

  // They take a point to its voxel, with z away from the sun.
  std::array<std::array<float, 4>, 3> rows(Sun sun) const {
    const glm::dmat3 axes = axes_of(sun);
    const auto row = [&](glm::dvec3 axis) {
      const glm::vec4 lanes(axis / voxel_metres(),
                            side / 2.0 - glm::dot(axis, centre) / voxel_metres());
      return std::array{lanes.x, lanes.y, lanes.z, lanes.w};
    };
    return {row(axes[0]), row(-axes[1]), row(axes[2])};
  }

  int side;
  double half;
  glm::dvec3 centre;
  uint64_t samples;
  double cover_m2;  // the area that all particles would shade if none were behind another
};

double target_depth(const FrameInput& input) {
  return input.depth_of_metre() * input.focal_pixels / input.pixels_per_metre;
}

// The slices of the veil, in metres from the eye.
struct Slices {
  Slices(const Simulation& run, const FrameInput& input) {
    const Haze haze(run);
    const double centre = projected(input.projection, {haze.centre, 1}).z / input.depth_of_metre();
    nearest = std::max(centre - 1.1 * haze.half, 0.0);
    thickness = (std::max(centre, 0.0) + 1.1 * haze.half - nearest) / veil_slices(run.spec.on_cpu);
    // So that a refined picture keeps no trace of them.
    nearest += thickness * std::fmod(input.lots * std::numbers::phi, 1);
  }

  double nearest = 0;
  double thickness = 0;
};

}  // namespace

VeilCells::VeilCells(const Simulation& run)
    : pixels(static_cast<float>(std::max(run.picture.height, run.picture.width / 4)) /
             (run.spec.on_cpu ? 45.0F : 160.0F)),
      count{static_cast<int>(std::ceil(static_cast<float>(run.picture.width) / pixels)),
            static_cast<int>(std::ceil(static_cast<float>(run.picture.height) / pixels))} {}

cl_float8 optics_lanes(const Simulation& run, const FrameInput& input) {
  const Effects& effects = run.effects;
  const Slices slices(run, input);
  const VeilCells cells(run);
  const std::array<double, 8> values{
      effects.aperture * lens_radius_share * input.focal_pixels / effects.focus,
      effects.focus * target_depth(input),
      // Where pictures are blended, new lots in each step let the blur fill in.
      static_cast<double>(input.lots + (effects.is_denoised ? run.step_number % 1024 * 1024 : 0)),
      slices.nearest * input.depth_of_metre(), 1 / (slices.thickness * input.depth_of_metre()),
      1 / cells.pixels, static_cast<double>(cells.count.width),
      static_cast<double>(cells.count.height)};
  cl_float8 lanes{};
  std::ranges::transform(values, &lanes.s[0],
                         [](double value) { return static_cast<float>(value); });
  return lanes;
}

double shadow_gain(const Simulation& run) {
  return (run.style.shines ? 1 : 1 + 3.2 * run.effects.shadow) / full_weight(run.spec);
}

void cast_shadows(Simulation& run, bool steps, const FrameInput& input) {
  ParticleState& state = *run.state;
  const Haze haze(run);
  const VeilCells cells(run);
  const int slices = veil_slices(run.spec.on_cpu);
  const auto room = [&](cl::Buffer& buffer, uint64_t bytes) {
    return ParticleState::sized(buffer, run.context, bytes);
  };
  const cl::Buffer counts = room(state.haze_counts, haze.voxels() * sizeof(cl_uint));
  const cl::Buffer depths = room(state.haze, haze.voxels() * sizeof(cl_float2));
  room(state.veil, cells.count.pixels() * slices * sizeof(cl_uint));
  room(state.veiled_backdrop, cells.count.pixels() * sizeof(cl_float4));
  if (!input.shown) return;  // the step reads a veil, but nobody sees what comes of it

  run.launch_as("sunlight", "clear_haze", haze.voxels(), counts,
                static_cast<cl_uint>(haze.voxels()));
  FrameInput from_sun = input;
  from_sun.projection = haze.rows(run.effects.sun);
  from_sun.lead_steps += steps ? 1 : 0;
  for (const ParticleState::Chunk& chunk : state.chunks) {
    const auto samples = static_cast<cl_uint>(divide_up(haze.samples * chunk.count, run.count));
    launch_frame(run, "haze", "", samples, {&chunk, 0, chunk.count}, 0, from_sun, samples,
                 haze.side, run.style.dusty_share, counts);
  }
  const double each = haze.cover_m2 / (static_cast<double>(haze.samples) * run.style.dusty_share) /
                      std::pow(haze.voxel_metres(), 2);
  run.launch("sunlight", haze.voxels() / haze.side, haze.side, static_cast<float>(each), counts,
             depths);

  const Slices along(run, input);
  cl_float16 cube = from_sun.view(0);
  cube.s[12] = static_cast<float>(along.nearest);
  cube.s[13] = static_cast<float>(along.thickness);
  cube.s[14] = cells.pixels;
  cube.s[15] = run.style.shines ? 1 : shade_light;
  run.launch("veil", cells.count.pixels(), cl_int2{{cells.count.width, cells.count.height}}, slices,
             haze.side, cube, input.camera(), depths, state.veil, state.veiled_backdrop);
}

// What the other two read comes mostly from cache, and depends on the view.
std::vector<KernelWork> shadow_work(const Simulation& run) {
  if (!run.spec.is_shadowed) return {};
  const uint64_t bytes = Haze(run).voxels() * (sizeof(cl_uint) + sizeof(cl_float2));
  return {{{}, "haze"},
          {{bytes + Haze(run).voxels() * sizeof(cl_uint), std::nullopt, bytes}, "sunlight"},
          {{}, "veil"}};
}

std::optional<double> focus_at(const Simulation& run, const FrameInput& input, glm::vec2 pixel) {
  constexpr size_t most_near = 32;
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  const cl_uint samples = std::min<cl_uint>(chunk.count, 256 * kibi);
  const cl::Buffer places(run.context.handle, CL_MEM_WRITE_ONLY, samples * sizeof(glm::vec3));
  launch_frame(*run.clone(), "sparks", "project_samples", samples, {&chunk, 0, chunk.count}, 0,
               input, samples, places);

  std::vector<std::pair<float, float>> near;  // pixels off, and the depth
  for (const glm::vec3 place : run.context.read<glm::vec3>(places, samples)) {
    const float off = glm::distance(glm::vec2(place) / place.z, pixel);
    if (place.z > 0 && off < 0.03F * static_cast<float>(run.picture.height))
      near.emplace_back(off, place.z);
  }
  if (near.empty()) return std::nullopt;
  std::ranges::sort(near);
  near.resize(std::min(near.size(), most_near));
  // Towards the front, as that is what hides the rest.
  std::ranges::sort(near, {}, &std::pair<float, float>::second);
  return std::clamp(near[near.size() / 4].second / target_depth(input), focus_range.min,
                    focus_range.max);
}

}  // namespace embers
