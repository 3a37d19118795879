// The host's side of kernels/galaxy.cl.
#include "scenes/galaxy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "scenes/dynamics.hpp"
#include "scenes/output_stage.hpp"

namespace embers {
namespace {

enum class GravityVariant { naive, tiled, fast };
constexpr auto variant_names = name_list("naive", "tiled", "fast");

constexpr auto galaxy_parameters = std::to_array<Parameter>({
    choice_parameter("model", "The starting state; a change restarts the scene", galaxy_model_names,
                     1, Parameter::Cost::restart),
    choice_parameter("variant",
                     "Sources from global memory; from tiles in local memory; or several bodies to "
                     "a work-item, and on a GPU each force used twice",
                     variant_names, 2, Parameter::Cost::rebuild),
    {"gravity", "The gravitational constant; the total mass is 1", 1, 0.1, 4},
    {"softening", "The length within which gravity fades", 0.05, 0.001, 0.5},
    {"pace", "Units of time in 60 steps", 0.6, 0.05, 2},
    {"speed_colour", "0 colours by the starting radius, 1 by speed", 0.2, 0, 1},
    {"force", "Strength of the mouse force", 1, 0, 5},
    hold_force_parameter,
});

constexpr uint64_t tile_bodies = 256;
constexpr uint32_t most_bodies_each = 16;       // the widest vector
constexpr uint64_t flops_per_interaction = 18;  // the root counts as one
constexpr uint64_t flops_per_pair = 26;

enum GalaxyBuffer { bodies_buffer, pulls_buffer };

// Drift is counted from here. A change of the constants or the mouse's pull sets a new one.
struct EnergyMark {
  double energy;
  uint64_t step;
  std::array<double, 2> constants;
};

// Enough that the last work-groups leave few compute units idle.
uint64_t source_parts(const DeviceFacts& device, uint64_t count) {
  const uint64_t wanted = std::bit_ceil(divide_up(device.compute_units * 8 * kibi, count));
  return std::min({wanted, uint64_t{32}, divide_up(count, tile_bodies)});
}

// Some tens of milliseconds on a GPU, so that the desktop gets its turn between launches. It is not
// measured, as other kernels' pieces are: the split sets the order of each body's sum.
uint64_t launch_interactions(const Simulation& run, size_t local_size) {
  constexpr uint64_t warp = 32;
  const DeviceFacts& device = run.context.device.facts;
  const uint64_t usual = uint64_t{device.compute_units} << (device.integrated ? 26 : 29);
  const uint64_t busy_lanes =
      local_size == driver_local_size ? warp : std::min<uint64_t>(local_size, warp);
  return usual / warp * busy_lanes / (run.program->spec.build == Build::debug ? 16 : 1);
}

bool is_fast(const Simulation& run) {
  return run.parameter("variant") == static_cast<double>(GravityVariant::fast);
}

float softening_squared(const Simulation& run) {
  return static_cast<float>(std::pow(run.parameter("softening"), 2));
}

cl_uint parts_of(const Simulation& run, bool fast) {
  return fast ? static_cast<cl_uint>(source_parts(run.context.device.facts, run.state->count)) : 1;
}

// Calls `launch` with the work-items and GRAVITY_ARGUMENTS of each launch of a pass over all pairs.
template <class LaunchOne>
void over_all_pairs(const Simulation& run, bool fast, size_t local_size, LaunchOne launch) {
  const DeviceFacts& device = run.context.device.facts;
  const uint64_t count = run.state->count;
  const cl_uint parts = parts_of(run, fast);
  // Each part needs whole groups, and a driver that chooses may choose any size.
  const uint64_t items = divide_up(count, run.program->spec.items_per_work_item);
  const uint64_t per_part = local_size == driver_local_size
                                ? items + (fast ? device.max_local_size : 0)
                                : round_up(items, local_size);
  const uint64_t sources = round_up(count, tile_bodies);
  const uint64_t each =
      round_up(divide_up(launch_interactions(run, local_size), count), parts * tile_bodies);
  for (uint64_t first = 0; first < sources; first += each) {
    launch(per_part * parts, run.state->scratch[bodies_buffer], static_cast<cl_uint>(count),
           static_cast<cl_uint>(first), static_cast<cl_uint>(std::min(first + each, sources)),
           parts, softening_squared(run), run.state->scratch[pulls_buffer]);
  }
}

// Each takes two planes of pulls.
uint64_t most_offsets_at_once(const DeviceFacts& device, uint64_t count) {
  return std::min<uint64_t>(divide_up(device.compute_units * 32 * kibi, count), 65);
}

// How gravity_paired is launched.
struct Pairing {
  uint64_t blocks;
  uint64_t offsets;
  uint64_t offsets_at_once;
};

// Its blocks are work-groups, so it needs their size, and enough of them to fill a GPU.
std::optional<Pairing> pairing_of(const Simulation& run) {
  const DeviceFacts& device = run.context.device.facts;
  if (!is_fast(run) || run.program->spec.on_cpu || run.local_size == driver_local_size ||
      run.local_size > run.context.size_limit(run.program->named("gravity_paired")) ||
      2 * run.local_size * sizeof(cl_float4) > device.local_memory_bytes)
    return std::nullopt;
  const uint64_t blocks =
      divide_up(run.state->count, run.local_size * run.program->spec.items_per_work_item);
  const uint64_t offsets = blocks / 2 + 1;
  if (blocks * offsets < 4 * device.compute_units) return std::nullopt;
  const uint64_t launches = divide_up(offsets, most_offsets_at_once(device, run.state->count));
  return Pairing{blocks, offsets, divide_up(offsets, launches)};
}

cl_uint planes_of_pulls(const Simulation& run) {
  const auto pairing = pairing_of(run);
  return pairing ? static_cast<cl_uint>(2 * pairing->offsets_at_once) : parts_of(run, is_fast(run));
}

Launches enqueue_gravity(const Simulation& run) {
  Launches launches;
  const auto pairing = pairing_of(run);
  cl::Kernel kernel =
      pairing ? run.program->named("gravity_paired") : run.program->kernel_for(Timing::gravity);
  const auto launch = [&](uint64_t work_items, const auto&... arguments) {
    set_arguments(kernel, arguments...);
    if (!launches.empty()) run.context.queue.flush();  // else a driver may send them all as one
    launches.push_back({run.context.launch(kernel, work_items, run.local_size), Timing::gravity});
  };
  if (!pairing) {
    over_all_pairs(run, is_fast(run), run.local_size, launch);
    return launches;
  }
  const cl::LocalSpaceArg row = cl::Local(run.local_size * sizeof(cl_float4));
  for (uint64_t first = 0; first < pairing->offsets; first += pairing->offsets_at_once) {
    const uint64_t groups =
        pairing->blocks * std::min(pairing->offsets_at_once, pairing->offsets - first);
    launch(groups * run.local_size, run.state->scratch[bodies_buffer],
           static_cast<cl_uint>(run.state->count), static_cast<cl_uint>(first),
           softening_squared(run), run.state->scratch[pulls_buffer], row, row);
  }
  return launches;
}

Launch enqueue_drift(const Simulation& run, double seconds) {
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  return run.launch(Timing::drift, chunk.count, chunk.stored, chunk.faults, chunk.capacity,
                    chunk.count, static_cast<float>(seconds), run.state->scratch[bodies_buffer]);
}

EnergyMark measure_energy(const Simulation& run) {
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  enqueue_drift(run, 0);
  over_all_pairs(run, true, 128, [&](const auto&... arguments) {
    run.launch_once("potential", arguments...);
    run.context.queue.flush();
  });
  const cl::Buffer each(run.context.handle, CL_MEM_WRITE_ONLY, chunk.count * sizeof(float));
  run.launch_once("energy", chunk.count, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
                  static_cast<float>(run.parameter("gravity")), run.state->scratch[pulls_buffer],
                  parts_of(run, true), each);
  const std::vector<float> energies = run.context.read<float>(each, chunk.count);
  return {std::accumulate(energies.begin(), energies.end(), 0.0),
          run.state->step_number,
          {run.parameter("gravity"), run.parameter("softening")}};
}

class Galaxy final : public Dynamics {
  void plan(ProgramSpec& spec, const Settings& settings, const DeviceFacts& /*device*/,
            uint64_t /*particles*/) const override {
    require_full_state(spec, settings);
    const uint32_t items = settings.items_per_work_item.value_or(8);
    const bool fast = spec.fixed.at("variant") == static_cast<double>(GravityVariant::fast);
    spec.items_per_work_item = fast ? std::bit_floor(std::min(items, most_bodies_each)) : 1;
    spec.tile_side = 0;
  }

  std::vector<std::string> files(const ProgramSpec& spec) const override {
    std::vector<std::string> list{"kernels/chunk.cl", "kernels/state.cl", "kernels/view.cl",
                                  "kernels/galaxy.cl", "kernels/schedule.cl"};
    std::ranges::move(stage_files(spec), std::back_inserter(list));
    return list;
  }

  Defines defines(const ProgramSpec& spec) const override {
    Defines list = removal_defines(spec);
    list.emplace_back("TILE", std::to_string(tile_bodies));
    return list;
  }

  // Else NVIDIA's root comes with three more instructions, for inputs that softening rules out.
  std::string_view build_options() const override { return "-cl-denorms-are-zero"; }

  std::span<const Function> functions() const override {
    static constexpr auto list =
        std::to_array<Function>({{"gravity", "__kernel void gravity(GRAVITY_ARGUMENTS)"},
                                 {"potential", "__kernel void potential(GRAVITY_ARGUMENTS)"},
                                 {"drift", "__kernel void drift(...)"},
                                 {"integrate", "__kernel void integrate(...)"},
                                 {"energy", "__kernel void energy(...)"},
                                 {"heat", "float heat(Particle p, float rank, Parameters scene)"}});
    return list;
  }

  std::span<const KernelRow> rows() const override {
    static constexpr auto list = std::to_array<KernelRow>({{Timing::gravity, "gravity"},
                                                           {Timing::drift, "drift"},
                                                           {Timing::integrate, "integrate"},
                                                           {Timing::plot, "redraw_particles"}});
    return list;
  }

  size_t usual_local_size(const ProgramSpec& spec) const override { return spec.on_cpu ? 32 : 128; }

  Footprint footprint(StateLayout /*layout*/) const override {
    return {7 * sizeof(float), 3 * sizeof(cl_float4)};
  }

  std::vector<size_t> scratch_bytes(const DeviceFacts& device, uint64_t particles) const override {
    return {round_up(particles, tile_bodies) * sizeof(cl_float4),
            std::max(source_parts(device, particles), 2 * most_offsets_at_once(device, particles)) *
                particles * sizeof(cl_float4)};
  }

  uint64_t most_particles(const DeviceFacts& device) const override {
    const uint64_t each = uint64_t{1}
                          << (device.type == DeviceType::cpu || device.integrated ? 33 : 35);
    return std::bit_floor(
        static_cast<uint64_t>(std::sqrt(static_cast<double>(device.compute_units * each))));
  }

  bool populate(const Simulation& run) const override {
    run.state->step_number = 0;
    place_stars(run,
                make_galaxy({static_cast<GalaxyModel>(run.parameter("model")), run.state->count,
                             run.seed, run.parameter("gravity"), run.parameter("softening")}));
    return true;
  }

  Launches enqueue_motion(const Simulation& run, const StepInput& input) const override {
    const ParticleState::Chunk& chunk = run.state->chunks.front();
    const double seconds = pace(run).dt;
    Launches launches{enqueue_drift(run, seconds / 2)};
    std::ranges::move(enqueue_gravity(run), std::back_inserter(launches));
    launches.push_back(run.launch(
        Timing::integrate, chunk.count, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
        static_cast<float>(seconds), run.parameter_lanes(), run.well_lanes(), input.ray(),
        run.state->scratch[bodies_buffer], run.state->scratch[pulls_buffer], planes_of_pulls(run)));
    if (input.pull != 0) run.state->memo.reset();
    return launches;
  }

  Launches enqueue_output(Simulation& run, const StepInput& input,
                          std::span<const cl::Buffer> outputs) const override {
    StepInput still = input;
    still.moving = false;
    return enqueue_stage(run, Timing::plot, still, outputs);
  }

  Launches enqueue_main(Simulation& run, const StepInput& /*input*/,
                        std::span<const cl::Buffer> /*outputs*/) const override {
    return enqueue_gravity(run);
  }

  // Gravity's bytes are what must come from memory: each body in, and its pulls out.
  std::vector<KernelWork> work(const Simulation& run, bool moving) const override {
    std::vector<KernelWork> kernels = stage_work(run, Timing::plot);
    if (!moving) return kernels;
    const uint64_t count = run.state->count;
    const uint64_t parts = planes_of_pulls(run);
    const auto moves = [&](uint64_t bytes, uint64_t flops) {
      return Work{count * bytes, count * flops, count * bytes};
    };
    kernels.insert(kernels.begin(),
                   {{moves(16 + 16 * parts,
                           count * (pairing_of(run) ? flops_per_pair / 2 : flops_per_interaction)),
                     Timing::gravity},
                    {moves(44, 6), Timing::drift},
                    {moves(52 + 16 * parts, 15 + 4 * parts), Timing::integrate}});
    return kernels;
  }

  Pace pace(const Simulation& run) const override {
    return {.dt = run.parameter("pace") * step_seconds,
            .interactions = run.state->count * run.state->count};
  }

  std::vector<Reading> readings(const Simulation& run) const override {
    const EnergyMark now = measure_energy(run);
    const auto* known = std::any_cast<EnergyMark>(&run.state->memo);
    const EnergyMark start = known != nullptr && known->constants == now.constants ? *known : now;
    run.state->memo = start;
    const double drift =
        start.energy == 0 ? 0 : (now.energy - start.energy) / std::abs(start.energy);
    return {{"energy", now.energy},
            {"energy_drift", drift,
             fmt::format("Energy drift {:+.4f}% in {} steps", 100 * drift, now.step - start.step)},
            {"energy_drift_steps", static_cast<double>(now.step - start.step)}};
  }

  std::vector<float> masses(const Simulation& run, uint64_t first, uint64_t count) const override {
    const ParticleState::Chunk& chunk = run.state->chunks.front();
    return run.context.read<float>(chunk.stored, count, 6 * size_t{chunk.capacity} + first);
  }
};

const Galaxy galaxy_dynamics{};

constexpr auto galaxy_files = name_list("kernels/vector.cl");
constexpr auto galaxy_gpu_bench = std::to_array<BenchCase>({{64 * kibi}, {256 * kibi}});
constexpr auto galaxy_cpu_bench = std::to_array<BenchCase>({{5 * kibi}});

}  // namespace

void place_stars(const Simulation& run, std::span<const Star> stars) {
  std::vector<Particle> motions(stars.size());
  std::vector<float> masses(stars.size());
  std::ranges::transform(stars, motions.begin(), &Star::motion);
  std::ranges::transform(stars, masses.begin(), &Star::mass);
  run.write(0, motions);
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  run.context.queue.enqueueWriteBuffer(chunk.stored, CL_TRUE, 6 * sizeof(float) * chunk.capacity,
                                       sizeof(float) * masses.size(), masses.data());
  run.state->memo = measure_energy(run);
}

const Scene galaxy_scene{
    .name = "galaxy",
    .about = "Gravity between all pairs, bound by arithmetic",
    .noun = "bodies",
    .kernel_file = "kernels/galaxy.cl",
    .helper_files = galaxy_files,
    .dynamics = &galaxy_dynamics,
    .parameters = galaxy_parameters,
    .gpu_particles = 128 * kibi,
    .integrated_particles = 16 * kibi,
    .cpu_particles = 5 * kibi,
    .gpu_bench = galaxy_gpu_bench,
    .cpu_bench = galaxy_cpu_bench,
    .plain_set = "variant=naive",
    .camera = {0, 48, 5.6, {0, 0, 0}},
    .style = {.palette = "galaxy", .light_m2 = 1.6, .glow = 3, .has_floor = false}};

}  // namespace embers
