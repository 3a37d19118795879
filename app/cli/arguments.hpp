#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "demo/run/carried_kernel.hpp"
#include "demo/run/memory.hpp"
#include "demo/scenes/scene.hpp"
#include "kernel/fix/fix.hpp"
#include "kernel/job/job.hpp"
#include "kernel/sweep/job_sweep.hpp"
#include "labs/outcome.hpp"

namespace embers {

struct Arguments : JobRequest {
  const struct Subcommand* command = nullptr;
  Scenes scenes;
  Settings settings;
  bool scene_is_named = false;
  bool size_is_named = false;
  bool checks_kernels = false;
  bool prints_kernel = false;
  bool device_is_saved = false;  // it came from --config, not from a flag
  bool interop_is_saved = false;

  bool headless = false;
  std::optional<uint64_t> frames;
  std::filesystem::path screenshot;
  std::filesystem::path json;  // "-" is stdout
  std::filesystem::path csv;
  std::filesystem::path trace;
  std::filesystem::path state_file;
  std::filesystem::path video;
  bool diagnoses = true;

  bool live = false;  // the window, for someone to watch
  std::optional<Settings>
      unremembered;  // from the flags alone, if `settings` has remembered ones too
  Memory memory;

  std::vector<std::filesystem::path> include_folders;
  std::filesystem::path config_file;
  std::string config_kernel;  // the name of the kernel that it was made with
  std::filesystem::path job_file;
  std::string job_local_size;            // as a flag gave it
  std::optional<CarriedKernel> carried;  // in the screenshot of --config
  bool is_trusted = false;
  bool shares_source = true;
  std::filesystem::path annotated;
  std::string scene_kernel;  // the one to explain; empty for the slowest

  FixRequest fixing;
  std::filesystem::path patch_file;
  std::filesystem::path fixed_file;

  std::vector<std::string> profiled;  // the command
  std::filesystem::path capture_folder;
  std::filesystem::path fix_folder;    // to write
  std::filesystem::path swaps_folder;  // to run with
  bool explains = true;

  std::string lab;  // empty lists them
  LabOptions lab_options;
  bool shows_source = false;
  bool has_threshold = false;
  std::filesystem::path corners_file;

  std::array<std::filesystem::path, 2> compared;
  std::optional<double> fail_percent;

  std::string shell;  // for completions

  const Scene& scene() const { return chosen_scene(scenes, settings); }
};

// Empty once it has printed the help or the version. Throws InputError, also for any output path
// that cannot be written, so that no run is wasted.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv, Scenes scenes);

}  // namespace embers
