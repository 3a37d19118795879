#include "scenes/scene.hpp"

namespace embers {
namespace {

constexpr auto parameters = std::to_array<Parameter>({
    {"speed", "Launch speed of the plume, m/s", 13, 1, 30},
    {"spread", "How far the jets lean outwards", 1, 0, 2},
    {"sway", "How much the jets wave", 1, 0, 3},
    {"spray", "How far sparks stray from their jet", 1, 0, 10},
    {"gravity", "Downward acceleration, m/s²", 6, 0, 30},
    {"drag", "Share of the velocity lost each second", 0.45, 0, 3},
    {"bounce", "Share of the vertical speed kept in a bounce", 0.45, 0, 1},
    {"friction", "How much a hard landing slows the slide", 0.08, 0, 1},
    {"lifetime", "Steps from birth to rebirth; a change restarts the scene", 300, 240, 1200, true},
    {"speed_colour", "0 colours by age, 1 by speed", 0.25, 0, 1},
    {"force", "Strength of the mouse force", 30, 0, 200},
    {"hold_force", "1 keeps the force on at the centre of the view; -1 repels", 0, -1, 1, true},
});

}  // namespace

const Scene fountain_scene{.name = "fountain",
                           .kernel_file = "kernels/fountain.cl",
                           .parameters = parameters,
                           .gpu_particles = mebi,
                           .cpu_particles = 256 * kibi,
                           .camera = {20, 14, 17.8, {0, 3.2, 0}},
                           // 4 for the acceleration, 18 to move, 19 for age and heat
                           .flops_per_step = 41};

}  // namespace embers
