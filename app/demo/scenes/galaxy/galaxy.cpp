#include "demo/scenes/galaxy/galaxy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "demo/scenes/galaxy/tree.hpp"
#include "demo/scenes/output_stage.hpp"

namespace embers {
namespace {

enum class GravityVariant { naive, tiled, fast, tree };
constexpr auto variant_names = name_list("naive", "tiled", "fast", "tree");

// There most of each force comes from one body, which a cell gets right from much nearer.
bool has_heavy_centres(std::span<const double> values) {
  const auto model = static_cast<GalaxyModel>(values.front());
  return model == GalaxyModel::disc || model == GalaxyModel::collision;
}

// These keep each model's force error under 0.5%. With few bodies, a cell is lumpier.
double fitted_angle(std::span<const double> values, uint64_t bodies) {
  const bool is_bar = static_cast<GalaxyModel>(values.front()) == GalaxyModel::bar;
  const double angle = has_heavy_centres(values) ? 0.65 : (is_bar ? 0.42 : 0.48);
  return bodies < 16 * kibi ? 0.75 * angle : angle;
}

constexpr auto galaxy_parameters = std::to_array<Parameter>({
    choice_parameter("model", "The starting state; a change restarts the scene", galaxy_model_names,
                     1, Parameter::Cost::restart),
    choice_parameter("variant",
                     "All pairs from global memory, from tiles in local memory, or with each force "
                     "used twice; or a tree, in which far bodies pull as one",
                     variant_names, 2, Parameter::Cost::rebuild),
    {"gravity", "The gravitational constant; the total mass is 1", 1, 0.1, 4},
    {"softening", "The length within which gravity fades", 0.05, 0.001, 0.5},
    {"pace", "Units of time in 60 steps", 0.6, 0.05, 2},
    {"speed_colour", "0 colours by the starting radius, 1 by speed", 0.2, 0, 1},
    {"force", "Strength of the mouse force", 1, 0, 5},
    hold_force_parameter,
    {.name = "opening_angle",
     .help = "The tree opens a cell whose radius is over this share of its distance",
     .initial = 0.48,
     .min = 0.1,
     .max = 1,
     .fitted = fitted_angle},
});

constexpr uint64_t tile_bodies = 256;
constexpr uint32_t most_bodies_each = 16;       // the widest vector
constexpr uint64_t flops_per_interaction = 18;  // the root counts as one
constexpr uint64_t flops_per_pair = 26;

// Enough that the last work-groups leave few compute units idle.
uint64_t source_parts(const DeviceFacts& device, uint64_t count) {
  const uint64_t wanted = std::bit_ceil(divide_up(device.standard_units() * 8 * kibi, count));
  return std::min({wanted, uint64_t{32}, divide_up(count, tile_bodies)});
}

// Some tens of milliseconds on a GPU, so that the desktop gets its turn between launches. It is not
// measured, as other kernels' pieces are: the split sets the order of each body's sum.
uint64_t launch_interactions(const Simulation& run, size_t local_size) {
  constexpr uint64_t warp = 32;
  const DeviceFacts& device = run.context.device.facts;
  const uint64_t usual = uint64_t{device.standard_units()} << (device.integrated ? 26 : 29);
  const uint64_t busy_lanes =
      local_size == driver_local_size ? warp : std::min<uint64_t>(local_size, warp);
  return usual / warp * busy_lanes / (run.spec.build == Build::debug ? 16 : 1);
}

bool is_fast(const Simulation& run) {
  return run.parameter("variant") == static_cast<double>(GravityVariant::fast);
}

bool is_tree(const Simulation& run) {
  return run.parameter("variant") == static_cast<double>(GravityVariant::tree);
}

cl_uint parts_of(const Simulation& run, bool fast) {
  return fast ? static_cast<cl_uint>(source_parts(run.context.device.facts, run.count)) : 1;
}

// Calls `launch` with the work-items and GRAVITY_ARGUMENTS of each launch of a pass over all pairs.
template <class LaunchOne>
void over_all_pairs(const Simulation& run, bool fast, size_t local_size, LaunchOne launch) {
  const DeviceFacts& device = run.context.device.facts;
  const uint64_t count = run.count;
  const cl_uint parts = parts_of(run, fast);
  // Each part needs whole groups, and a driver that chooses may choose any size.
  const uint64_t items = divide_up(count, run.spec.items_per_work_item);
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
  return std::min<uint64_t>(divide_up(device.standard_units() * 32 * kibi, count), 65);
}

// How gravity_paired or gravity_by_tiles is launched.
struct Pairing {
  uint64_t blocks;
  uint64_t offsets;
  uint64_t offsets_at_once;
};

// A GPU's blocks are work-groups, so it needs their size.
bool pairs_by_groups(const Simulation& run, size_t local_size) {
  return local_size <= run.context.size_limit(run.launcher->kernel("gravity_paired")) &&
         2 * local_size * sizeof(cl_float4) <= run.context.device.facts.local_memory_bytes;
}

// It takes enough pairs of blocks to fill the device.
std::optional<Pairing> pairing_of(const Simulation& run) {
  const DeviceFacts& device = run.context.device.facts;
  const size_t local_size = run.size_of("gravity");
  const bool by_tiles = run.spec.on_cpu;
  if (!is_fast(run) || local_size == driver_local_size) return std::nullopt;
  // PoCL puts the private tiles of a whole work-group on one stack.
  const bool fits = by_tiles ? run.spec.items_per_work_item == most_bodies_each && local_size <= 32
                             : pairs_by_groups(run, local_size);
  if (!fits) return std::nullopt;
  const uint64_t blocks =
      divide_up(run.count, by_tiles ? tile_bodies : local_size * run.spec.items_per_work_item);
  const uint64_t offsets = blocks / 2 + 1;
  if (blocks * offsets < 4 * device.standard_units()) return std::nullopt;
  const uint64_t launches = divide_up(offsets, most_offsets_at_once(device, run.count));
  return Pairing{blocks, offsets, divide_up(offsets, launches)};
}

cl_uint planes_of_pulls(const Simulation& run) {
  const auto pairing = pairing_of(run);
  return pairing ? static_cast<cl_uint>(2 * pairing->offsets_at_once) : parts_of(run, is_fast(run));
}

void launch_gravity(Simulation& run) {
  if (is_tree(run)) return pull_by_tree(run);
  const size_t local_size = run.size_of("gravity");
  const auto pairing = pairing_of(run);
  const char* paired = run.spec.on_cpu ? "gravity_by_tiles" : "gravity_paired";
  auto launch = [&, first = true](uint64_t work_items, const auto&... arguments) mutable {
    if (!std::exchange(first, false))
      run.context.queue.flush();  // else a driver may send them all as one
    run.launch_as("gravity", pairing ? paired : "gravity", work_items, arguments...);
  };
  if (!pairing) return over_all_pairs(run, is_fast(run), local_size, launch);
  const cl::LocalSpaceArg row = cl::Local(local_size * sizeof(cl_float4));
  for (uint64_t first = 0; first < pairing->offsets; first += pairing->offsets_at_once) {
    const uint64_t offsets = std::min(pairing->offsets_at_once, pairing->offsets - first);
    const auto meet = [&](uint64_t work_items_each, const auto&... rest) {
      launch(pairing->blocks * offsets * work_items_each, run.state->scratch[bodies_buffer],
             static_cast<cl_uint>(run.count), static_cast<cl_uint>(first), softening_squared(run),
             run.state->scratch[pulls_buffer], rest...);
    };
    if (run.spec.on_cpu) {
      meet(1, static_cast<cl_uint>(offsets));
    } else {
      meet(local_size, row, row);
    }
  }
}

void launch_drift(Simulation& run, double seconds) {
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  run.launch("drift", chunk.count, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
             static_cast<float>(seconds), run.state->scratch[bodies_buffer]);
}

bool wants_tree(const Scene& scene, const Settings& settings) {
  return scene.parameter_values(settings)[scene.parameter_index("variant")] ==
         static_cast<double>(GravityVariant::tree);
}

void plan_galaxy(ProgramSpec& spec, const Settings& settings, uint64_t /*particles*/) {
  const auto variant = static_cast<GravityVariant>(spec.fixed.at("variant"));
  const bool tree = variant == GravityVariant::tree;
  if (tree && spec.users_file && !spec.users_file->mentions(tree_gravity)) {
    throw InputError(
        "{} has no {}, so it cannot run the variant tree. Choose another, or print a new file with "
        "'embers --print-kernel --scene galaxy'.",
        spec.users_file->name(), tree_gravity);
  }
  const uint32_t items =
      settings.items_per_work_item.value_or(spec.on_cpu ? most_bodies_each : (tree ? 4 : 8));
  spec.items_per_work_item = tree || variant == GravityVariant::fast
                                 ? std::bit_floor(std::min(items, most_bodies_each))
                                 : 1;
  spec.tile_side = 0;
}

// Files from an earlier --print-kernel test EMPTY.
Defines galaxy_defines(const ProgramSpec& spec) {
  Defines defines = spec.fixed.at("variant") == static_cast<double>(GravityVariant::tree)
                        ? tree_defines(spec.on_cpu)
                        : Defines();
  defines.insert(
      defines.end(),
      {{"ON_CPU", spec.on_cpu ? "1" : "0"}, {"TILE", std::to_string(tile_bodies)}, {"EMPTY", "0"}});
  return defines;
}

// The tree's way depends on its arithmetic and its loads, so neither can be taken out.
bool sums_all_pairs(const ProgramSpec& spec) {
  return spec.fixed.at("variant") != static_cast<double>(GravityVariant::tree);
}

uint64_t most_bodies(const Scene& scene, const Settings& settings, const DeviceFacts& device) {
  if (wants_tree(scene, settings)) return most_tree_bodies(device);
  const uint64_t each = uint64_t{1} << (device.shares_host_memory() ? 33 : 35);
  return std::bit_floor(
      static_cast<uint64_t>(std::sqrt(static_cast<double>(device.standard_units() * each))));
}

uint64_t usual_bodies(const Scene& scene, const Settings& settings, uint64_t by_all_pairs) {
  if (!wants_tree(scene, settings)) return by_all_pairs;
  return std::bit_ceil(has_heavy_centres(scene.parameter_values(settings)) ? 6 * by_all_pairs
                                                                           : by_all_pairs + 1);
}

}  // namespace

std::vector<size_t> Galaxy::scratch_bytes() const {
  if (is_tree(*this)) return tree_scratch_bytes(*this);
  const DeviceFacts& device = context.device.facts;
  return {round_up(count, tile_bodies) * sizeof(cl_float4),
          std::max(source_parts(device, count), 2 * most_offsets_at_once(device, count)) * count *
              sizeof(cl_float4)};
}

std::string_view Galaxy::function_of(size_t row) const {
  return row == 0 && is_tree(*this) ? tree_gravity : Simulation::function_of(row);
}

Pace Galaxy::pace() const {
  return {.dt = parameter("pace") * frame_seconds,
          .interactions = is_tree(*this) ? 0 : count * count};
}

bool Galaxy::populate() {
  place(make_galaxy({static_cast<GalaxyModel>(parameter("model")), count, seed,
                     parameter("gravity"), parameter("softening")}));
  return true;
}

void Galaxy::place(std::span<const Star> stars) {
  std::vector<Particle> motions(stars.size());
  std::vector<float> weights(stars.size());
  std::ranges::transform(stars, motions.begin(), &Star::motion);
  std::ranges::transform(stars, weights.begin(), &Star::mass);
  write(0, motions);
  const ParticleState::Chunk& chunk = state->chunks.front();
  context.queue.enqueueWriteBuffer(chunk.stored, CL_TRUE, 6 * sizeof(float) * chunk.capacity,
                                   sizeof(float) * weights.size(), weights.data());
  start_ = measure_energy();
}

std::vector<float> Galaxy::masses() const {
  const ParticleState::Chunk& chunk = state->chunks.front();
  return context.read<float>(chunk.stored, count, 6 * size_t{chunk.capacity});
}

void Galaxy::advance(const FrameInput& input) {
  const ParticleState::Chunk& chunk = state->chunks.front();
  const double seconds = pace().dt;
  launch_drift(*this, seconds / 2);
  launch_gravity(*this);
  launch("integrate", chunk.count, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
         static_cast<float>(seconds), parameter_lanes(), well_lanes(), own_lanes(), input.ray(),
         state->scratch[bodies_buffer], state->scratch[pulls_buffer], planes_of_pulls(*this));
  if (input.pull != 0) start_.reset();
}

void Galaxy::draw(const FrameInput& input, Outputs outputs) {
  launch_stage(*this, "plot", false, input, outputs);
}

// Gravity's bytes are what must come from memory: each body in, and its pulls out.
std::vector<KernelWork> Galaxy::work(bool moving) const {
  std::vector<KernelWork> list = stage_work(*this, "plot");
  if (!moving) return list;
  const uint64_t parts = planes_of_pulls(*this);
  const auto moves = [&](uint64_t bytes, uint64_t flops) {
    return Work{count * bytes, count * flops, count * bytes};
  };
  const uint64_t flops_each = pairing_of(*this) ? flops_per_pair / 2 : flops_per_interaction;
  std::vector<KernelWork> step{{moves(16 + 16 * parts, count * flops_each), "gravity"},
                               {moves(44, 6), "drift"}};
  if (is_tree(*this)) {
    step.front() = {{}, "gravity"};  // it depends on where the bodies are
    std::ranges::copy(tree_work(*this), std::back_inserter(step));
  }
  step.push_back({moves(52 + 16 * parts, 15 + 4 * parts), "integrate"});
  list.insert(list.begin(), step.begin(), step.end());
  return list;
}

Galaxy::EnergyMark Galaxy::measure_energy() {
  const ParticleState::Chunk& chunk = state->chunks.front();
  launch_drift(*this, 0);
  std::optional<double> force_error;
  if (is_tree(*this)) {
    force_error = survey_by_tree(*this);
  } else {
    over_all_pairs(*this, true, 128, [&](const auto&... arguments) {
      launch_untimed("potential", arguments...);
      context.queue.flush();
    });
  }
  take_launches();  // they are part of no frame
  const cl::Buffer each(context.handle, CL_MEM_WRITE_ONLY, chunk.count * sizeof(float));
  launch_untimed("energy", chunk.count, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
                 static_cast<float>(parameter("gravity")), state->scratch[pulls_buffer],
                 parts_of(*this, !is_tree(*this)), each);
  const std::vector<float> energies = context.read<float>(each, chunk.count);
  return {
      std::accumulate(energies.begin(), energies.end(), 0.0),
      step_number,
      {parameter("gravity"), parameter("softening"), force_error ? parameter("opening_angle") : 0},
      force_error};
}

std::vector<Reading> Galaxy::readings() {
  const EnergyMark now = measure_energy();
  if (!start_ || start_->constants != now.constants) start_ = now;
  const double drift =
      start_->energy == 0 ? 0 : (now.energy - start_->energy) / std::abs(start_->energy);
  const uint64_t steps = now.step - start_->step;
  std::vector<Reading> all{
      {"energy", now.energy},
      {"energy_drift", drift, fmt::format("Energy drift {:+.4f}% in {} steps", 100 * drift, steps)},
      {"energy_drift_steps", static_cast<double>(steps)}};
  if (now.force_error) {
    all.insert(all.begin(), {"force_error", *now.force_error,
                             fmt::format("Force error under {:.2f}% for 99% of a sample",
                                         std::ceil(1e4 * *now.force_error) / 100)});
  }
  return all;
}

extern const Scene galaxy_scene = with_output_stage(
    {.name = "galaxy",
     .about = "Gravity between stars, by all pairs or by a tree",
     .noun = "bodies",
     .make = make_simulation<Galaxy>,
     .code =
         {.file = "kernels/galaxy/galaxy.cl",
          .sequel = "kernels/galaxy/tree.cl",
          .before = {"kernels/vector.cl", "kernels/chunk.cl", "kernels/state.cl",
                     "kernels/view.cl"},
          .after = {"kernels/schedule.cl"},
          // Else NVIDIA's root has three more instructions, for inputs that softening rules out.
          .options = "-cl-denorms-are-zero",
          .defines = galaxy_defines,
          .signatures = {"__kernel void gravity(GRAVITY_ARGUMENTS)",
                         "__kernel void gravity_by_tiles(...)",
                         "__kernel void potential(GRAVITY_ARGUMENTS)", "__kernel void drift(...)",
                         "__kernel void integrate(...)", "__kernel void energy(...)",
                         "float heat(Particle p, float rank, Parameters scene)"}},
     .kernels = {{.name = "gravity",
                  .help = "Adds up the pull on each body: of every other, or of the tree's cells.",
                  .cpu_local_size = 16,
                  .splits = false},
                 {"drift", "Moves each body half a step, to where gravity is taken."},
                 {"keys", "Gives each body its place on a Z curve.", "make_keys"},
                 {.name = "tally",
                  .help = "Counts the keys that have each digit.",
                  .shape = KernelInfo::Shape::banded_on_cpu},
                 {.name = "scan",
                  .help = "Turns the tallies into the start of each digit.",
                  .function = "scan_tallies",
                  .shape = KernelInfo::Shape::banded_on_cpu},
                 {.name = "scatter",
                  .help = "Moves the keys into the order of one digit.",
                  .shape = KernelInfo::Shape::banded_on_cpu},
                 {"reorder", "Copies the bodies into the order of their keys.", "reorder_bodies"},
                 {"blocks", "Adds up the mass of blocks of the sorted bodies.", "sum_blocks"},
                 {"cells", "Finds each cell of the tree, with its mass and its quadrupole.",
                  "make_cells"},
                 {"integrate", "Applies the forces and moves each body."},
                 plot_kernel},
     .experiments = {{"gravity", Experiment::Part::arithmetic, "WITHOUT_ARITHMETIC",
                      sums_all_pairs},
                     {"gravity", Experiment::Part::memory, "WITHOUT_MEMORY", sums_all_pairs}},
     .remedies = {{"the fast variant", "set", "variant=fast"}},
     .parameters = galaxy_parameters,
     .stored_bytes = 7 * sizeof(float),
     .scratch_bytes = tree_bytes_each,
     .plan = plan_galaxy,
     .gpu_particles = 128 * kibi,
     .integrated_particles = 16 * kibi,
     .cpu_particles = 5 * kibi,
     .revised_particles = usual_bodies,
     .most_particles = most_bodies,
     .way_past_most = "variant=tree",
     .live_set = "variant=tree",
     .gpu_bench = {{64 * kibi},
                   {256 * kibi},
                   {2 * mebi, "variant=tree"},
                   {4 * mebi, "variant=tree,model=cube,pace=0.05"}},
     .cpu_bench = {{5 * kibi}, {32 * kibi, "variant=tree"}},
     .plain_set = "variant=naive",
     .camera = {0, 48, 5.6, {0, 0, 0}},
     .style = {.palette = "starlight",
               .fades = false,
               .light_m2 = 1.6,
               .glow = 3,
               .has_floor = false,
               .spark_metres = 0.006,
               .streak_steps = 2},
     .presets = {
         {"collision", "Two discs pass, and draw out long tails"},
         {"spiral", "One disc grows its arms", "model=disc", "lagoon", {{0, 62, 5, {0, 0, 0}}}},
         {"cluster",
          "A ball of old stars",
          "model=plummer,speed_colour=0.7,pace=1",
          "gold",
          {{0, 10, 4, {0, 0, 0}}}},
         {"whirl",
          "The disc from its rim, coloured by speed",
          "model=disc,speed_colour=1,pace=1.2",
          "orchid",
          {{0, 16, 3.2, {0, 0, 0}}}},
         {"bar",
          "A heavy disc folds into a bar, with two arms",
          "model=bar",
          "ice",
          {{0, 70, 5, {0, 0, 0}}}}}});

}  // namespace embers
