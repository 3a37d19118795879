// Advice is raced before it is given: whole frames with each change, beside frames with none.
#pragma once

#include "demo/experiments/investigation.hpp"
#include "demo/status/mark.hpp"

namespace embers {

// The changes to parts of the frame that are large enough to matter.
std::vector<Remedy> likely_remedies(const Simulation& run, const Settings& settings,
                                    const Status& status, const Summary& summary,
                                    const Measurements& measured);

RemedyRace race_remedies(const Settings& settings, std::span<const Remedy> remedies,
                         const std::function<Case(const Settings&)>& frame_with, Monitor& monitor);

}  // namespace embers
