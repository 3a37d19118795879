// What follows from inequalities among whole numbers. Each product of symbols counts as one
// unknown, so that some truths are missed, but nothing false is shown.
#pragma once

#include <functional>

#include "kernel/nest/nest.hpp"

namespace embers {

// What the facts say of the other symbols, by Fourier-Motzkin elimination of those that are
// `unwanted`.
Facts project(Facts facts, const std::function<bool(const std::string&)>& unwanted);

bool implies(Facts facts, const Polynomial& goal);

// Whether they cannot all hold. If that is so only for some launches, this one among them, the
// condition is added to `plan`.
bool refute(const Nest& nest, Facts facts, LaunchPlan& plan);

// False if the two never touch one element while `scope` runs once. With `turns`, only different
// turns of that loop count. It may add assumptions to `plan`.
bool may_meet(const Nest& nest, const Touch& one, const Touch& other, const Node& scope,
              const CountedLoop* turns, LaunchPlan& plan);

}  // namespace embers
