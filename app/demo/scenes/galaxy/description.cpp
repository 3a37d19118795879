#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"
#include "demo/scenes/galaxy/all_pairs.hpp"
#include "demo/scenes/galaxy/galaxy.hpp"
#include "demo/scenes/galaxy/tree.hpp"
#include "demo/scenes/output_stage.hpp"

namespace embers {
namespace {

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

uint64_t usual_bodies(const Scene& scene, const Settings& settings, uint64_t usual) {
  if (!wants_tree(scene, settings)) return std::min(usual, scene.gpu_particles);
  return std::bit_ceil(has_heavy_centres(scene.parameter_values(settings)) ? 6 * usual : usual + 1);
}

}  // namespace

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
     .live_particles = 512 * kibi,
     .integrated_particles = 16 * kibi,
     .cpu_particles = 5 * kibi,
     .revised_particles = usual_bodies,
     .most_particles = most_bodies,
     .way_past_most = "variant=tree",
     .live_set = "variant=tree",
     .gpu_bench = {{64 * kibi},
                   {256 * kibi},
                   {4 * mebi, "variant=tree"},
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
               .streak_steps = 2,
               .is_continuous = false,
               .shines = true,
               .dusty_share = 0.15F},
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
          {{0, 70, 5, {0, 0, 0}}}},
         {"lanes",
          "The collision, darkened by lanes of dust",
          "pace=0.5",
          "starlight",
          {{0, 48, 5, {0, 0, 0}}},
          {.shadow = 2.5}}}});

}  // namespace embers
