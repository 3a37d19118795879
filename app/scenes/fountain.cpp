#include "scenes/emitter.hpp"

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

constexpr auto fountain_gpu_bench =
    std::to_array<BenchCase>({{mebi}, {16 * mebi}, {256 * mebi}, {gibi}});
constexpr auto fountain_cpu_bench = std::to_array<BenchCase>({{256 * kibi}, {mebi}, {4 * mebi}});

// 4 for the acceleration, 18 to move, 19 for age and heat
const Emitter fountain_dynamics([](const Simulation&) -> uint64_t { return 41; });

}  // namespace

const Scene fountain_scene{.name = "fountain",
                           .about = "Sparks under gravity, bound by memory",
                           .kernel_file = "kernels/fountain.cl",
                           .dynamics = &fountain_dynamics,
                           .parameters = fountain_parameters,
                           .gpu_particles = mebi,
                           .integrated_particles = mebi,
                           .cpu_particles = 256 * kibi,
                           .gpu_bench = fountain_gpu_bench,
                           .cpu_bench = fountain_cpu_bench,
                           .camera = {20, 14, 17.8, {0, 3.2, 0}}};

}  // namespace embers
