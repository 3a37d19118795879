// The demo's experiments: when they run, and what comes of them.
#include <algorithm>
#include <bit>

#include "compute/ceilings.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "demo/demo.hpp"
#include "experiments/size_cache.hpp"
#include "scenes/plan.hpp"

namespace embers {
namespace {

using Task = Investigator::Task;

// Experiments disturb the frames, so they wait until a change has had its own figures.
constexpr double quiet_ms = 1500;
constexpr size_t quiet_frames = 12;
// The least that a task gets of each frame, spare or not. The user waits for a sweep.
constexpr double diagnosis_turn_ms = 6;
constexpr double sweep_turn_ms = 12;
constexpr double lab_turn_ms = 60;  // its results hide the scene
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
  const bool shared = investigator_.busy();
  try {
    const double least_ms =
        investigator_.task() == Task::lab
            ? lab_turn_ms
            : (investigator_.task() == Task::sweep ? sweep_turn_ms : diagnosis_turn_ms);
    sweep_ended_ = investigator_.lend(std::max(spare_ms, least_ms)) == Task::sweep;
  } catch (const std::exception& error) {
    notify("Not measured: " + describe(error), true);
    if (findings().lab.groups.empty()) investigator_.findings().lab = {};
  }
  const BackgroundJob* job = investigator_.job();
  controls_.sweeping = investigator_.task() == Task::sweep;
  controls_.lab.running = investigator_.task() == Task::lab;
  // The type of a texture's handle is a pointer or a number, by ImGui's version.
  controls_.lab.picture_texture =
      std::bit_cast<ImTextureID>(uintptr_t{lab_picture_.name_for(findings().lab.picture)});
  controls_.activity = job != nullptr ? job->stage() : "";
  controls_.activity_share = job != nullptr ? job->share_of_stage() : 0;
  return shared;
}

void Demo::start_or_cancel_lab() {
  LabControls& typed = controls_.lab;
  if (typed.running) return investigator_.cancel();
  try {
    LabOptions options{.picture = trim(typed.picture), .threshold = typed.threshold};
    if (!trim(typed.size).empty()) options.size = parse_range(typed.size);
    search_.reset();
    investigator_.start(*all_labs()[typed.chosen], simulation().context, std::move(options));
    controls_.notice.clear();
    typed.open = true;
  } catch (const InputError& error) {
    notify(fmt::format("Not measured: {}", error.what()), true);
  }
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
