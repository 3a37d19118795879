#pragma once

#include "kernel/explain/trials.hpp"

namespace embers {

// Tries other local sizes, a padded range, swapped dimensions and more work-items. A change that
// mends one of `findings` becomes its safe remedy, and any other that gains is added to them.
// `usual` stands for the local size if that is the driver's choice.
void measure_launch(Trials& trials, const SourceText& text, LocalSize usual,
                    std::span<const Pattern> patterns, std::vector<Finding>& findings);

// A change that was found on another launch of the kernel, on this one.
Retrial retry_launch(Trials& trials, const SourceText& text, LocalSize usual,
                     const TimedChange& change);

}  // namespace embers
