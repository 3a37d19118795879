// The experiments on a scene, in order. The window and the command line both run them from here.
#pragma once

#include <functional>

#include "demo/scenes/simulation.hpp"
#include "demo/status/mark.hpp"
#include "kernel/explain/explain.hpp"
#include "kernel/fix/fix.hpp"
#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

struct Inquiry {
  // It may go on running between checkpoints, and is only read.
  std::function<const Simulation&()> simulation;
  Settings settings;
  FrameInput input;
  uint64_t room_bytes = UINT64_MAX;  // of device memory that the experiments may take
  std::optional<SweepEffort> sweep;  // of each kernel whose local size is free to choose
  bool examines = true;              // the leading kernel and a slow other one, with parts removed
};

// Does what is asked, and measures the ceilings, unless `measured` has those or the evidence
// already. They grow as it goes, and a sweep's winners are cached.
void investigate(const Inquiry& inquiry, Measurements& measured, Monitor& monitor);

// The same evidence, for any kernel that runs.
Evidence examine_kernel(const Inquiry& inquiry, std::string_view kernel,
                        const Measurements& measured, Monitor& monitor);

// Each kernel that takes a good part of the scene's frame, the slowest first, or `only` that one.
// Its verdict is that of its evidence in `measured`, if there is any, which gains what is found
// here.
void explain_scene(const Inquiry& inquiry, Measurements& measured, Monitor& monitor,
                   std::vector<Explanation>& explanations, std::string_view only = "");

// From `Simulation::on_launch`. Its data goes to `folder`.
Job job_of(const Simulation& run, std::string_view kernel, const LaunchShape& shape,
           std::span<const PassedArgument> arguments, const std::filesystem::path& folder);

// For one kernel of a scene that runs the user's own file. Only that file is changed, and never the
// launch.
FixOutcome fix_scene(const Inquiry& inquiry, const std::string& kernel, Monitor& monitor);

// The changes to parts of the frame that are large enough to matter.
std::vector<Remedy> likely_remedies(const Simulation& run, const Settings& settings,
                                    const Status& status, const Summary& summary,
                                    const Measurements& measured);

RemedyRace race_remedies(const Settings& settings, std::span<const Remedy> remedies,
                         const std::function<Case(const Settings&)>& frame_with, Monitor& monitor);

}  // namespace embers
