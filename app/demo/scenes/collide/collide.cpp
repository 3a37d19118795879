// The host's side of kernels/collide/collide.cl.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numbers>

#include "base/error.hpp"
#include "demo/scenes/grid/grid.hpp"

namespace embers {
namespace {

constexpr uint32_t most_substeps = 128;
double substeps_for(std::span<const double> values, uint64_t count);

// The ranges of spring and damping are those in which a step is stable.
constexpr auto collide_parameters = std::to_array<Parameter>({
    {"gravity", "Downward acceleration, m/s²", 3, 0, 20},
    {"tilt", "How far gravity leans, in degrees", 0, -180, 180},
    {"spring", "Share of an overlap that a contact pushes back in one step", 0.25, 0.02, 0.3},
    {"damping", "Share of the closing speed that a contact takes in one step", 0.06, 0, 0.1},
    {"friction", "Coefficient of friction, also at the walls", 0.2, 0, 1},
    {"drag", "Rate at which velocity is lost, 1/s", 0.2, 0, 3},
    {.name = "substeps",
     .help = "Steps in a frame of 1/60 s; more make the spheres harder. Until it is set, a deep "
             "pile gets more",
     .initial = 8,
     .min = 1,
     .max = most_substeps,
     .whole = true,
     .fitted = substeps_for},
    {"radius", "Of a sphere, m; 0 fits it to the count. A change restarts the scene", 0, 0, 0.1,
     false, Parameter::Cost::restart},
    {"ball", "Radius of the ball, which the right button drags, m", 0.3, 0, 0.6},
    {"stir", "How fast the ball circles by itself", 1, 0, 3},
    {"speed_colour", "How much speed heats a sphere's colour", 1, 0, 1},
});

constexpr double smallest_radius = 0.001;

constexpr Lists sphere_lists{6};
// In radii. Packed spheres have their next neighbours at 1.41 diameters, which stay off the lists.
constexpr double leeway = 0.38;

double radius_for(double asked, uint64_t count) {
  constexpr double filled_m3 = 0.22 * 8;
  if (asked > 0) return asked;
  return std::min(std::cbrt(filled_m3 * 3 / (4 * std::numbers::pi * static_cast<double>(count))),
                  0.1);
}

// A contact gives by the weight on it, times the square of a step, over the spring.
double substeps_for(std::span<const double> values, uint64_t count) {
  constexpr double most_overlap = 0.045;  // of a diameter
  // On one contact, in columns of spheres as high as the pile. It is fitted to piles of 256Ki and
  // 2Mi: among more, the worst is worse.
  const double worst_load =
      std::max(8.3 * std::pow(static_cast<double>(count) / (256 * kibi), 0.57), 5.0);
  const auto value = [&](std::string_view name) {
    return values[std::ranges::find(collide_parameters, name, &Parameter::name) -
                  collide_parameters.begin()];
  };
  const double diameter = 2 * radius_for(value("radius"), count);
  const double height = 0.2 * static_cast<double>(count) * std::pow(diameter, 3);
  const double load = worst_load * value("gravity") * height / diameter;
  return std::clamp(
      std::ceil(frame_seconds * std::sqrt(load / (value("spring") * most_overlap * diameter))), 8.0,
      double{most_substeps});
}

// Spheres along an edge of the starting lattice.
cl_uint lattice_for(double radius) { return static_cast<cl_uint>(1 / radius + 1e-6); }

// About four cells a sphere. Smaller spheres share larger cells, so memory follows the count.
uint64_t most_side(uint64_t count) {
  return static_cast<uint64_t>(std::cbrt(4 * static_cast<double>(count))) + 1;
}

Grid cube_of(uint64_t side) { return {side * side, side}; }

// WORLD_ARGUMENTS.
struct SphereWorld {
  explicit SphereWorld(const Simulation& run)
      : count(static_cast<cl_uint>(run.count)),
        radius(static_cast<float>(radius_for(run.parameter("radius"), count))),
        lattice(lattice_for(radius_for(run.parameter("radius"), count))),
        // A hair over a list's reach, so that rounding cannot put two neighbours two cells apart.
        side(static_cast<cl_uint>(
            std::min(static_cast<uint64_t>(0.999 / (radius * (1 + leeway))), most_side(count)))),
        substeps(static_cast<cl_uint>(run.parameter("substeps"))),
        seconds(static_cast<float>(frame_seconds / substeps)) {}

  cl_uint count;
  float radius;
  cl_uint lattice;
  cl_uint side;
  cl_uint substeps;
  float seconds;
};

struct Ball {
  glm::vec3 centre{0.6F, -0.33F, 0};
  glm::vec3 last_move{0};
  double turns = 0;  // along its own path
  float radius = 0;
};

// Towards the pointer's ray while the button is held, else along a figure of eight, and never so
// fast that the spheres cannot get out of its way.
Ball moved_ball(Ball ball, const Simulation& run, const SphereWorld& world,
                const FrameInput& input) {
  glm::vec3 target = ball.centre;
  if (input.pull != 0) {
    const glm::vec3 origin = glm::make_vec3(input.ray_origin.data());
    const glm::vec3 direction = glm::make_vec3(input.ray_direction.data());
    target = origin + direction * glm::dot(ball.centre - origin, direction);
  } else if (run.parameter("stir") > 0) {
    ball.turns += run.parameter("stir") * frame_seconds / 4.5;
    const double angle = 2 * std::numbers::pi * ball.turns;
    target = {0.6 * std::cos(angle), -0.33, 0.5 * std::sin(2 * angle)};
  }
  ball.radius = static_cast<float>(run.parameter("ball"));
  const float wall = 1 - ball.radius;
  const glm::vec3 way = glm::clamp(target, -wall, wall) - ball.centre;
  const float reach = std::min(0.6F * world.radius * static_cast<float>(world.substeps), 0.08F);
  ball.last_move = way * std::min(1.0F, reach / (glm::length(way) + 1e-9F));
  ball.centre += ball.last_move;
  return ball;
}

class Collide final : public Simulation {
  enum Buffer { spare = grid_buffers, strides };

  using Simulation::Simulation;
  std::unique_ptr<Simulation> clone() const override { return std::make_unique<Collide>(*this); }

  std::vector<size_t> scratch_bytes() const override {
    std::vector<size_t> sizes = cube_of(most_side(count)).scratch_bytes(count, sphere_lists);
    sizes.insert(sizes.end(), {sizes[sorted_buffer], (most_substeps + 1) * sizeof(float)});
    return sizes;
  }

  bool populate() override {
    const ParticleState::Chunk& chunk = state->chunks.front();
    const SphereWorld world(*this);
    ball_ = {};
    fastest_ = HUGE_VAL;
    launch_untimed("place", chunk.capacity, chunk.stored, chunk.faults, chunk.capacity, world.count,
                   world.lattice, world.radius, cl_uint{seed});
    return true;
  }

  // How far the fastest sphere should go in a step. A wrong guess costs time, but no contact.
  double likely_stride(const SphereWorld& world, const Ball& before) const {
    if (ball_.radius > before.radius) return world.radius;  // it flings out what it grows into
    const double ball_speed = glm::length(ball_.last_move) / frame_seconds;
    const double speed =
        std::max(1.05 * fastest_, 1.2 * ball_speed) + parameter("gravity") * frame_seconds;
    return std::clamp(speed * world.seconds, leeway * world.radius / 15, double{world.radius});
  }

  void advance(const FrameInput& input) override {
    const SphereWorld world(*this);
    const std::vector<cl::Buffer>& scratch = state->scratch;
    const ParticleState::Chunk& chunk = state->chunks.front();
    const Ball before = std::exchange(ball_, moved_ball(ball_, *this, world, input));
    const glm::vec3 velocity = ball_.last_move / static_cast<float>(frame_seconds);

    const double stride = likely_stride(world, before);
    const auto lasting = 1 + static_cast<cl_uint>(0.99 * leeway * world.radius / stride);
    sorts_ = static_cast<cl_uint>(divide_up(world.substeps, lasting));
    // Only the spheres that pass this report their strides, so that few atomics are needed.
    context.fill(scratch[strides], static_cast<float>(stride / 2), 0,
                 (world.substeps + 1) * sizeof(float));

    for (cl_uint sort = 1, step = 0; sort <= sorts_; ++sort) {
      sort_into(cube_of(world.side), *this, world.count, world.side, world.radius, world.seconds);
      launch_each(*this, "list", world.count, world.side, world.radius, world.seconds,
                  scratch[starts_buffer], scratch[sorted_buffer], scratch[lists_buffer]);
      const cl::Buffer* from = &scratch[sorted_buffer];
      const cl::Buffer* to = &scratch[spare];
      for (cl_uint age = 0, end = world.substeps * sort / sorts_; step < end; ++age, ++step) {
        const glm::vec3 centre =
            before.centre + velocity * (world.seconds * static_cast<float>(step));
        launch("collide", count, step + 1 == end ? chunk.stored : *to, chunk.faults, chunk.capacity,
               world.count, world.side, world.radius, world.seconds, parameter_lanes(),
               well_lanes(), own_lanes(), cl_float4{{centre.x, centre.y, centre.z, ball_.radius}},
               cl_float4{{velocity.x, velocity.y, velocity.z, 0}}, step, age, scratch[strides],
               scratch[starts_buffer], scratch[lists_buffer], *from);
        std::swap(from, to);
      }
    }
    fastest_ = context.read<float>(scratch[strides], 1, world.substeps).front() / world.seconds;
  }

  void draw(const FrameInput& input, Outputs outputs) override {
    if (!input.shown) return;
    const SphereWorld world(*this);
    plot_spheres(*this, input, {world.radius, input.projection[2][3], world.lattice});
    const glm::vec3 at = ball_.centre + ball_.last_move * input.lead_steps;
    const auto radius = static_cast<float>(parameter("ball"));
    const int run = spec.on_cpu ? picture.width : 1;
    launch("shade", divide_up(picture.width, run) * picture.height, palette_lanes(0),
           palette_lanes(1), palette_lanes(2), input.camera(),
           cl_float4{{at.x, at.y, at.z, radius}}, input.bounds_of({}, 1),
           input.bounds_of(at, radius), picture.width, picture.height, run, input.hidden_columns,
           canvas(), outputs[0]);
  }

  // The flops and the lists' bytes depend on the contacts, so neither is counted.
  std::vector<KernelWork> work(bool moving) const override {
    std::vector<KernelWork> list = plotting_work(*this);
    list.push_back({{}, "shade"});
    if (!moving) return list;
    const SphereWorld world(*this);
    std::vector<KernelWork> step = cube_of(world.side).sorting_work(count, sorts_);
    step.insert(step.begin(), {{}, "collide"});
    step.push_back({{}, "list"});
    list.insert(list.begin(), step.begin(), step.end());
    return list;
  }

  Pace pace() const override {
    const SphereWorld world(*this);
    return {frame_seconds / world.substeps, world.substeps};
  }

  std::vector<Reading> readings() override {
    constexpr cl_uint shares = 4096;
    const ParticleState::Chunk& chunk = state->chunks.front();
    const cl::Buffer sums(context.handle, CL_MEM_WRITE_ONLY, shares * sizeof(cl_float4));
    launch_untimed("tally", shares, chunk.stored, chunk.faults, chunk.capacity, chunk.count, shares,
                   sums);
    double contacts = 0;
    double speed = 0;
    float overlap = 0;
    for (const cl_float4& sum : context.read<cl_float4>(sums, shares)) {
      contacts += static_cast<double>(sum.s[0]) / chunk.count;
      speed += static_cast<double>(sum.s[1]) / chunk.count;
      overlap = std::max(overlap, sum.s[2]);
    }
    const SphereWorld world(*this);
    std::vector<Reading> list{
        {"contacts_per_sphere", contacts,
         fmt::format("{:.2f} contacts per sphere · {} steps a frame", contacts, world.substeps)},
        {"sorts", static_cast<double>(sorts_)},
        {"mean_speed", speed},
        {"radius", world.radius},
        {"ball_x", ball_.centre.x},
        {"ball_y", ball_.centre.y},
        {"ball_z", ball_.centre.z}};
    list.push_back({"overlap", overlap});
    return list;
  }

  Ball ball_;
  double fastest_ = HUGE_VAL;  // of the last frame, m/s
  cl_uint sorts_ = 1;          // in the last frame
};

void plan_collide(ProgramSpec& spec, const Settings& settings, uint64_t particles) {
  if (settings.items_per_work_item.value_or(1) != 1)
    throw InputError("collide has one sphere to a work-item. Choose 1 or auto.");
  const double asked =
      spec.scene->parameter_values(settings)[spec.scene->parameter_index("radius")];
  if (asked > 0 && asked < smallest_radius)
    throw InputError("radius cannot be {}. Give 0, or {} to 0.1.", asked, smallest_radius);
  if (const uint64_t edge = lattice_for(radius_for(asked, particles));
      edge * edge * edge < particles) {
    throw InputError(
        "only {} spheres of radius {} fit the box. Choose fewer, a smaller radius, or radius=0, "
        "which fits it to the count.",
        format_count(edge * edge * edge), asked);
  }
}

Defines collide_defines(const ProgramSpec& spec) {
  Defines defines = sphere_lists.defines(spec);
  defines.emplace_back("LEEWAY", fmt::format("{}f", leeway));
  return defines;
}

// One launch stays short.
uint64_t most_spheres(const Scene& /*scene*/, const Settings& /*settings*/,
                      const DeviceFacts& device) {
  return std::min(sphere_lists.most_particles(device),
                  device.shares_host_memory() ? 4 * mebi : 64 * mebi);
}

}  // namespace

extern const Scene collide_scene{
    .name = "collide",
    .about = "Spheres that collide, and find their neighbours in a grid",
    .noun = "spheres",
    .make = make_simulation<Collide>,
    .code = {.file = "kernels/collide/collide.cl",
             .sequel = "kernels/grid/sort.cl",
             .before = {"kernels/vector.cl", "kernels/chunk.cl", "kernels/grid/state.cl",
                        "kernels/grid/lists.cl", "kernels/collide/state.cl"},
             .after = {"kernels/view.cl", "kernels/collide/tint.cl", "kernels/grid/plot.cl",
                       "kernels/picture.cl", "kernels/shades.cl", "kernels/collide/shade.cl"},
             .defines = collide_defines,
             .stored = "float4",
             .signatures = {"__kernel void bin(...)", "__kernel void scan(...)",
                            "__kernel void reorder(...)", "__kernel void collide(...)",
                            "__kernel void list_neighbours(...)", "void add_contact(...)",
                            "float heat(Particle p, float layer, Parameters scene)"}},
    .kernels = {{"collide", "Adds up the pushes of each sphere's contacts, and moves it."},
                bin_kernel,
                scan_kernel,
                reorder_kernel,
                {"list", "Lists the spheres that each may touch in the next few steps.",
                 "list_neighbours"},
                spheres_kernel,
                blank_kernel,
                finishing_kernel("shade", "Colours the spheres, the ball and the box.",
                                 "shade_spheres")},
    .experiments = {{"collide", Experiment::Part::arithmetic, "WITHOUT_ARITHMETIC"},
                    {"collide", Experiment::Part::memory, "WITHOUT_MEMORY"},
                    {"plot", Experiment::Part::arithmetic, "PLOT_WITHOUT_ARITHMETIC"},
                    {"plot", Experiment::Part::memory, "PLOT_WITHOUT_MEMORY"}},
    .parameters = collide_parameters,
    .draws_solids = true,
    .stored_bytes = 32,
    .scratch_bytes = 108 + sphere_lists.bytes_each(),
    .plan = plan_collide,
    .gpu_particles = 256 * kibi,
    .integrated_particles = 32 * kibi,
    .cpu_particles = 4 * kibi,
    .most_particles = most_spheres,
    // The first fills the box, under the gravity per step of NVIDIA's particles sample.
    .gpu_bench = {{.particles = 256 * kibi,
                   .set = "radius=0.015625,gravity=17.28,drag=0,stir=0,substeps=8",
                   .bare_steps = 1000},
                  {.particles = 2 * mebi, .settle_frames = 300}},
    .cpu_bench = {{.particles = 4 * kibi, .bare_steps = 1000}},
    .camera = {28, 27, 4.6, {0, -0.25, 0}},
    .style = {.palette = "candy", .fades = false},
    .presets = {{"stir", "A ball ploughs through layers of colour"},
                {"swell",
                 "A large ball makes waves in slippery spheres",
                 "gravity=5,friction=0,drag=0.1,stir=1.6,ball=0.48",
                 "ice",
                 {{-24, 14, 4.4, {0, -0.15, 0}}}},
                {"dune",
                 "Rough grains heap up in a corner",
                 "tilt=42,friction=0.9,gravity=5,ball=0.22,speed_colour=0.4",
                 "gold",
                 {{-8, 12, 4.6, {0, -0.1, 0}}}},
                {"wake",
                 "A fast ball, from above",
                 "gravity=4,stir=2.4,ball=0.26,friction=0.05,drag=0.5",
                 "aurora",
                 {{45, 66, 4.2, {0, -0.35, 0}}}}}};

}  // namespace embers
