#pragma once

#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

// A sweep and the evidence after it time one launch at two moments, between which the machine may
// change its pace. This brings the evidence to the sweep's pace, and warns if that is a long way.
std::vector<Warning> reconcile(Measurements& measured);

}  // namespace embers
