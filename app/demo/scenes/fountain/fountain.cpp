#include "demo/scenes/emitter/emitter.hpp"

namespace embers {
namespace {

constexpr auto fountain_parameters = std::to_array<Parameter>({
    {"speed", "Launch speed of the plume, m/s", 13, 1, 30},
    {"spread", "How far the jets lean outwards", 1, 0, 2},
    {"sway", "How much the jets wave", 1, 0, 3},
    {"spray", "How far sparks stray from their jet", 1, 0, 10},
    {"gravity", "Downward acceleration, m/s²", 6, 0, 30},
    {"drag", "Rate at which velocity is lost, 1/s", 0.45, 0, 3},
    {"bounce", "Share of the vertical speed kept in a bounce", 0.45, 0, 1},
    {"friction", "How much a hard landing slows the slide", 0.08, 0, 1},
    {"lifetime", "Steps from birth to rebirth; a change sets the particles up anew", 300, 240, 1200,
     true, Parameter::Cost::restart},
    {"speed_colour", "0 colours by age, 1 by speed", 0.25, 0, 1},
    {"force", "Strength of the mouse force", 30, 0, 200},
    hold_force_parameter,
});

class Fountain final : public Emitter {
  using Emitter::Emitter;
  std::unique_ptr<Simulation> clone() const override { return std::make_unique<Fountain>(*this); }

  // 4 for the acceleration, 18 to move, 19 for age and heat
  uint64_t flops_per_step() const override { return 41; }
};

}  // namespace

extern const Scene fountain_scene = as_emitter(
    {.name = "fountain",
     .about = "Sparks under gravity, each on its own",
     .make = make_simulation<Fountain>,
     .code = {.file = "kernels/fountain/fountain.cl"},
     .parameters = fountain_parameters,
     .gpu_particles = mebi,
     .live_particles = 256 * mebi,
     .integrated_particles = mebi,
     .cpu_particles = 256 * kibi,
     .gpu_bench = {{mebi}, {16 * mebi}, {256 * mebi}, {gibi}},
     .cpu_bench = {{256 * kibi}, {mebi}, {4 * mebi}},
     .camera = {20, 14, 17.8, {0, 3.2, 0}},
     .style = {"embers"},
     .presets = {{"crown", "A plume in a crown of jets"},
                 {"geyser",
                  "One cold column that falls as mist",
                  "speed=18,spread=0.4,spray=10,sway=3,drag=0.8,gravity=5,bounce=0.15,lifetime=420",
                  "ice",
                  {{20, 6, 22, {0, 6.2, 0}}}},
                 {"willow",
                  "Fast sparks that the air stops, seen from below",
                  "speed=30,spread=2,sway=0,spray=6,drag=1.8,gravity=2.4,speed_colour=0.1",
                  "gold",
                  {{20, -22, 24, {0, 8, 0}}}},
                 {"lotus",
                  "Wide, waving jets from above",
                  "speed=9.5,spread=2,sway=3,spray=0.15,drag=0.3,bounce=0.7,friction=0.2",
                  "orchid",
                  {{20, 48, 27, {0, 0, 0}}}},
                 {"dust",
                  "Jets of dust in a low sun, with their shadows on the floor",
                  "speed=12,spread=2,sway=3,spray=2,drag=0.6,gravity=4,bounce=0.1,friction=0.4,"
                  "lifetime=360,speed_colour=0",
                  "#235,#579,#fa6,#fdb",
                  {{20, 28, 27, {1.5, 2, 0}}},
                  {.shadow = 7, .sun = {-85, 36}, .aperture = 1}}}});

}  // namespace embers
