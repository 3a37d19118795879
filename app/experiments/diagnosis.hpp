// The experiments behind a verdict, in order.
#pragma once

#include "diagnose/verdict.hpp"
#include "experiments/scene_experiments.hpp"

namespace embers {

// Measures the ceilings if `findings` lacks them, then examines the step.
void diagnose(const ProbeSubject& subject, Findings& findings, Monitor& monitor);

// Sweeps each kernel, showing its curve in `findings` as it grows, and caches the winners.
void tune(const ProbeSubject& subject, Findings& findings, Monitor& monitor);

}  // namespace embers
