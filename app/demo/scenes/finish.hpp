// The host's side of kernels/output/finish.cl.
#pragma once

#include "demo/scenes/simulation.hpp"

namespace embers {

constexpr KernelInfo finishing_kernel(std::string_view name, std::string_view help,
                                      std::string_view function) {
  return {.name = name,
          .help = help,
          .function = function,
          .cpu_local_size = 16,
          .shape = KernelInfo::Shape::unswept,
          .editable = false,
          .finishes = true};
}

constexpr KernelInfo glow_kernel =
    finishing_kernel("glow", "Blurs the light, and lays the floor behind it.", "reduce_light");
constexpr KernelInfo compose_kernel =
    finishing_kernel("compose", "Gives each pixel its colour.", "compose");

// Builds that program if the scene needs it, unless `earlier` has it.
void provide_finisher(Simulation& run, const Simulation* earlier);

// From the canvas, into the first output.
void finish_picture(Simulation& run, const FrameInput& input, Outputs outputs);

// Of the canvas. It reads every pixel back, so it is not for each frame.
Coverage coverage_of(const Simulation& run);

}  // namespace embers
