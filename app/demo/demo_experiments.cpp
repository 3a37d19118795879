// The demo's experiments: when they run, and what comes of them.
#include <algorithm>
#include "compute/ceilings.hpp"
#include "core/numbers.hpp"
#include "demo/demo.hpp"
#include "scenes/plan.hpp"
#include "tuning/size_cache.hpp"

namespace embers {
namespace {

using Task = Investigator::Task;

// Experiments disturb the frames, so they wait until a change has had its own figures.
constexpr double quiet_ms = 1500;
constexpr size_t quiet_frames = 12;
// The least that a task gets of each frame, spare or not. The user waits for a sweep.
constexpr double diagnosis_turn_ms = 6;
constexpr double sweep_turn_ms = 12;
// Past this much state, experiments run on a scale model.
constexpr uint64_t most_probe_bytes = 2 * gibi;

}  // namespace

ProbeSubject Demo::probe_subject() const {
  const DeviceFacts& device = status_.device();
  const uint64_t spare =
      usable_bytes(device) - std::min(status_.device_bytes, usable_bytes(device));
  const uint64_t most = device.type == DeviceType::cpu ? most_probe_bytes / 4 : most_probe_bytes;
  return {simulation(), status_.resolved.particles, step_input(true),
          std::clamp(spare / 2, 16 * mebi, most)};
}

bool Demo::experiment(double spare_ms) {
  const bool settled =
      since_mark_.elapsed_ms() > quiet_ms && history().frames_since_mark() >= quiet_frames;
  if (options_.paced && options_.diagnoses && settled && !search_ &&
      investigator_.wants_diagnosis()) {
    investigator_.start(Task::diagnosis, probe_subject());
  }
  if (!investigator_.busy()) return false;
  try {
    const double least_ms = investigator_.task() == Task::sweep ? sweep_turn_ms : diagnosis_turn_ms;
    sweep_ended_ = investigator_.lend(std::max(spare_ms, least_ms)) == Task::sweep;
  } catch (const std::exception& error) {
    notify("The measurement failed: " + describe(error), true);
  }
  const BackgroundJob* job = investigator_.job();
  controls_.sweeping = investigator_.task() == Task::sweep;
  controls_.activity = job != nullptr ? job->stage() : "";
  controls_.activity_share = job != nullptr ? job->share_of_stage() : 0;
  return true;
}

void Demo::adopt_sweep() {
  engine_.adopt(winners_of(investigator_.findings().sweeps));
  const size_t before = status_.resolved.local_size;
  if (try_apply(settings_) && simulation().local_size != before) {
    mark({"local size", local_size_name(before), local_size_name(simulation().local_size)});
  }
  refresh();
}

void Demo::conclude(bool examines_step, Monitor& monitor) {
  investigator_.stop();
  Findings& findings = investigator_.findings();
  const ProbeSubject subject = probe_subject();
  if (examines_step && !findings.evidence) diagnose(subject, findings, monitor);
  if (!findings.ceilings)
    findings.ceilings = measure_ceilings(simulation().context, monitor, subject.room_bytes);
  refresh();
}

}  // namespace embers
