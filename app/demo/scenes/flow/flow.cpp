#include "demo/scenes/emitter/emitter.hpp"

namespace embers {
namespace {

constexpr auto attractors = name_list("lorenz", "aizawa", "thomas", "halvorsen", "none");

constexpr auto flow_parameters = std::to_array<Parameter>({
    choice_parameter("attractor", "The strange attractor that carries the particles", attractors, 0,
                     Parameter::Cost::nothing),
    {"octaves", "Evaluations of curl noise in each step, each finer and about 170 flops", 1, 0, 12,
     true},
    {"noise", "Speed of the largest eddies, m/s", 0.8, 0, 8},
    {"eddy_size", "Their size, m", 5, 0.5, 15},
    {"pace", "Speed of the attractor's flow", 1, 0, 2},
    {"inertia", "Share of its own velocity that a particle keeps in each step", 0, 0, 0.99},
    {"ring", "Radius of the ring that particles start on, m", 3, 0.2, 8},
    {"well_strength", "Pull of a well of mass 1 at 1 m, m/s²", 60, 0, 200},
    {"lifetime", "Steps from birth to rebirth; a change sets the particles up anew", 480, 60, 1200,
     true, Parameter::Cost::restart},
    {"speed_colour", "0 colours by age, 1 by speed", 0.5, 0, 1},
    {"force", "Strength of the mouse force", 60, 0, 200},
    hold_force_parameter,
});

class Flow final : public Emitter {
  using Emitter::Emitter;
  std::unique_ptr<Simulation> clone() const override { return std::make_unique<Flow>(*this); }

  uint64_t flops_per_step() const override {
    constexpr std::array<uint64_t, attractors.size()> attractor_flops{44, 57, 87, 54, 0};
    return 82 + attractor_flops.at(static_cast<size_t>(parameter("attractor"))) +
           170 * static_cast<uint64_t>(parameter("octaves")) + (wells.empty() ? 0 : 90);
  }
};

void plan_flow(ProgramSpec& spec, const Settings& settings, uint64_t /*particles*/) {
  if (spec.on_cpu) {
    const std::vector<double> values = spec.scene->parameter_values(settings);
    for (const char* name : {"attractor", "octaves"})
      spec.fixed.emplace(name, values[spec.scene->parameter_index(name)]);
  }
  // Its threads stay narrow on the screen, so even the longest runs fit a tile.
  if (!settings.items_per_work_item && spec.items_per_work_item >= 16)
    spec.items_per_work_item = 64;
}

}  // namespace

extern const Scene flow_scene = as_emitter(
    {.name = "flow",
     .about = "Curl noise and strange attractors, with a slider for the arithmetic",
     .make = make_simulation<Flow>,
     .code = {.file = "kernels/flow/flow.cl", .before = {"kernels/vector.cl"}},
     .parameters = flow_parameters,
     .has_wells = true,
     .plan = plan_flow,
     .gpu_particles = 16 * mebi,
     .live_particles = 128 * mebi,
     .integrated_particles = mebi,
     .cpu_particles = 128 * kibi,
     .gpu_bench = {{16 * mebi}, {256 * mebi}},
     .cpu_bench = {{128 * kibi}},
     .camera = {25, 14, 22.5, {0, 0, 0}},
     .style = {.palette = "lagoon", .light_m2 = 60, .has_floor = false, .spark_metres = 0.022},
     .presets = {
         {"butterfly", "Lorenz's attractor in a light wind"},
         {"lantern",
          "Aizawa's attractor: a globe on a stem",
          "attractor=aizawa,noise=0.25,ring=1.6,lifetime=720,speed_colour=0.8",
          "embers",
          {{25, 12, 21, {0, 0.3, 0}}}},
         {"ribbons",
          "Thomas's attractor",
          "attractor=thomas,noise=0.15,pace=1.6,ring=4,lifetime=720",
          "orchid",
          {{40, 25, 23, {0, 0, 0}}}},
         {"smoke",
          "Curl noise alone",
          "attractor=none,octaves=2,noise=2.2,eddy_size=7,ring=4,lifetime=300,speed_colour=0.15",
          "aurora",
          {{25, 24, 20, {0, -1, 0}}}},
         {"cloud",
          "Smoke in the sun, which shades itself",
          "attractor=none,octaves=3,noise=2.4,eddy_size=6,ring=3,lifetime=300,speed_colour=0",
          "#246,#68b,#dcc,#fed",
          {{25, 18, 21, {0, -0.5, 0}}},
          {.shadow = 10, .aperture = 1}}}});

}  // namespace embers
