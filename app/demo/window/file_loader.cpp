#include "demo/window/file_loader.hpp"

#include "base/files/input_file.hpp"
#include "base/text.hpp"
#include "demo/scenes/effects.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "demo/scenes/user_kernel.hpp"
#include "demo/settings/settings_fields.hpp"
#include "kernel/job/job_file.hpp"

namespace embers {
namespace {

std::optional<JobRecipe> recipe_of(const Settings& settings) {
  return settings.job ? std::optional(settings.job->recipe) : std::nullopt;
}

bool is_job_file(const std::filesystem::path& path) try {
  const Json object = parse_json(read_file(path, max_job_bytes));
  return object.contains("kernel") && !object.contains("device");
} catch (const InputError&) {
  return false;
}

}  // namespace

FileLoader::FileLoader(Scenes scenes, const Settings& start, bool tries_kernels)
    : scenes_(scenes), tries_kernels_(tries_kernels) {
  watch(start.kernel, recipe_of(start));
}

void FileLoader::watch(const std::shared_ptr<const KernelFile>& kernel,
                       const std::optional<JobRecipe>& recipe) {
  watcher_ = KernelWatcher(kernel, recipe && !recipe->flags.kernel ? recipe->file : "");
  recipe_ = recipe;
}

// An edit may give a file a launch of its own, or take that away.
Settings FileLoader::with_kernel(Settings settings, const std::shared_ptr<const KernelFile>& kernel,
                                 bool is_new) const {
  const bool is_job = declares_launch(*kernel) ||
                      (recipe_ && (!recipe_->file.empty() || !recipe_->flags.global.empty() ||
                                   !recipe_->flags.steps.empty()));
  if (is_new || is_job != (settings.job != nullptr))
    settings.take(
        {.scene = std::string(is_job ? job_scene_name : scene_for(*kernel, scenes_).name)},
        of_scene);
  settings.kernel = kernel;
  if (is_job) take_job(settings, recipe_.value_or(JobRecipe{.is_watched = true}), kernel);
  return settings;
}

void FileLoader::open(const std::filesystem::path& path, Settings& draft, const Status& status) {
  const std::string kind = lower_case(path.extension().string());
  offer_.reset();
  if (const bool is_job = kind == ".json" && is_job_file(path); is_job || kind == ".cl") {
    const auto kernel =
        is_job ? load_job(path).kernel : std::make_shared<const KernelFile>(load_kernel_file(path));
    watch(kernel, is_job ? std::optional(JobRecipe{path}) : std::nullopt);
    candidate_is_new_ = true;
    candidate_is_whole_ = false;
    return propose(with_kernel(draft, kernel, true), status);
  }
  if (kind != ".png" && kind != ".json") {
    throw InputError("{} is not a kernel (.cl), a screenshot (.png), or a job or settings (.json).",
                     one_line(path.filename().string()));
  }
  std::string kernel;
  Settings loaded = load_settings(path, &kernel, draft);
  loaded.take(draft, of_machine);
  const bool is_running =
      draft.kernel && draft.kernel->name() == kernel && draft.scene == loaded.scene;
  if (auto carried = load_carried_kernel(path);
      carried && !(is_running && carried->kernel->code == draft.kernel->code)) {
    offer_ = {std::move(*carried), loaded};
    return;
  }
  if (!is_running) std::tie(loaded.kernel, loaded.job) = std::pair(nullptr, nullptr);
  if (!kernel.empty() && !loaded.kernel)
    throw InputError("{} was made with {}. Drop that file first.",
                     one_line(path.filename().string()), one_line(kernel));
  draft = loaded;
}

void FileLoader::accept_offer(const Status& status) {
  if (!offer_) return;
  auto [carried, settings] = *std::exchange(offer_, std::nullopt);
  settings.kernel = carried.kernel;
  settings.job = nullptr;
  if (carried.job) take_job(settings, {.given = carried.job}, carried.kernel);
  watch(nullptr, std::nullopt);
  candidate_is_new_ = candidate_is_whole_ = true;
  propose(settings, status);
}

void FileLoader::propose(Settings settings, const Status& status) {
  dry_run_.reset();
  candidate_.reset();
  chosen_scene(scenes_, settings).drop_stale_parameters(settings);
  chosen_scene(scenes_, settings).parameter_values(settings);  // for the mistakes in its comments
  candidate_ = settings;
  if (settings.scene == status.scene &&
      !effects_of(chosen_scene(scenes_, settings), settings, status.resolved.particles).any())
    settings.renderer = status.resolved.renderer;
  if (tries_kernels_ || settings.job) dry_run_.emplace(settings, status.device_index);
}

bool FileLoader::poll(Settings& draft, const Status& status) {
  if (candidate_is_new_ || (draft.kernel && watcher_.watches(*draft.kernel))) {
    if (const auto edited = watcher_.poll()) {
      const Settings settings = with_kernel(draft, edited, candidate_is_new_);
      candidate_is_new_ |= settings.scene != draft.scene;
      propose(settings, status);
    }
  } else if (draft.kernel) {
    watch(draft.kernel, recipe_of(draft));  // its scene has been chosen again
  }
  if (!candidate_ || (dry_run_ && !dry_run_->ended())) return false;
  Settings passed = *std::exchange(candidate_, std::nullopt);
  if (dry_run_) passed.job = dry_run_->require_passed();
  if (std::exchange(candidate_is_whole_, false)) {
    passed.take(draft, of_machine);
    draft = passed;
  }
  if (std::exchange(candidate_is_new_, false)) draft.take(passed, of_scene);
  if (draft.scene != passed.scene) return false;
  if (passed.job)  // only these have been tried
    std::tie(draft.local_size, draft.named_local_sizes) =
        std::tie(passed.local_size, passed.named_local_sizes);
  std::tie(draft.kernel, draft.job) = std::tie(passed.kernel, passed.job);
  chosen_scene(scenes_, draft).drop_stale_parameters(draft);
  return true;
}

}  // namespace embers
