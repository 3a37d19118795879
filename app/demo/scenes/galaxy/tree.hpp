// The host's side of kernels/galaxy/tree.cl.
#pragma once

#include "demo/scenes/galaxy/gravity.hpp"

namespace embers {

constexpr uint64_t tree_bytes_each = 140;
constexpr std::string_view tree_gravity = "gravity_by_tree";

Defines tree_defines(bool on_cpu);
uint64_t most_tree_bodies(const DeviceFacts& device);
std::vector<size_t> tree_scratch_bytes(const Simulation& run);
// Of the kernels that build it.
std::vector<KernelWork> tree_work(const Simulation& run);

// Builds the tree of `bodies_buffer`, and fills `pulls_buffer` from it.
void pull_by_tree(Simulation& run);

// The same, but x of each pull is the potential. Returns the 99th percentile of the force's
// relative error against direct sums, on a sample of the bodies.
double survey_by_tree(Simulation& run);

}  // namespace embers
