// The sweep and the removal experiments of a scene, for the panel and the command line alike.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "diagnose/evidence.hpp"
#include "experiments/scene_probe.hpp"

namespace embers {

using ShowSweeps = std::function<void(const std::vector<KernelSweep>&)>;

// Each kernel whose local size is free to choose, the step first.
std::vector<KernelSweep> sweep_scene(SceneProbe& probe, const SweepEffort& effort, Monitor& monitor,
                                     const ShowSweeps& show = {});

// The builds that an examination needs. A debug build gets only its release twin: its parts are all
// slow, and would hide the one thing worth knowing.
struct AlteredBuilds {
  explicit AlteredBuilds(const ProbeSubject& subject);

  std::shared_ptr<ParticleProgram> release;
  std::shared_ptr<ParticleProgram> without_arithmetic;
  cl::Program removals;  // of a scene with an emitter; any other has the next two
  std::shared_ptr<ParticleProgram> without_memory;
  std::shared_ptr<ParticleProgram> empty;
};

// The step beside its altered forms, and beside itself at the `rivals` local sizes.
Evidence examine_step(SceneProbe& probe, const AlteredBuilds& builds,
                      std::span<const size_t> rivals, Monitor& monitor);

}  // namespace embers
