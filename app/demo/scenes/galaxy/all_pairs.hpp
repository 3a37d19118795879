// Gravity by direct sums: how the kernels of kernels/galaxy/galaxy.cl are launched.
#pragma once

#include "demo/scenes/galaxy/gravity.hpp"

namespace embers {

constexpr uint64_t tile_bodies = 256;
constexpr uint32_t most_bodies_each = 16;  // the widest vector

std::vector<size_t> all_pairs_scratch_bytes(const Simulation& run);
uint64_t interaction_flops(const Simulation& run);

// A body's pull is the sum of this many parts.
cl_uint planes_of_pulls(const Simulation& run);

// Fills `pulls_buffer` from `bodies_buffer`.
void pull_by_all_pairs(Simulation& run);

// The same, but x of each pull is the potential. Returns the number of planes.
cl_uint survey_by_all_pairs(const Simulation& run);

}  // namespace embers
