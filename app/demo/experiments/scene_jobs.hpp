#pragma once

#include "demo/experiments/investigation.hpp"
#include "kernel/explain/explain.hpp"

namespace embers {

// Each kernel that takes a good part of the scene's frame, the slowest first, or `only` that one.
// Its verdict is that of its evidence in `measured`, if there is any, which gains what is found
// here.
void explain_scene(const Inquiry& inquiry, Measurements& measured, Monitor& monitor,
                   std::vector<Explanation>& explanations, std::string_view only = "");

}  // namespace embers
