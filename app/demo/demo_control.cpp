// What the demo does when the user asks for something. A failure here never ends the run.
#include <bit>
#include <cmath>

#include "core/log.hpp"
#include "demo/demo.hpp"
#include "demo/saved_files.hpp"
#include "report/lab_report.hpp"
#include "report/markdown.hpp"

namespace embers {
namespace {

constexpr double search_target_ms = 1000.0 / 60;
constexpr size_t search_frames = 20;

size_t stepped_local_size(const Status& status, std::optional<size_t> drafted, bool larger) {
  const size_t now = drafted.value_or(status.resolved.local_size);
  if (now == driver_local_size) return status.limits.preferred_multiple;
  if (larger) return std::min(std::bit_floor(now) * 2, status.device().max_local_size);
  return std::max<size_t>(std::bit_ceil(now) / 2, 1);
}

}  // namespace

void Demo::obey(Command command, Settings& draft) {
  switch (command) {
    case Command::smaller_local_size:
    case Command::larger_local_size:
      draft.local_size =
          stepped_local_size(status_, draft.local_size, command == Command::larger_local_size);
      break;
    case Command::scene_1:
    case Command::scene_2:
    case Command::scene_3:
    case Command::scene_4:
      draft.scene =
          all_scenes()[static_cast<size_t>(command) - static_cast<size_t>(Command::scene_1)]->name;
      break;
    case Command::toggle_build:
      draft.build = draft.build == Build::debug ? Build::release : Build::debug;
      break;
    case Command::next_ui:
      draft.ui =
          static_cast<UiMode>((static_cast<size_t>(draft.ui) + 1) % names_of(draft.ui).size());
      break;
    case Command::step:
      step_once_ = true;
      if (controls_.paused) break;
      [[fallthrough]];
    case Command::pause:
      controls_.paused = !controls_.paused;
      search_.reset();  // it would time the redraw, not the step
      mark({controls_.paused ? "paused" : "resumed"});
      break;
    case Command::restart:
      engine_.restart();
      mark({"restart"});
      break;
    case Command::screenshot:
      screenshot_wanted_ = true;
      if (!controls_.notice_is_error) controls_.notice.clear();
      break;
    case Command::full_screen:
      input_.toggle_full_screen();
      break;
    case Command::help:
      controls_.help_open = !controls_.help_open;
      break;
    case Command::search_count:
      if (controls_.paused) obey(Command::pause, draft);
      investigator_.cancel();
      search_ = search_ ? std::nullopt
                        : std::optional(CountSearch(status_.resolved.particles,
                                                    status_.most_particles, search_target_ms));
      break;
    case Command::sweep:
    case Command::diagnose:
      search_.reset();
      if (command == Command::sweep && controls_.sweeping) {
        investigator_.cancel();
      } else {
        investigator_.start(
            command == Command::sweep ? Investigator::Task::sweep : Investigator::Task::diagnosis,
            probe_subject());
      }
      break;
    case Command::run_lab:
      start_or_cancel_lab();
      break;
    case Command::copy_lab:
      ImGui::SetClipboardText(lab_markdown(status_.device(), findings().lab, false).c_str());
      notify("Copied as Markdown.", false);
      break;
    case Command::pin_baseline:
      pin_baseline();
      break;
    case Command::copy_markdown:
      ImGui::SetClipboardText(
          run_markdown(settings_, status_, history().summary(), findings()).c_str());
      notify("Copied as Markdown.", false);
      break;
    case Command::copy_command_line: {
      const std::string line = command_line(settings_, status_);
      ImGui::SetClipboardText(line.c_str());
      notify("Copied: " + line, false);
      break;
    }
    case Command::escape:
      quit_ = !std::exchange(controls_.help_open, false) &&
              !(std::exchange(controls_.lab.open, false) && findings().lab.lab != nullptr);
      break;
    case Command::quit:
      quit_ = true;
      break;
  }
}

// Each scene comes back with the settings that it was left with.
void Demo::switch_scene(Settings& draft) {
  shelved_[settings_.scene] = settings_;
  draft.take_scene(shelved_.try_emplace(draft.scene, Settings{.scene = draft.scene}).first->second);
  search_.reset();
  controls_.search_result.clear();
  const std::string wanted = draft.scene;
  if (try_apply(draft)) {
    controls_.baseline.reset();
  } else {
    shelved_.erase(wanted);  // they may not suit this device; the next try starts afresh
  }
  draft = settings_;
}

void Demo::steer_camera(Settings& draft) const {
  if (pointer_.drag_x == 0 && pointer_.drag_y == 0 && pointer_.wheel == 0) return;
  CameraPose pose = pose_in(draft);
  (pointer_.panning ? pan : orbit)(pose, {pointer_.drag_x, pointer_.drag_y});
  zoom(pose, pointer_.wheel);
  draft.camera = pose;
}

bool Demo::try_apply(const Settings& draft) {
  const bool matters = !timing_changes(settings_, draft).empty();
  try {
    apply(draft);
    if (matters && controls_.notice_is_error) controls_.notice.clear();
    return true;
  } catch (const std::exception& error) {
    if (!simulation().state) throw;  // the old particles made way and could not be had back
    notify("Not changed: " + describe(error), true);
    refresh();
    since_mark_ = {};
    return false;
  }
}

void Demo::take_screenshot() {
  try {
    notify("Saved " + save_under_fresh_name(screenshot_png()).string(), false);
  } catch (const std::exception& error) {
    notify("No screenshot: " + describe(error), true);
  }
}

// Judges each count by the frame's work, so that vsync and the fps limit do not decide it.
void Demo::continue_search(Settings& draft) {
  controls_.searching = search_.has_value();
  if (!search_) return;
  if (search_->candidate() == status_.resolved.particles) {
    if (history().frames_since_mark() < search_frames) return;
    recorder_.history().refresh();
    search_->record(history().summary()[Timing::work].median);
  }
  while (const auto candidate = search_->candidate()) {
    draft.particles = candidate;
    if (try_apply(draft)) return;
    draft = settings_;
    search_->record(HUGE_VAL);
  }
  const uint64_t best = search_->best();
  search_.reset();
  draft.particles = std::max(best, CountSearch::smallest);
  controls_.search_result =
      best == 0
          ? "No count holds 60 fps: the rest of the frame takes too long."
          : fmt::format("{} {} hold 60 fps, swap not counted.", format_count(best), status_.noun);
  notify(controls_.search_result, false);
}

void Demo::reload_kernel() {
  if (!settings_.kernel) return;  // it belongs to another scene
  try {
    Settings edited = settings_;
    edited.kernel = watcher_.poll();
    if (edited.kernel && try_apply(edited)) notify("Reloaded " + edited.kernel->name(), false);
  } catch (const InputError& error) {
    notify(fmt::format("Not changed: {}", error.what()), true);
  }
}

void Demo::pin_baseline() {
  if (std::exchange(controls_.baseline, std::nullopt)) return;
  refresh();
  const Resolved& run = status_.resolved;
  const Summary& summary = history().summary();
  if (summary[Timing::work].count == 0) return notify("No frame has been timed yet.", false);
  const auto& frames = history().counted_frames();
  controls_.baseline = {
      fmt::format("{}, local size {}, {}{}", format_count(run.particles),
                  local_size_name(run.local_size), name_of(run.build),
                  settings_.kernel ? fmt::format(", v{}", settings_.kernel->version) : ""),
      {frames.end() - static_cast<ptrdiff_t>(summary[Timing::work].count), frames.end()},
      history().medians()};
}

void Demo::notify(std::string text, bool is_error) {
  if (text != controls_.notice) log_message(text);
  controls_.notice = std::move(text);
  controls_.notice_is_error = is_error;
  since_notice_ = {};
}

}  // namespace embers
