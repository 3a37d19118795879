#include "demo/controller.hpp"

#include <bit>
#include <cmath>

#include "core/text.hpp"
#include "demo/wells.hpp"
#include "report/explanation_report.hpp"
#include "report/lab_report.hpp"
#include "report/markdown.hpp"

namespace embers {
namespace {

using Task = Investigator::Task;

constexpr double search_target_ms = 1000.0 / 60;
constexpr size_t search_frames = 20;

size_t next_local_size(const Status& status, std::optional<size_t> drafted, bool larger) {
  const size_t now = drafted.value_or(status.resolved.local_size);
  if (now == driver_local_size) return status.limits.preferred_multiple;
  if (larger) return std::min(std::bit_floor(now) * 2, status.device().max_local_size);
  return std::max<size_t>(std::bit_ceil(now) / 2, 1);
}

glm::vec2 pixel_under(const Pointer& pointer, Size size) {
  return glm::vec2(pointer.x, 1 - pointer.y) * glm::vec2(size.width, size.height);
}

}  // namespace

Controller::Controller(LiveRun& run, Scenes scenes) : run_(run), watcher_(run.settings().kernel) {
  for (const Scene* scene : scenes) controls.scenes.push_back({scene->name, scene->about});
  for (const Lab* lab : all_labs()) controls.lab.labs.push_back(&lab->info);
}

void Controller::obey(Command command, Settings& draft) {
  const Status& status = run_.status();
  const auto copy = [&](const std::string& text, const std::string& notice) {
    ImGui::SetClipboardText(text.c_str());
    notify(notice);
  };
  switch (command) {
    case Command::smaller_local_size:
    case Command::larger_local_size:
      draft.local_size =
          next_local_size(status, draft.local_size, command == Command::larger_local_size);
      break;
    case Command::toggle_build:
      draft.build = draft.build == Build::debug ? Build::release : Build::debug;
      break;
    case Command::next_ui:
      draft.ui =
          static_cast<UiMode>((static_cast<size_t>(draft.ui) + 1) % names_of(draft.ui).size());
      break;
    case Command::one_frame:
      advances_once_ = true;
      return set_paused(true);
    case Command::pause:
      return set_paused(!run_.paused());
    case Command::restart:
      attempt("Not restarted", [&] { run_.restart(); });
      break;
    case Command::help:
      controls.help_open = !controls.help_open;
      break;
    case Command::search_count:
      set_paused(false);
      run_.investigator().cancel();
      search_ = search_ ? std::nullopt
                        : std::optional(CountSearch(status.resolved.particles,
                                                    status.most_particles, search_target_ms));
      break;
    case Command::sweep:
    case Command::diagnose:
      search_.reset();
      if (command == Command::sweep && controls.sweeping) return run_.investigator().cancel();
      return run_.start(command == Command::sweep ? Task::sweep : Task::diagnosis);
    case Command::explain:
      controls.source.open = !controls.source.open;
      controls.lab.open = false;
      if (controls.source.open) draft.ui = UiMode::panel;
      if (!controls.source.running) break;
      run_.investigator().tried_explanation = false;
      return run_.investigator().cancel();
    case Command::explain_again:
      return controls.source.running ? run_.investigator().cancel() : run_.start(Task::explanation);
    case Command::copy_explanation:
      return copy(explanation_markdown(status.device(), run_.investigator().explanations),
                  "Copied as Markdown.");
    case Command::run_lab:
      controls.source.open = false;
      if (controls.lab.running) return run_.investigator().cancel();
      attempt("Not measured", [&] { start_lab(); });
      break;
    case Command::copy_lab:
      return copy(lab_markdown(status.device(), run_.findings().lab, false), "Copied as Markdown.");
    case Command::pin_baseline:
      return pin_baseline();
    case Command::copy_markdown:
      return copy(run_markdown(run_.settings(), status, run_.history().summary(), run_.findings()),
                  "Copied as Markdown.");
    case Command::copy_command_line:
      return copy(command_line(run_.settings(), status),
                  "Copied: " + command_line(run_.settings(), status));
    default:
      for (int place = 0; place < std::ssize(controls.scenes); ++place) {
        if (command == scene_command(place)) draft.scene = controls.scenes[place].name;
      }
  }
}

void Controller::apply(Settings draft, const Pointer& pointer) {
  if (pointer.drag_x != 0 || pointer.drag_y != 0 || pointer.wheel != 0) {
    CameraPose& pose = draft.camera.emplace(run_.pose());
    (pointer.panning ? pan : orbit)(pose, {pointer.drag_x, pointer.drag_y});
    zoom(pose, pointer.wheel);
  }
  if (pointer.new_well != 0 && run_.status().has_wells)
    toggle_well(draft.wells, run_.camera(), pixel_under(pointer, run_.settings().size),
                pointer.new_well);
  continue_search(draft);
  if (draft.scene != run_.settings().scene) switch_scene(draft);
  if (draft != run_.settings()) try_apply(draft);
  if (std::exchange(sweep_ended_, false)) attempt("Not changed", [&] { run_.adopt_sweep(); });
}

FrameInput Controller::next_input(const Pointer& pointer) {
  FrameInput input =
      pointer.pull == 0
          ? idle_input(run_.camera(), run_.simulation())
          : input_through(run_.camera(), pixel_under(pointer, run_.settings().size), pointer.pull);
  input.moving = std::exchange(advances_once_, false) || !run_.paused();
  return input;
}

bool Controller::attempt(std::string_view failure, const std::function<void()>& action) try {
  action();
  return true;
} catch (const std::exception& error) {
  if (!run_.simulation().state) throw;  // the old particles made way and could not be had back
  notify(fmt::format("{}: {}", failure, describe(error)), true);
  run_.refresh();
  return false;
}

bool Controller::try_apply(const Settings& draft) {
  const bool matters = !timing_changes(run_.settings(), draft).empty();
  return attempt("Not changed", [&] {
    run_.apply(draft);
    if (matters && controls.notice_is_error) controls.notice.clear();
  });
}

void Controller::set_paused(bool paused) {
  if (std::exchange(controls.paused, paused) == paused) return;
  search_.reset();  // it would time frames in which nothing moves
  run_.set_paused(paused);
}

// Each scene comes back with the settings that it was left with.
void Controller::switch_scene(Settings& draft) {
  shelved_[run_.settings().scene] = run_.settings();
  draft.take_scene(shelved_.try_emplace(draft.scene, Settings{.scene = draft.scene}).first->second);
  search_.reset();
  controls.search_result.clear();
  const std::string wanted = draft.scene;
  if (try_apply(draft)) {
    controls.baseline.reset();
  } else {
    shelved_.erase(wanted);  // they may not suit this device; the next try starts afresh
  }
  draft = run_.settings();
}

// Judges each count by the frame's work, so that vsync and the fps limit do not decide it.
void Controller::continue_search(Settings& draft) {
  controls.searching = search_.has_value();
  if (!search_) return;
  if (search_->candidate() == run_.status().resolved.particles) {
    if (run_.history().frames_since_mark() < search_frames) return;
    run_.refresh();
    search_->record(run_.history().summary()[Timing::work].median);
  }
  while (const auto candidate = search_->candidate()) {
    draft.particles = candidate;
    if (try_apply(draft)) return;
    draft = run_.settings();
    search_->record(HUGE_VAL);
  }
  const uint64_t best = search_->best();
  search_.reset();
  draft.particles = std::max(best, CountSearch::smallest);
  controls.search_result = best == 0
                               ? "No count holds 60 fps: the rest of the frame takes too long."
                               : fmt::format("{} {} hold 60 fps, swap not counted.",
                                             format_count(best), run_.status().noun);
  notify(controls.search_result);
}

void Controller::pin_baseline() {
  if (std::exchange(controls.baseline, std::nullopt)) return;
  run_.refresh();
  const Resolved& run = run_.status().resolved;
  const Summary& summary = run_.history().summary();
  if (summary[Timing::work].count == 0) return notify("No frame has been timed yet.");
  const auto& frames = run_.history().counted_frames();
  controls.baseline = {
      fmt::format(
          "{}, local size {}, {}{}", format_count(run.particles), local_size_name(run.local_size),
          name_of(run.build),
          run_.settings().kernel ? fmt::format(", v{}", run_.settings().kernel->version) : ""),
      {frames.end() - static_cast<ptrdiff_t>(summary[Timing::work].count), frames.end()},
      run_.history().medians()};
}

void Controller::reload_kernel() {
  if (!run_.settings().kernel) return;  // it belongs to another scene
  attempt("Not changed", [&] {
    Settings edited = run_.settings();
    edited.kernel = watcher_.poll();
    if (edited.kernel && try_apply(edited)) notify("Reloaded " + edited.kernel->name());
  });
}

bool Controller::lend(double spare_ms) {
  Investigator& investigator = run_.investigator();
  if (controls.source.open && !investigator.tried_explanation) run_.start(Task::explanation);
  const bool busy = investigator.busy();
  attempt("Not measured", [&] { sweep_ended_ = investigator.lend(spare_ms) == Task::sweep; });
  const BackgroundJob* job = investigator.job();
  controls.sweeping = investigator.task() == Task::sweep;
  controls.source.running = investigator.task() == Task::explanation;
  controls.lab.running = investigator.task() == Task::lab;
  controls.activity = job != nullptr ? job->stage() : "";
  controls.activity_share = job != nullptr ? job->share_of_stage() : 0;
  return busy;
}

void Controller::start_lab() {
  LabControls& typed = controls.lab;
  LabOptions options{.picture = trim(typed.picture), .threshold = typed.threshold};
  if (!trim(typed.size).empty()) options.size = parse_range(typed.size);
  search_.reset();
  run_.investigator().start(*all_labs()[typed.chosen], std::move(options));
  controls.notice.clear();
  typed.open = true;
}

void Controller::notify(std::string text, bool is_error) {
  if (text != controls.notice) log_message(text);
  controls.notice = std::move(text);
  controls.notice_is_error = is_error;
  controls.since_notice = {};
}

}  // namespace embers
