#include "demo/window/file_loader.hpp"

#include "base/text.hpp"
#include "demo/scenes/user_kernel.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {

void FileLoader::open(const std::filesystem::path& path, Settings& draft, const Status& status) {
  const std::string kind = lower_case(path.extension().string());
  if (kind == ".cl") {
    const auto kernel = std::make_shared<KernelFile>(load_kernel_file(path));
    Settings settings = draft;
    settings.take({.scene = std::string(scene_for(*kernel, scenes_).name), .kernel = kernel},
                  of_scene);
    watcher_ = KernelWatcher(kernel);
    candidate_is_new_ = true;
    return propose(settings, status);
  }
  if (kind != ".png" && kind != ".json") {
    throw InputError("{} is not a kernel (.cl), a screenshot (.png) or settings (.json).",
                     one_line(path.filename().string()));
  }
  std::string kernel;
  Settings loaded = load_settings(path, &kernel, draft);
  if (draft.kernel && draft.kernel->name() != kernel) loaded.kernel.reset();
  if (!kernel.empty() && !loaded.kernel)
    throw InputError("{} was made with {}. Drop that file first.",
                     one_line(path.filename().string()), one_line(kernel));
  loaded.take(draft, of_machine);
  draft = loaded;
}

void FileLoader::propose(Settings settings, const Status& status) {
  dry_run_.reset();
  candidate_.reset();
  find_scene(scenes_, settings.scene).drop_stale_parameters(settings);
  candidate_ = settings;
  if (settings.scene == status.scene) settings.renderer = status.resolved.renderer;
  if (tries_kernels_) dry_run_.emplace(settings, status.device_index);
}

bool FileLoader::poll(Settings& draft, const Status& status) {
  if (candidate_is_new_ || (draft.kernel && watcher_.watches(*draft.kernel))) {
    if (const auto edited = watcher_.poll()) {
      Settings settings = draft;
      if (candidate_is_new_)
        settings.take({.scene = std::string(scene_for(*edited, scenes_).name)}, of_scene);
      settings.kernel = edited;
      propose(settings, status);
    }
  } else if (draft.kernel) {
    watcher_ = KernelWatcher(draft.kernel);  // its scene has been chosen again
  }
  if (!candidate_ || (dry_run_ && !dry_run_->ended())) return false;
  const Settings passed = *std::exchange(candidate_, std::nullopt);
  if (dry_run_) dry_run_->require_passed();
  if (std::exchange(candidate_is_new_, false)) draft.take(passed, of_scene);
  if (draft.scene != passed.scene) return false;
  draft.kernel = passed.kernel;
  find_scene(scenes_, draft.scene).drop_stale_parameters(draft);
  return true;
}

}  // namespace embers
