// A scene's description: all that the rest of Embers knows of it. docs/architecture.md says how to
// add one.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "demo/scenes/effects.hpp"
#include "demo/settings/palette.hpp"
#include "demo/settings/settings.hpp"
#include "demo/status/scene_clock.hpp"
#include "demo/status/status.hpp"
#include "measure/sweep.hpp"
#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

class Simulation;
struct ClContext;
struct ProgramSpec;

// A row of a scene's table of kernels, and so of the timings, the sweep and the report.
struct KernelInfo {
  // A banded kernel has a few work-items, each a band of the picture and a group of its own.
  // An unswept one takes any local size, but the sweep passes it over.
  enum class Shape { tunable, banded, banded_on_cpu, unswept };

  std::string_view name;
  std::string_view help;
  std::string_view function = name;  // its __kernel
  size_t gpu_local_size = 128;       // before any sweep
  size_t cpu_local_size = gpu_local_size;
  Shape shape = Shape::tunable;
  bool splits = true;     // see LaunchShape
  bool editable = true;   // a --kernel file can change what it does
  bool finishes = false;  // see KernelWork

  bool is_banded(bool on_cpu) const {
    return shape == Shape::banded || (shape == Shape::banded_on_cpu && on_cpu);
  }
  bool tunable(bool on_cpu) const { return shape != Shape::unswept && !is_banded(on_cpu); }
};

// A kernel with one part taken out, by a build in which `macro` is 1; in all others it is 0. That
// kernel is launched alone between whole frames, and must not spoil them.
struct Experiment {
  enum class Part { arithmetic, memory, atomics };

  std::string_view kernel;
  Part without;
  std::string_view macro;
  bool (*applies)(const ProgramSpec&) = nullptr;  // null for always
};

// One row of `embers bench`.
struct BenchCase {
  uint64_t particles;
  std::string_view set;        // as after --set
  uint32_t settle_frames = 0;  // that pass before any is timed
  uint32_t bare_steps = 0;     // from the start, timed on the host with nothing drawn
};

// The program is kernels/particle.cl, `before`, the scene's own file, `after`, and unless the scene
// draws solids, an output stage.
struct SceneCode {
  std::string_view file;
  std::string_view source;  // if empty, that of the embedded `file`
  std::string_view sequel;  // a shared file that counts as the end of it, also for --kernel
  std::vector<std::string_view> before;
  std::vector<std::string_view> after;
  std::string_view options;
  Defines (*defines)(const ProgramSpec&) = nullptr;
  std::string_view stored = "float";  // the type of the full state's elements
  // For --kernel: what the file must define, and the comment that --print-kernel opens with.
  std::vector<std::string_view> signatures;
  std::string_view guide =
      "// Embers launches each __kernel here, so keep their names and arguments. You have:\n";
};

// Another look for a scene. What it leaves empty is the scene's own.
struct Preset {
  std::string_view name;
  std::string_view about;
  std::string_view set;  // as after --set
  std::string_view palette;
  std::optional<CameraPose> camera;
  Effects effects;
};

struct Scene {
  std::string_view name;
  std::string_view about;
  std::string_view noun = "particles";
  std::unique_ptr<Simulation> (*make)(const ClContext&);
  SceneCode code;
  std::vector<KernelInfo> kernels;  // the main one first: `--local-size N` is its size
  std::vector<Experiment> experiments;
  std::vector<Remedy> remedies;  // for the main kernel; build options are added to those in use
  std::span<const Parameter> parameters;  // at most 15
  bool has_wells = false;
  bool draws_solids = false;  // and finishes the picture with kernels of its own
  bool is_job = false;
  bool draws_picture = false;  // a job's image, or its buffer of two dimensions

  // Bytes a particle. Only a scene that leaves the first at 0 has a compact layout too.
  uint64_t stored_bytes = 0;
  uint64_t scratch_bytes = 0;
  // It can be set up in full flow at any step, and its particles hold nothing but their motion.
  bool steady = false;
  // Revises the usual plan for this many particles, or throws InputError. May be null.
  void (*plan)(ProgramSpec&, const Settings&, uint64_t particles) = nullptr;

  uint64_t gpu_particles;
  uint64_t live_particles = 0;  // in the live window on the largest GPUs, if that is more
  uint64_t integrated_particles;
  uint64_t cpu_particles;
  // For settings under which the scene manages more than those. May be null.
  uint64_t (*revised_particles)(const Scene&, const Settings&, uint64_t usual) = nullptr;
  // A limit other than memory, and what may lift it, as after --set.
  uint64_t (*most_particles)(const Scene&, const Settings&, const DeviceFacts&) = nullptr;
  std::string_view way_past_most;
  std::string_view live_set;  // in the live window, unless the kernel is the user's
  std::vector<BenchCase> gpu_bench;
  std::vector<BenchCase> cpu_bench;
  std::string_view plain_set;  // what else makes it the plain way, as after --set

  CameraPose camera;
  SceneStyle style;
  std::vector<Preset> presets;  // the first changes nothing

  // These throw InputError.
  size_t kernel_index(std::string_view kernel) const;
  size_t parameter_index(std::string_view parameter) const;
  Preset preset(std::string_view wanted) const;  // the first for an empty name

  // The scene's, then any that the user's file declares. The file may be null.
  std::vector<Parameter> parameters_with(const KernelFile* file) const;

  // Checks the kernels that `settings` names, and makes the main one's size the local size.
  void file_local_sizes(Settings& settings) const;

  // Every parameter's value, in order. It refuses what this scene lacks, and a value out of range.
  // With `particles`, those that nobody has set are fitted to that count.
  std::vector<double> parameter_values(const Settings& settings, uint64_t particles = 0) const;

  // After a change of kernel: drops the values of sliders that are gone, or have another range.
  void drop_stale_parameters(Settings& settings) const;
};

using Scenes = std::span<const Scene* const>;

// These throw InputError.
const Scene& find_scene(Scenes scenes, std::string_view name);
const Scene& chosen_scene(Scenes scenes, const Settings& settings);  // which may be its job

// For a scene whose kernels take the mouse's pull.
constexpr Parameter hold_force_parameter{
    "hold_force", "1 keeps the force on at the centre of the view; -1 repels", 0, -1, 1, true};

// In demo/scenes/table.cpp.
Scenes built_in_scenes();

// The kernels of all these scenes and of any job, in the order of the columns of --csv.
std::vector<std::string_view> kernel_columns(Scenes scenes, const Settings& settings = {});

}  // namespace embers
