#include "demo/window/controller.hpp"

#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "demo/ui/tabs/tabs.hpp"
#include "demo/window/wells.hpp"
#include "report/command_reports.hpp"
#include "report/explanation_report.hpp"
#include "report/markdown.hpp"

namespace embers {
namespace {

using Task = Investigator::Task;

constexpr double search_target_ms = 1000.0 / 60;
constexpr size_t search_frames = 20;
constexpr size_t frames_before_experiment = 20;

size_t next_local_size(const Status& status, std::optional<size_t> drafted, bool larger) {
  const size_t now = drafted.value_or(status.resolved.local_size);
  KernelWork main = status.kernels.front();
  if (now == driver_local_size) return main.nearest_size(status.limits.preferred_multiple);
  // A job's sizes must divide its range, so there may be few.
  const bool has_few = !main.sizes.empty();
  std::erase_if(main.sizes, [&](size_t size) { return larger ? size <= now : size >= now; });
  if (has_few)
    return main.sizes.empty() ? now
                              : main.nearest_size(larger ? 2 * now : std::max<size_t>(now / 2, 1));
  if (larger) return std::min(std::bit_floor(now) * 2, status.device().max_local_size);
  return std::max<size_t>(std::bit_ceil(now) / 2, 1);
}

template <class Enum>
Enum next_of(Enum value) {
  return static_cast<Enum>((static_cast<size_t>(value) + 1) % names_of(value).size());
}

glm::vec2 pixel_under(const Pointer& pointer, Size size) {
  return glm::vec2(pointer.x, 1 - pointer.y) * glm::vec2(size.width, size.height);
}

Sun dragged(Sun sun, const Pointer& pointer) {
  return {std::remainder(sun.yaw_degrees + 180 * pointer.drag_x, 360),
          std::clamp(sun.pitch_degrees - 120 * pointer.drag_y, 0.0, 90.0)};
}

}  // namespace

Controller::Controller(LiveRun& run, const DemoOptions& options)
    : draft(run.settings()),
      scenes_(options.scenes),
      run_(run),
      applied_(draft),
      loader_(scenes_, draft, options.live) {
  for (const Scene* scene : scenes_) {
    SceneChoice& choice = controls.scenes.emplace_back(SceneChoice{{scene->name, scene->about}});
    for (const Preset& preset : scene->presets)
      choice.presets.push_back({preset.name, preset.about});
  }
  list_job();
  for (const Lab* lab : all_labs()) controls.lab.labs.push_back(&lab->info);
}

// Once a job has run, the number after the scenes' leads back to it.
void Controller::list_job() {
  controls.scenes.resize(scenes_.size());
  const auto shelved = shelved_.find(std::string(job_scene_name));
  if (run_.settings().job || (shelved != shelved_.end() && shelved->second.job))
    controls.scenes.push_back({{job_scene_name, "Your own kernel, as it is"}});
}

void Controller::obey(Command command) {
  const auto show = [&](Tab tab) {
    draft.tab = tab;
    draft.ui = UiMode::panel;
  };
  switch (command) {
    case Command::smaller_local_size:
    case Command::larger_local_size:
      draft.local_size = next_local_size(run_.shown_status(), draft.local_size,
                                         command == Command::larger_local_size);
      return;
    case Command::toggle_build:
      draft.build = next_of(draft.build);
      return;
    case Command::next_ui:
      draft.ui = draft.ui == UiMode::panel
                     ? UiMode::overlay
                     : (draft.ui == UiMode::none ? UiMode::panel : UiMode::none);
      return;
    case Command::compact_ui:
      draft.ui = draft.ui == UiMode::compact ? UiMode::panel : UiMode::compact;
      return;
    case Command::next_tab:
      return show(page_after(draft.tab));
    case Command::why: {
      const bool is_shown =
          draft.tab == Tab::why && draft.ui == UiMode::panel && !controls.source.open;
      const bool is_answered =
          controls.diagnosing || run_.investigator().steady().measured.remedies;
      controls.source.open = controls.lab.open = false;
      asks_why_ |= !is_answered;
      return show(is_shown && is_answered ? Tab::none : Tab::why);
    }
    case Command::next_preset:
      return next_preset();
    case Command::reset:
      return reset();
    case Command::one_frame:
      advances_once_ = controls.paused = true;
      return;
    case Command::pause:
      controls.paused = !controls.paused;
      return;
    case Command::help:
      controls.help_open = !controls.help_open;
      return;
    case Command::explain:
      controls.source.open = !controls.source.open;
      controls.lab.open = false;
      if (controls.source.open) draft.ui = UiMode::panel;
      return;
    default:
      break;
  }
  if (command == Command::sweep && draft.ui == UiMode::panel) draft.tab = Tab::sweep;
  for (int place = 0; place < std::ssize(controls.scenes); ++place) {
    if (command == scene_command(place)) choose_scene(controls.scenes[place].name);
  }
  if (command < Command::first_scene && std::ranges::count(waiting_, command) == 0)
    waiting_.push_back(command);
}

void Controller::carry_out(Command command) {
  const Status& status = run_.status();
  const auto copy = [&](const std::string& text, const std::string& notice) {
    ImGui::SetClipboardText(text.c_str());
    notify(notice);
  };
  switch (command) {
    case Command::restart:
      attempt("Not restarted", [&] { run_.restart(); });
      break;
    case Command::search_count:
      controls.paused = false;
      run_.investigator().cancel();
      search_ = search_ ? std::nullopt
                        : std::optional(CountSearch(status.resolved.particles,
                                                    status.most_particles, search_target_ms));
      break;
    case Command::sweep:
      search_.reset();
      asks_why_ = false;
      return controls.sweeping ? run_.investigator().cancel() : run_.start(Task::sweep);
    case Command::diagnose:
      asks_why_ = !controls.diagnosing;
      if (controls.diagnosing) run_.investigator().cancel();
      break;
    case Command::explain_again:
      return controls.source.running ? run_.investigator().cancel() : run_.start(Task::explanation);
    case Command::find_fix:
      run_.investigator().kernel_to_fix = controls.source.kernel;
      return run_.start(Task::fix);
    case Command::copy_patch:
      if (const auto& outcome = run_.investigator().fix; outcome && outcome->fix)
        copy(outcome->fix->patch.diff(), "Copied the patch.");
      return;
    case Command::copy_explanation:
      return copy(explanation_markdown(status.device(), run_.investigator().explanations),
                  "Copied as Markdown.");
    case Command::run_offer:
      attempt("Not loaded", [&] { loader_.accept_offer(status); });
      break;
    case Command::run_lab:
      controls.source.open = false;
      if (controls.lab.running) return run_.investigator().cancel();
      attempt("Not measured", [&] { start_lab(); });
      break;
    case Command::copy_lab:
      return copy(lab_markdown(status.device(), run_.investigator().lab, false),
                  "Copied as Markdown.");
    case Command::pin_baseline:
      return pin_baseline();
    case Command::copy_markdown:
      return copy(run_markdown(run_.settings(), status, run_.history().summary(), run_.measured()),
                  "Copied as Markdown.");
    case Command::copy_command_line:
      return copy(command_line(run_.settings(), status),
                  "Copied: " + command_line(run_.settings(), status));
    default:
      break;
  }
}

void Controller::follow(const Pointer& pointer) {
  if (draft.scene != run_.status().scene) return;
  const Effects& effects = run_.status().effects;
  if (pointer.clicked && effects.aperture > 0)
    to_focus_on_ = pixel_under(pointer, run_.settings().size);
  const bool drags = pointer.drag_x != 0 || pointer.drag_y != 0;
  if (drags && pointer.moves_sun && effects.shadow > 0) {
    draft.sun = dragged(draft.sun.value_or(effects.sun), pointer);
  } else if (drags || pointer.wheel != 0) {
    CameraPose& pose = draft.camera.emplace(draft.camera.value_or(run_.pose()));
    const Status& status = run_.status();
    const CameraPose& home = run_.simulation().home;
    const double scale =
        status.is_job ? std::max(home.distance,
                                 std::hypot(home.target[0], home.target[1], home.target[2]) / 10) /
                            10
                      : 1;
    if (pointer.panning || status.draws_picture) {
      pan(pose, {pointer.drag_x, pointer.drag_y}, scale);
    } else {
      orbit(pose, {pointer.drag_x, pointer.drag_y});
    }
    zoom(pose, pointer.wheel, scale);
  }
  if (pointer.new_well != 0 && run_.status().has_wells)
    toggle_well(draft.wells, run_.camera(), pixel_under(pointer, run_.settings().size),
                pointer.new_well);
}

void Controller::take_outside_changes() {
  if (applied_ != run_.settings()) draft = applied_ = run_.settings();
}

void Controller::apply() {
  continue_search();
  if (const auto pixel = std::exchange(to_focus_on_, std::nullopt)) {
    attempt("Not focused", [&] {
      if (const auto focus = run_.focus_at(*pixel)) draft.focus = focus;
    });
  }
  // A state that was overtaken during its own rebuild is not worth a frame, unless it is on the way
  // of a slider.
  while (draft != run_.settings() && apply_draft() && !ImGui::IsAnyItemActive()) {
  }
  for (const Command command : std::exchange(waiting_, {})) carry_out(command);
  if (controls.paused != run_.paused()) run_.set_paused(controls.paused);
  if (controls.paused) search_.reset();  // it would time frames in which nothing moves
  if (controls.source.running && !controls.source.open) {
    run_.investigator().tried_explanation = false;
    run_.investigator().cancel();
  }
  if (std::exchange(sweep_ended_, false)) attempt("Not changed", [&] { run_.adopt_sweep(); });
}

FrameInput Controller::next_input(const Pointer& pointer) {
  FrameInput input =
      pointer.pull == 0 && !(run_.status().is_job && pointer.is_over_scene)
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

bool Controller::apply_draft() {
  const bool matters = !Mark{.changes = timing_changes(run_.settings(), draft)}.incidental() ||
                       draft.scene != run_.settings().scene ||
                       draft.named_local_sizes != run_.settings().named_local_sizes;
  const std::string scene = draft.scene;
  const bool switches = scene != run_.settings().scene;
  const bool applied = attempt("Not changed", [&] {
    chosen_scene(scenes_, draft).file_local_sizes(draft);
    run_.apply(draft);
    if (matters && controls.notice_is_error) controls.notice.clear();
  });
  applied_ = run_.settings();
  if (!applied) draft = applied_;
  // Its trial may have told more, but a key during the rebuild may have chosen another scene.
  if (draft.scene == applied_.scene) draft.job = applied_.job;
  if (switches) {
    search_.reset();
    controls.search_result.clear();
    controls.picked_frame.reset();
    if (applied) controls.baseline.reset();
    // They may not suit this device, so the next try starts afresh. A job has nothing else.
    if (!applied && scene != job_scene_name) shelved_.erase(scene);
  }
  list_job();
  return applied;
}

// Each scene comes back with the settings that it was left with.
void Controller::choose_scene(std::string_view name) {
  shelved_[draft.scene] = draft;
  draft.take(
      shelved_.try_emplace(std::string(name), Settings{.scene = std::string(name)}).first->second,
      of_scene);
}

void Controller::next_preset() {
  std::vector<Preset> presets = chosen_scene(scenes_, draft).presets;
  if (draft.renderer == Renderer::points)
    std::erase_if(presets, [](const Preset& preset) { return preset.effects.any(); });
  if (presets.empty() || draft.kernel) return;
  const auto now = std::ranges::find(presets, draft.preset, &Preset::name);
  const auto place = static_cast<size_t>(now == presets.end() ? 0 : now - presets.begin());
  draft.take_preset(presets[(place + 1) % presets.size()].name);
}

// The window keeps its size, and the user's kernel runs on.
void Controller::reset() {
  Settings fresh = live_defaults();
  if (draft.kernel)
    fresh.take({.scene = draft.scene, .kernel = draft.kernel, .job = draft.job}, of_scene);
  fresh.size = draft.size;
  draft = fresh;
  shelved_.clear();
  notify("All settings are back at their defaults.");
}

// Judges each count by the frame's work, so that vsync and the fps limit do not decide it.
void Controller::continue_search() {
  controls.searching = search_.has_value();
  if (!search_) return;
  if (search_->candidate() == run_.status().resolved.particles) {
    if (run_.history().frames_since_mark() < search_frames) return;
    run_.refresh();
    search_->record(run_.history().summary()[Timing::work].median);
  }
  while (const auto candidate = search_->candidate()) {
    draft.particles = candidate;
    if (apply_draft() || !search_) return;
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
  controls.baseline = {
      fmt::format(
          "{}, local size {}, {}{}", format_count(run.particles), local_size_name(run.local_size),
          name_of(run.build),
          run_.settings().kernel ? fmt::format(", v{}", run_.settings().kernel->version) : ""),
      summary[Timing::work], summary[run_.status().main_kernel()].median};
}

void Controller::open(const std::filesystem::path& dropped) {
  shelved_[draft.scene] = draft;
  const bool is_opened =
      attempt("Not loaded", [&] { loader_.open(dropped, draft, run_.status()); });
  controls.offer.reset();
  if (const auto& offer = loader_.offer()) {
    controls.offer = {offer->carried.kernel->name(),
                      valid_utf8(offer->carried.text(offer->settings.build_options))};
  } else if (is_opened && loader_.in_dry_run().empty() && apply_draft()) {
    notify("Loaded " + one_line(dropped.filename().string()));
  }
}

void Controller::reload_kernel() {
  attempt("Not changed", [&] {
    if (!loader_.poll(draft, run_.status())) return;
    const std::shared_ptr<const KernelFile> kernel = draft.kernel;
    if (apply_draft()) notify((kernel->version > 1 ? "Reloaded " : "Loaded ") + kernel->name());
  });
  controls.in_dry_run = loader_.in_dry_run();
  if (!controls.in_dry_run.empty()) controls.notice.clear();  // it was about an earlier version
}

bool Controller::lend(double spare_ms) {
  Investigator& investigator = run_.investigator();
  if (controls.source.open && !investigator.tried_explanation) run_.start(Task::explanation);
  // An experiment disturbs the frames, so a change gets its own figures first.
  if (asks_why_ && (run_.history().frames_since_mark() >= frames_before_experiment ||
                    run_.ms_since_change() > 3000)) {
    asks_why_ = false;
    search_.reset();
    run_.start(Task::diagnosis);
  }
  const bool busy = investigator.busy();
  attempt("Not measured", [&] { sweep_ended_ = investigator.lend(spare_ms) == Task::sweep; });
  const BackgroundJob* job = investigator.job();
  controls.sweeping = investigator.task() == Task::sweep;
  controls.diagnosing = asks_why_ || investigator.task() == Task::diagnosis;
  controls.source.running =
      investigator.task() == Task::explanation || investigator.task() == Task::fix;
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
