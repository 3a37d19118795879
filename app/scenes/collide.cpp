// The host's side of kernels/collide.cl.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numbers>

#include "core/error.hpp"
#include "scenes/dynamics.hpp"

namespace embers {
namespace {

// The ranges of spring and damping are those in which a step is stable.
constexpr auto collide_parameters = std::to_array<Parameter>({
    {"gravity", "Downward acceleration, m/s²", 3, 0, 20},
    {"tilt", "How far gravity leans, in degrees", 0, -180, 180},
    {"spring", "Share of an overlap that a contact pushes back in one step", 0.25, 0.02, 0.3},
    {"damping", "Share of the closing speed that a contact takes in one step", 0.06, 0, 0.1},
    {"friction", "Coefficient of friction, also at the walls", 0.2, 0, 1},
    {"drag", "Rate at which velocity is lost, 1/s", 0.2, 0, 3},
    {"substeps", "Steps in a frame of 1/60 s; more make the spheres harder", 8, 1, 32, true},
    {"radius", "Of a sphere, m; 0 fits it to the count. A change restarts the scene", 0, 0, 0.1,
     false, Parameter::Cost::restart},
    {"ball", "Radius of the ball, which the right button drags, m", 0.3, 0, 0.6},
    {"stir", "How fast the ball circles by itself", 1, 0, 3},
    {"speed_colour", "How much speed heats a sphere's colour", 1, 0, 1},
});

enum CollideBuffer { counts_buffer, starts_buffer, places_buffer, sorted_buffer, taken_buffer };

constexpr double smallest_radius = 0.001;

double radius_for(double asked, uint64_t count) {
  constexpr double filled_m3 = 0.22 * 8;
  if (asked > 0) return asked;
  return std::min(std::cbrt(filled_m3 * 3 / (4 * std::numbers::pi * static_cast<double>(count))),
                  0.1);
}

// Spheres along an edge of the starting lattice.
cl_uint lattice_for(double radius) { return static_cast<cl_uint>(1 / radius + 1e-6); }

// About four cells a sphere. Smaller spheres share larger cells, so memory follows the count.
uint64_t most_side(uint64_t count) {
  return static_cast<uint64_t>(std::cbrt(4 * static_cast<double>(count))) + 1;
}

uint64_t grid_words(uint64_t side) { return side * side * (side / 4 * 4 + 4); }

// WORLD_ARGUMENTS.
struct SphereWorld {
  explicit SphereWorld(const Simulation& run)
      : count(run.state->chunks.front().count),
        radius(static_cast<float>(radius_for(run.parameter("radius"), count))),
        lattice(lattice_for(radius_for(run.parameter("radius"), count))),
        // A hair over a diameter, so that rounding cannot put two that touch two cells apart.
        side(static_cast<cl_uint>(
            std::min(static_cast<uint64_t>(0.999 / radius), most_side(count)))),
        substeps(static_cast<cl_uint>(run.parameter("substeps"))),
        seconds(static_cast<float>(step_seconds / substeps)) {}

  cl_uint count;
  float radius;
  cl_uint lattice;
  cl_uint side;
  cl_uint substeps;
  float seconds;
};

struct Ball {
  glm::vec3 centre{0.6F, -0.33F, 0};
  double turns = 0;  // along its own path
};

Ball ball_of(const Simulation& run) {
  const auto* ball = std::any_cast<Ball>(&run.state->memo);
  return ball != nullptr ? *ball : Ball{};
}

// Towards the pointer's ray while the button is held, else along a figure of eight, and never so
// fast that the spheres cannot get out of its way.
Ball moved_ball(const Simulation& run, const SphereWorld& world, const StepInput& input) {
  Ball ball = ball_of(run);
  glm::vec3 target = ball.centre;
  if (input.pull != 0) {
    const glm::vec3 origin = glm::make_vec3(input.ray_origin.data());
    const glm::vec3 direction = glm::make_vec3(input.ray_direction.data());
    target = origin + direction * glm::dot(ball.centre - origin, direction);
  } else if (run.parameter("stir") > 0) {
    ball.turns += run.parameter("stir") * step_seconds / 4.5;
    const double angle = 2 * std::numbers::pi * ball.turns;
    target = {0.6 * std::cos(angle), -0.33, 0.5 * std::sin(2 * angle)};
  }
  const float wall = 1 - static_cast<float>(run.parameter("ball"));
  const glm::vec3 way = glm::clamp(target, -wall, wall) - ball.centre;
  const float reach = std::min(0.6F * world.radius * static_cast<float>(world.substeps), 0.08F);
  ball.centre += way * std::min(1.0F, reach / (glm::length(way) + 1e-9F));
  return ball;
}

// CHUNK_ARGUMENTS and WORLD_ARGUMENTS, then `rest`; one work-item a sphere.
template <class... Rest>
Launch over_spheres(const Simulation& run, const SphereWorld& world, Timing row,
                    const Rest&... rest) {
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  return run.launch(row, world.count, chunk.stored, chunk.faults, chunk.capacity, world.count,
                    world.side, world.radius, world.seconds, rest...);
}

Launch enqueue_contacts(const Simulation& run, const SphereWorld& world) {
  return over_spheres(run, world, Timing::collide, run.parameter_lanes(), run.well_lanes(),
                      run.state->scratch[starts_buffer], run.state->scratch[sorted_buffer]);
}

class Collide final : public Dynamics {
  void plan(ProgramSpec& spec, const Settings& settings, const DeviceFacts& /*device*/,
            uint64_t particles) const override {
    require_full_state(spec, settings);
    if (settings.renderer == Renderer::points)
      throw InputError("collide draws spheres, not points. Choose the renderer splat or auto.");
    if (settings.items_per_work_item.value_or(1) != 1)
      throw InputError("collide has one sphere to a work-item. Choose 1 or auto.");
    spec.output = OutputStage::spheres;
    spec.items_per_work_item = 1;
    spec.tile_side = 0;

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

  std::vector<std::string> files(const ProgramSpec& /*spec*/) const override {
    return {"kernels/chunk.cl", "kernels/sphere_state.cl", "kernels/collide.cl", "kernels/view.cl",
            "kernels/output_spheres.cl"};
  }

  Defines defines(const ProgramSpec& spec) const override { return removal_defines(spec); }

  std::span<const Function> functions() const override {
    static constexpr auto list = std::to_array<Function>(
        {{"bin", "__kernel void bin(...)"},
         {"scan", "__kernel void scan(...)"},
         {"reorder", "__kernel void reorder(...)"},
         {"collide", "__kernel void collide(...)"},
         {"integrate", "__kernel void integrate(...)"},
         {"heat", "float heat(Particle p, float layer, Parameters scene)"}});
    return list;
  }

  std::span<const KernelRow> rows() const override {
    static constexpr auto list = std::to_array<KernelRow>({{Timing::collide, "collide"},
                                                           {Timing::bin, "bin"},
                                                           {Timing::scan, "scan"},
                                                           {Timing::reorder, "reorder"},
                                                           {Timing::integrate, "integrate"},
                                                           {Timing::plot, "plot"}});
    return list;
  }

  Footprint footprint(StateLayout /*layout*/) const override { return {32, 76}; }

  std::vector<size_t> scratch_bytes(const DeviceFacts& /*device*/,
                                    uint64_t particles) const override {
    const size_t grid = grid_words(most_side(particles)) * sizeof(cl_uint);
    return {grid, grid, particles * sizeof(cl_uint2), 2 * particles * sizeof(cl_float4),
            sizeof(cl_uint)};
  }

  // The state is one allocation, and one launch stays short.
  uint64_t most_particles(const DeviceFacts& device) const override {
    return std::min(std::bit_floor(device.max_allocation_bytes / 33),
                    device.type == DeviceType::cpu || device.integrated ? 4 * mebi : 64 * mebi);
  }

  bool populate(const Simulation& run) const override {
    const ParticleState::Chunk& chunk = run.state->chunks.front();
    const SphereWorld world(run);
    run.state->step_number = 0;
    run.state->memo.reset();
    run.launch_once("place", chunk.capacity, chunk.stored, chunk.faults, chunk.capacity,
                    world.count, world.lattice, world.radius, cl_uint{run.seed});
    return true;
  }

  Launches enqueue_motion(const Simulation& run, const StepInput& input) const override {
    const SphereWorld world(run);
    const std::vector<cl::Buffer>& scratch = run.state->scratch;
    const glm::vec3 from = ball_of(run).centre;
    const Ball to = moved_ball(run, world, input);
    run.state->memo = to;
    const glm::vec3 velocity = (to.centre - from) / static_cast<float>(step_seconds);
    const auto ball_radius = static_cast<float>(run.parameter("ball"));

    Launches launches;
    for (cl_uint step = 0; step < world.substeps; ++step) {
      const glm::vec3 centre = from + velocity * (world.seconds * static_cast<float>(step));
      launches.insert(
          launches.end(),
          {over_spheres(run, world, Timing::bin, scratch[counts_buffer], scratch[places_buffer],
                        scratch[taken_buffer]),
           run.launch(Timing::scan, world.side * world.side, world.count, world.side, world.radius,
                      world.seconds, scratch[counts_buffer], scratch[starts_buffer],
                      scratch[taken_buffer]),
           over_spheres(run, world, Timing::reorder, scratch[places_buffer], scratch[starts_buffer],
                        scratch[sorted_buffer]),
           enqueue_contacts(run, world),
           over_spheres(run, world, Timing::integrate, run.parameter_lanes(), run.well_lanes(),
                        cl_float4{{centre.x, centre.y, centre.z, ball_radius}},
                        cl_float4{{velocity.x, velocity.y, velocity.z, 0}},
                        scratch[sorted_buffer])});
    }
    return launches;
  }

  Launches enqueue_output(Simulation& run, const StepInput& input,
                          std::span<const cl::Buffer> outputs) const override {
    const ParticleState::Chunk& chunk = run.state->chunks.front();
    const SphereWorld world(run);
    const auto plot = [&](uint64_t work_items, cl_uint split) {
      return run.launch(Timing::plot, work_items, chunk.stored, chunk.faults, chunk.capacity,
                        world.count, world.lattice, world.radius, run.parameter_lanes(),
                        run.well_lanes(), input.view(), input.focal_pixels,
                        static_cast<cl_uint>(run.picture.width),
                        static_cast<cl_uint>(run.picture.height), outputs[0], split);
    };
    if (run.program->spec.on_cpu) {
      const size_t bands = band_count(run.context.device.facts);
      return {plot(bands, static_cast<cl_uint>(bands))};
    }
    // About a work-item for each column of a sphere in the middle of the box.
    const float across =
        2 * world.radius * input.focal_pixels / std::max(input.projection[2][3], 1.0F);
    const cl_uint lanes = std::bit_floor(static_cast<cl_uint>(std::clamp(across, 1.0F, 32.0F)));
    const auto words = static_cast<cl_uint>(run.picture.pixels() + 1);
    return {run.launch(Timing::clear, words, outputs[0], words),
            plot(uint64_t{world.count} * lanes, lanes)};
  }

  Launches enqueue_main(Simulation& run, const StepInput& /*input*/,
                        std::span<const cl::Buffer> /*outputs*/) const override {
    return {enqueue_contacts(run, SphereWorld(run))};
  }

  // What collide and plot do depends on the contacts and the view, so their flops are not counted.
  std::vector<KernelWork> work(const Simulation& run, bool moving) const override {
    const SphereWorld world(run);
    const auto moves = [&](uint64_t bytes, std::optional<uint64_t> flops = 0) {
      return Work{bytes * world.substeps, flops, bytes};
    };
    const uint64_t count = world.count;
    std::vector<KernelWork> kernels;
    if (moving) {
      kernels = {{moves(48 * count, std::nullopt), Timing::collide},
                 {moves(24 * count), Timing::bin},
                 {moves(2 * sizeof(cl_uint) * grid_words(world.side)), Timing::scan},
                 {moves(76 * count), Timing::reorder},
                 {moves(64 * count, std::nullopt), Timing::integrate}};
    }
    kernels.push_back({{}, Timing::plot});
    const uint64_t picture = run.picture.pixels() * sizeof(cl_uint);
    if (!run.program->spec.on_cpu) kernels.push_back({{picture, 0, picture}, Timing::clear});
    return kernels;
  }

  Pace pace(const Simulation& run) const override {
    const SphereWorld world(run);
    return {step_seconds / world.substeps, world.substeps};
  }

  std::vector<Reading> readings(const Simulation& run) const override {
    constexpr cl_uint shares = 4096;
    const ParticleState::Chunk& chunk = run.state->chunks.front();
    const cl::Buffer sums(run.context.handle, CL_MEM_WRITE_ONLY, shares * sizeof(cl_float2));
    run.launch_once("tally", shares, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
                    shares, sums);
    double contacts = 0;
    double speed = 0;
    for (const cl_float2& sum : run.context.read<cl_float2>(sums, shares)) {
      contacts += static_cast<double>(sum.s[0]) / chunk.count;
      speed += static_cast<double>(sum.s[1]) / chunk.count;
    }
    const SphereWorld world(run);
    return {
        {"contacts_per_sphere", contacts,
         fmt::format("{:.2f} contacts per sphere · {} steps a frame", contacts, world.substeps)},
        {"mean_speed", speed},
        {"radius", world.radius}};
  }

  std::array<float, 4> ball(const Simulation& run) const override {
    const glm::vec3 centre = ball_of(run).centre;
    return {centre.x, centre.y, centre.z, static_cast<float>(run.parameter("ball"))};
  }
};

const Collide collide_dynamics{};

constexpr auto collide_files = name_list("kernels/vector.cl");

// The first fills the box, under the gravity per step of NVIDIA's particles sample.
constexpr auto collide_gpu_bench =
    std::to_array<BenchCase>({{.particles = 256 * kibi,
                               .set = "radius=0.015625,gravity=17.28,drag=0,stir=0",
                               .bare_steps = 1000},
                              {.particles = 2 * mebi, .set = "stir=0", .settle_frames = 600}});
constexpr auto collide_cpu_bench =
    std::to_array<BenchCase>({{.particles = 4 * kibi, .bare_steps = 1000}});

}  // namespace

const Scene collide_scene{
    .name = "collide",
    .about = "Spheres in a grid: five kernels, bound by neighbour searches and launches",
    .noun = "spheres",
    .kernel_file = "kernels/collide.cl",
    .helper_files = collide_files,
    .dynamics = &collide_dynamics,
    .parameters = collide_parameters,
    .gpu_particles = 256 * kibi,
    .integrated_particles = 32 * kibi,
    .cpu_particles = 4 * kibi,
    .gpu_bench = collide_gpu_bench,
    .cpu_bench = collide_cpu_bench,
    .camera = {28, 27, 4.6, {0, -0.25, 0}},
    .style = {.spheres = true}};

}  // namespace embers
