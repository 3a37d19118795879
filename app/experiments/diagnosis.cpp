#include "experiments/diagnosis.hpp"

#include <vector>

#include "compute/ceilings.hpp"
#include "experiments/size_cache.hpp"

namespace embers {

void diagnose(const ProbeSubject& subject, Findings& findings, Monitor& monitor) {
  const ClContext& context = subject.simulation.context;
  if (!findings.ceilings)
    findings.ceilings = measure_ceilings(context.with_own_queue(), monitor, subject.room_bytes);
  std::vector<size_t> rivals;
  if (!findings.sweeps.empty() && findings.sweeps.front().winner) {
    rivals = {findings.sweeps.front().best()->size.x};
  } else {
    rivals = {64, 128, 256};
    std::erase_if(rivals, [&](size_t size) { return size > context.device.facts.max_local_size; });
  }
  SceneProbe probe(subject, monitor);
  monitor.begin_stage("Building the step with parts removed");
  const AlteredBuilds builds = monitor.make_aside([&] { return AlteredBuilds(subject); });
  findings.evidence = examine_step(probe, builds, rivals, monitor);
}

void tune(const ProbeSubject& subject, Findings& findings, Monitor& monitor) {
  SceneProbe probe(subject, monitor);
  findings.sweeps = sweep_scene(probe, {}, monitor, [&](const std::vector<KernelSweep>& so_far) {
    findings.sweeps = so_far;
  });
  SizeCache(subject.simulation.context.device.facts, subject.simulation.program->spec,
            subject.particles)
      .store(findings.sweeps);
}

}  // namespace embers
