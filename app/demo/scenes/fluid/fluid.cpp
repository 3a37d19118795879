#include "demo/scenes/fluid/fluid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace embers {
namespace {

constexpr float floor_drag = 0.02F;

cl_float4 float_lanes(glm::vec3 value, double last = 0) {
  return {{value.x, value.y, value.z, static_cast<float>(last)}};
}
cl_int4 int_lanes(glm::ivec3 value) { return {{value.x, value.y, value.z, 0}}; }
cl_float4 per_metre(glm::uvec3 parts, const Tank& tank) {
  return float_lanes(glm::dvec3(parts) / tank.size);
}

// The same view, of the tank's metres.
FrameInput view_of_tank(FrameInput input, const Tank& tank) {
  for (std::array<float, 4>& row : input.projection) {
    const glm::vec3 axis = glm::make_vec3(row.data()) * static_cast<float>(tank.view_scale());
    row = {axis.x, axis.y, axis.z, row[3] - glm::dot(axis, glm::vec3(tank.view_centre()))};
  }
  return input;
}

}  // namespace

std::vector<size_t> Fluid::scratch_bytes() const {
  const Tank tank(*this);
  const size_t volume = tank.voxel_count() * sizeof(cl_uint);
  const size_t floor = volume / tank.voxels.y;
  std::vector<size_t> sizes = tank.grid().scratch_bytes(count, water_lists);
  sizes.insert(sizes.end(), {volume, volume, volume, floor, floor});
  return sizes;
}

bool Fluid::populate() {
  const ParticleState::Chunk& chunk = state->chunks.front();
  const Tank tank(*this);
  fittings_ = Fittings(*this);
  jet_layers_ = 0;
  turns_taken_ = 0;
  const auto along = [&](double metres) {
    return static_cast<cl_uint>(std::max(std::round(metres / tank.spacing), 1.0));
  };
  // A pool starts as its weight has pressed it. A column has nothing to hold it so.
  const double squeeze =
      tank.column.x < tank.size.x ? 0 : -tank.gravity.y / std::pow(tank.sound_speed, 2);
  launch_untimed("place", chunk.capacity, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
                 tank_lanes(tank), along(tank.column.x), along(tank.column.z),
                 static_cast<float>(tank.column.x), static_cast<float>(std::max(squeeze, 0.0)),
                 cl_uint{seed});
  return true;
}

void Fluid::advance(const FrameInput& input) {
  const Tank tank(*this);
  const std::vector<cl::Buffer>& scratch = state->scratch;
  const Fittings before = std::exchange(fittings_, fittings_.after_frame(*this, input));
  const auto particles = static_cast<cl_uint>(count);
  const cl_int4 cells = int_lanes(tank.cells);
  const cl_float4 density = per_metre(tank.cells, tank);
  const auto seconds = static_cast<float>(tank.seconds);

  const glm::vec3 fall = tank.gravity * tank.seconds;
  cl_float8 step{
      {fall.x, fall.y, fall.z, static_cast<float>(tank.sound_speed * tank.seconds / tank.spacing),
       static_cast<float>(tank.damping), floor_drag, 0,
       static_cast<float>(2 * parameter("viscosity") * tank.seconds / std::pow(tank.spacing, 2))}};
  cl_float8 ray = input.ray();
  const double stirring = input.pull < 0 ? 1.5 * std::pow(tank.fall_speed, 2) / tank.column.y : 0;
  std::ranges::copy(float_lanes(ray_origin_in(tank, input), stirring).s, &ray.s[0]);

  for (uint32_t n = 1; n <= tank.steps; ++n) {
    const cl_float16 walls = before.lanes(tank, fittings_, static_cast<double>(n) / tank.steps);
    if (n == tank.steps) step.s[6] = static_cast<float>(tank.fall_speed);
    sort_into(tank.grid(), *this, particles, cells, density, walls, seconds);
    launch_each(*this, "density", particles, cells, density, walls, seconds, scratch[starts_buffer],
                scratch[sorted_buffer], scratch[lists_buffer]);
    launch_each(*this, "forces", particles, cells, density, walls, seconds, step, ray,
                scratch[starts_buffer], scratch[sorted_buffer], scratch[lists_buffer]);
  }
  if (fittings_.spout_radius > 0) pour(tank);
}

void Fluid::pour(const Tank& tank) {
  const double speed = 0.9 * tank.fall_speed;
  const double due = jet_layers_ + speed * frame_seconds / tank.spacing;
  const auto layers = static_cast<cl_uint>(std::floor(due));
  const auto side = static_cast<cl_uint>(std::ceil(2 * fittings_.spout_radius / tank.spacing));
  jet_layers_ = due - layers;
  launch_each(*this, "pour", static_cast<cl_uint>(count), tank_lanes(tank),
              static_cast<cl_uint>(turns_taken_ % count), side, layers,
              static_cast<float>(jet_layers_), static_cast<float>(speed),
              static_cast<float>(-tank.gravity.y));
  turns_taken_ += uint64_t{layers} * side * side;
}

void Fluid::make_field(const Tank& tank, float lead_seconds) {
  const std::vector<cl::Buffer>& scratch = state->scratch;
  const glm::uvec3 sides = tank.voxels;
  const auto voxels = static_cast<cl_uint>(tank.voxel_count());
  const double amount =
      std::pow(tank.spacing, 3) * voxels / (tank.size.x * tank.size.y * tank.size.z);
  launch_each(*this, "splat", static_cast<cl_uint>(count), int_lanes(sides), per_metre(sides, tank),
              static_cast<float>(amount), lead_seconds, scratch[splats]);
  const auto smooth = [&](cl_uint side, cl_uint stride, Buffer from, Buffer to) {
    launch("smooth", voxels, voxels, side, stride, scratch[from], scratch[to], scratch[splats],
           cl_uint{to == half_smoothed});
  };
  smooth(sides.z, 1, splats, field);
  smooth(sides.y, sides.z, field, half_smoothed);
  smooth(sides.x, sides.y * sides.z, half_smoothed, field);
  const uint64_t columns = voxels / sides.y;
  launch("sound", columns, int_lanes(sides), per_metre(sides, tank), scratch[field],
         scratch[depths]);
  launch("caustics", columns, int_lanes(sides), per_metre(sides, tank), scratch[depths],
         scratch[light]);
}

void Fluid::draw(const FrameInput& input, Outputs outputs) {
  if (!input.shown) return;
  const Tank tank(*this);
  const FrameInput view = view_of_tank(input, tank);
  cl_float16 camera = view.camera();
  camera.s[3] = input.projection[2][3];
  const double radius = (shows_water() ? 0.2 : 0.5) * tank.spacing * tank.view_scale();
  plot_spheres(*this, view, {static_cast<float>(radius), camera.s[3]});
  if (shows_water()) make_field(tank, input.lead_steps * static_cast<float>(frame_seconds));
  trace(tank, camera, input.hidden_columns, outputs[0]);
}

void Fluid::trace(const Tank& tank, const cl_float16& camera, int hidden_columns,
                  const cl::Buffer& output) {
  // A CPU takes blocks of 4 by 2, and fills in between the rays, so it needs some past the edge.
  const Size block = spec.on_cpu ? Size{4, 2} : Size{1, 1};
  const Size blocks{static_cast<int>(divide_up(picture.width, block.width)),
                    static_cast<int>(divide_up(picture.height, block.height))};
  const Size traced_blocks =
      spec.on_cpu ? Size{(blocks.width + 2) / 2, (blocks.height + 2) / 2} : blocks;
  const Size rays{traced_blocks.width * block.width, traced_blocks.height * block.height};
  const cl::Buffer& traced =
      ParticleState::sized(state->traced, context, 2 * rays.pixels() * sizeof(cl_uint));
  const auto over = [&](std::string_view kernel, Size range, const auto&... rest) {
    launch(kernel, range.pixels(), tank_lanes(tank), int_lanes(tank.voxels),
           per_metre(tank.voxels, tank), parameter_lanes(), well_lanes(), own_lanes(),
           palette_lanes(0), palette_lanes(1), palette_lanes(2), camera, state->scratch[field],
           state->scratch[light], cl_int4{{picture.width, picture.height, rays.width, rays.height}},
           rest...);
  };
  // There a work-item takes a whole row.
  const auto run_of = [&](Size all) { return spec.on_cpu ? all.width : 1; };
  over("trace", {traced_blocks.width / run_of(traced_blocks), traced_blocks.height},
       run_of(traced_blocks), traced);
  over("enlarge", {blocks.width / run_of(blocks), blocks.height}, run_of(blocks), hidden_columns,
       traced, canvas(), output);
}

// What depends on the neighbours or the view is not counted: all flops, and the lists' bytes.
std::vector<KernelWork> Fluid::work(bool moving) const {
  const Tank tank(*this);
  std::vector<KernelWork> list;
  const auto add = [&](const std::vector<KernelWork>& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  if (moving) {
    add({{{}, "forces"}, {{}, "density"}});
    add(tank.grid().sorting_work(count, tank.steps));
    if (parameter("pour") > 0) add({stepped_work("pour", 1, 16 * count)});
  }
  add({{{}, "trace"}});
  add(plotting_work(*this));
  if (shows_water()) {
    const uint64_t volume = tank.voxel_count() * sizeof(cl_uint);
    add({{{}, "splat"},
         stepped_work("smooth", 3, 2 * volume),
         stepped_work("sound", 1, volume),
         stepped_work("caustics", 1, 2 * volume / tank.voxels.y)});
  }
  add({{{}, "enlarge"}});
  return list;
}

Pace Fluid::pace() const {
  const Tank tank(*this);
  return {tank.seconds, tank.steps};
}

std::vector<Reading> Fluid::readings() {
  constexpr cl_uint shares = 4096;
  const ParticleState::Chunk& chunk = state->chunks.front();
  const Tank tank(*this);
  const cl::Buffer sums(context.handle, CL_MEM_WRITE_ONLY, shares * sizeof(cl_float4));
  const cl::Buffer slices(context.handle, CL_MEM_READ_WRITE, shares * sizeof(cl_uint));
  context.fill(slices, cl_uint{0}, 0, shares * sizeof(cl_uint));
  launch_untimed("tally", shares, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
                 tank_lanes(tank), float_lanes(tank.gravity), static_cast<float>(tank.sound_speed),
                 state->scratch[lists_buffer], shares, sums, slices);
  glm::dvec4 means(0);
  for (const cl_float4& sum : context.read<cl_float4>(sums, shares))
    means += glm::dvec4(glm::make_vec4(&sum.s[0])) / static_cast<double>(count);

  // A thousandth of the water may lie beyond the front, as spray does.
  const std::vector<cl_uint> along = context.read<cl_uint>(slices, shares);
  size_t slice = shares;
  for (uint64_t beyond = 0; slice > 0 && beyond <= count / 1000;) beyond += along[--slice];
  const double front = std::min(
      (static_cast<double>(slice) + 0.5) / shares * tank.size.x + tank.spacing / 2, tank.size.x);
  const double joules = means.w * 1000 * std::pow(tank.spacing, 3) * static_cast<double>(count);
  return {{"front", front,
           fmt::format("front {:.2f} m · {:.1f}% denser · {:.3g} kJ", front, 100 * means.x,
                       joules / 1000)},
          {"compression", means.x},
          {"energy", joules},
          {"neighbours", means.z},
          {"mean_speed", means.y},
          {"spacing", tank.spacing}};
}

}  // namespace embers
