#include "base/error.hpp"
#include "demo/scenes/fluid/fluid.hpp"

namespace embers {
namespace {

constexpr auto view_names = name_list("water", "speed", "pressure");
constexpr auto restarts = Parameter::Cost::restart;

constexpr auto fluid_parameters = std::to_array<Parameter>({
    choice_parameter("view", "Water, or its particles coloured by speed or pressure", view_names, 0,
                     Parameter::Cost::nothing),
    {"gravity", "Downward acceleration, m/s²", 9.81, 0, 20},
    {"tilt", "How far gravity leans, in degrees", 0, -180, 180},
    {"viscosity", "Kinematic, m²/s; honey has 0.007. A high one takes more steps", 0, 0, 0.1},
    {"column_width",
     "Of the water at the start, m; 0 is the tank's length. A change restarts the scene", 1.6, 0,
     50, false, restarts},
    {"column_height", "Of the water at the start, m. A change restarts the scene", 2.2, 0.02, 20,
     false, restarts},
    {"tank_length", "From left to right, m. A change restarts the scene", 5, 0.05, 50, false,
     restarts},
    {"tank_depth", "From front to back, m; 0 fits it to the rest. A change restarts the scene", 0,
     0, 50, false, restarts},
    {"obstacle", "Height of the block, m; 0 for none. It stops at two thirds of the tank's height",
     0.65, 0, 5},
    {"stroke", "Of the wave paddle, as a share of the tank's length", 0, 0, 0.2},
    {"period", "Of the wave paddle, s", 2, 0.2, 10},
    {"pour", "Radius of the spout, as a share of the tank's shortest side", 0, 0, 0.15},
    {"ball",
     "Radius of the ball that the right button drags, as a share of the tank's shortest side; 0 "
     "removes it",
     0.16, 0, 0.3},
    {"foam", "How white the churned water is", 1, 0, 2},
    {hold_force_parameter.name, "1 holds the ball at the centre of the view; -1 stirs there", 0, -1,
     1, true},
});

void plan_fluid(ProgramSpec& spec, const Settings& settings, uint64_t particles) {
  // So that a frame takes a few seconds at most.
  const uint64_t most_steps =
      std::min<uint64_t>((spec.on_cpu ? 16 * mebi : gibi) / particles, 1000);
  constexpr double most_slender = 200;
  if (settings.items_per_work_item.value_or(1) != 1)
    throw InputError("fluid has one particle to a work-item. Choose 1 or auto.");
  const Tank tank(*spec.scene, spec.scene->parameter_values(settings), particles);
  if (tank.column.x > tank.size.x) {
    throw InputError(
        "column_width {:g} is more than tank_length {:g}. Give less, or 0 to fill the tank's "
        "length.",
        tank.column.x, tank.size.x);
  }
  // Past this the grid's cells would each hold thousands of particles.
  const auto [shortest, longest] =
      std::minmax({tank.column.x, tank.column.y, tank.column.z, tank.size.x});
  if (longest > most_slender * shortest) {
    throw InputError(
        "the water and the tank measure from {:g} to {:g} m. Keep column_width, column_height, "
        "tank_length and tank_depth within a factor of {} of each other.",
        shortest, longest, most_slender);
  }
  if (tank.steps > most_steps) {
    throw InputError(
        "particles {:.2g} mm apart would take {} steps a frame, and at this count {} is the most. "
        "Choose fewer "
        "particles, more water or less viscosity.",
        1000 * tank.spacing, tank.steps, most_steps);
  }
}

Defines fluid_defines(const ProgramSpec& spec) { return water_lists.defines(spec); }

// Each buffer is one allocation, and a frame takes about a second at most.
uint64_t most_droplets(const Scene& /*scene*/, const Settings& /*settings*/,
                       const DeviceFacts& device) {
  const uint64_t in_time =
      device.type == DeviceType::cpu ? 256 * kibi : (device.integrated ? mebi : 16 * mebi);
  return std::min(water_lists.most_particles(device), in_time);
}

}  // namespace

extern const Scene fluid_scene{
    .name = "fluid",
    .about = "Water in a tank: a sort and two passes over the neighbours, many times a frame",
    .make = make_simulation<Fluid>,
    .code = {.file = "kernels/fluid/fluid.cl",
             .sequel = "kernels/grid/sort.cl",
             .before = {"kernels/vector.cl", "kernels/chunk.cl", "kernels/view.cl",
                        "kernels/grid/state.cl", "kernels/grid/lists.cl", "kernels/fluid/tank.cl"},
             .after = {"kernels/grid/plot.cl", "kernels/picture.cl", "kernels/shades.cl",
                       "kernels/fluid/field.cl", "kernels/fluid/room.cl", "kernels/fluid/march.cl",
                       "kernels/fluid/water.cl", "kernels/fluid/trace.cl"},
             .defines = fluid_defines,
             .stored = "float4",
             .signatures =
                 {"__kernel void bin(...)", "__kernel void scan(...)", "__kernel void reorder(...)",
                  "__kernel void density(...)", "__kernel void forces(...)",
                  "__kernel void pour(...)", "void add_listed_pairs(...)",
                  "float tint(float4 at, float4 velocity, uint lattice, Parameters scene)"}},
    .kernels =
        {{"forces", "Adds up pressure and viscosity between neighbours, and moves each particle."},
         {"density", "Finds each particle's neighbours, and how crowded it is."},
         bin_kernel,
         scan_kernel,
         reorder_kernel,
         {"pour", "Takes a few particles up into the spout."},
         {.name = "trace",
          .help = "Follows each pixel's ray into the water.",
          .cpu_local_size = 16,
          .editable = false},
         spheres_kernel,
         blank_kernel,
         {.name = "splat", .help = "Shares the particles out among voxels.", .editable = false},
         {.name = "smooth", .help = "Blurs the voxels, once along each axis.", .editable = false},
         {.name = "sound", .help = "Measures the water's depth.", .editable = false},
         {.name = "caustics",
          .help = "Works out the light that the waves focus on the floor.",
          .editable = false},
         finishing_kernel("enlarge",
                          "Fills in between the rays, smooths the edges, and adds the spray.",
                          "enlarge")},
    .experiments = {{"forces", Experiment::Part::arithmetic, "WITHOUT_ARITHMETIC"},
                    {"forces", Experiment::Part::memory, "WITHOUT_MEMORY"},
                    // Its arithmetic decides what it loads, and so cannot be taken out.
                    {"density", Experiment::Part::memory, "DENSITY_WITHOUT_MEMORY"},
                    {"plot", Experiment::Part::arithmetic, "PLOT_WITHOUT_ARITHMETIC"},
                    {"plot", Experiment::Part::memory, "PLOT_WITHOUT_MEMORY"}},
    .parameters = fluid_parameters,
    .draws_solids = true,
    .stored_bytes = 32,
    .scratch_bytes = 168 + water_lists.bytes_each(),
    .plan = plan_fluid,
    .gpu_particles = 512 * kibi,
    .integrated_particles = 32 * kibi,
    .cpu_particles = 6 * kibi,
    .most_particles = most_droplets,
    .gpu_bench = {{.particles = mebi, .bare_steps = 2000},
                  {.particles = 4 * mebi, .bare_steps = 2000}},
    .cpu_bench = {{.particles = 6 * kibi, .bare_steps = 400}},
    .camera = {16, 24, 3.85, {0, -0.38, 0}},
    .style = {.palette = "lagoon", .fades = false},
    .presets = {{"dam-break", "A column of water falls against a block"},
                {"waves",
                 "A paddle makes waves over a reef",
                 "column_width=0,column_height=0.8,tank_length=6,tank_depth=2,stroke=0.1,period=1."
                 "7,obstacle=0.55",
                 "#024,#147,#27a,#4ac,#fff",
                 {{-18, 24, 4, {-0.1, -0.25, 0}}}},
                {"pour",
                 "A jet falls into a pool",
                 "column_width=0,column_height=0.5,tank_length=4,pour=0.1,obstacle=0",
                 "#024,#168,#3ab,#6cd,#fff",
                 {{28, 26, 3.9, {0, -0.35, 0}}}},
                {"particles",
                 "The dam break's particles, coloured by speed",
                 "view=speed",
                 "embers",
                 {{-20, 20, 3.9, {0, -0.3, 0}}}}}};

}  // namespace embers
