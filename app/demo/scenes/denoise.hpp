// The host's side of `denoise` in kernels/output/sums.cl.
#pragma once

#include "demo/scenes/simulation.hpp"

namespace embers {

// Readies the state's means for one more picture, in rows of `row_pixels`, or frees them if the
// scene is not denoised. Returns the kernel's `blend`.
cl_float2 prepare_means(Simulation& run, const FrameInput& input, int row_pixels);

}  // namespace embers
