#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"
#include "base/range.hpp"
#include "base/text.hpp"
#include "demo/sharing/path_status.hpp"
#include "measure/device_facts.hpp"

namespace embers {

enum class Renderer { automatic, points, splat };
enum class StateLayout { automatic, full, compact };
enum class UiMode { panel, overlay, none, compact };
enum class Tab { none, why, sweep, limits, timings, labs, scene, look, kernel, device };

constexpr auto names_of(Renderer /*kind*/) { return name_list("auto", "points", "splat"); }
constexpr auto names_of(StateLayout /*kind*/) { return name_list("auto", "full", "compact"); }
constexpr auto names_of(UiMode /*kind*/) {
  return name_list("panel", "overlay", "none", "compact");
}

constexpr auto names_of(Tab /*kind*/) {
  return name_list("none", "why", "sweep", "limits", "timings", "labs", "scene", "look", "kernel",
                   "device");
}

constexpr uint64_t max_particles = 64 * gibi;
constexpr uint32_t max_items_per_work_item = 256;
constexpr int max_window_side = 8192;

struct CameraPose {
  static constexpr double max_pitch_degrees = 89;
  static constexpr double min_distance = 0.5;
  static constexpr double max_distance = 500;
  // Those two are for the built-in scenes. A job's numbers may be this much smaller or larger.
  static constexpr double widest_scale = 1e20;

  double yaw_degrees = 0;
  double pitch_degrees = 0;
  double distance = 1;
  std::array<double, 3> target{};
  bool operator==(const CameraPose&) const = default;
};

// Where the light that casts shadows comes from, in the angles of a CameraPose.
struct Sun {
  double yaw_degrees = -50;
  double pitch_degrees = 45;
  bool operator==(const Sun&) const = default;
};

// One of a scene's `--set` values.
struct Parameter {
  std::string_view name;
  std::string_view help;
  double initial;
  double min;
  double max;
  bool whole = false;
  enum class Cost { nothing, restart, rebuild } cost = Cost::nothing;  // of a change
  std::span<const std::string_view> choices;  // if it has any, its value is an index
  bool unused = false;                        // by the user's kernel
  // In place of `initial`, from the other parameters and the count. May be null.
  double (*fitted)(std::span<const double> values, uint64_t particles) = nullptr;
};

constexpr Parameter choice_parameter(std::string_view name, std::string_view help,
                                     std::span<const std::string_view> choices, double initial,
                                     Parameter::Cost cost) {
  return {name, help, initial, 0, static_cast<double>(choices.size() - 1), true, cost, choices};
}

// x, y, z and a mass, which repels if it is negative.
using Well = std::array<double, 4>;
constexpr size_t max_wells = 4;
constexpr double max_well_coordinate = 30;

constexpr Parameter exposure_range{"exposure", "Brighter or darker, in stops from -6 to 6", 0, -6,
                                   6};
constexpr Parameter glow_range{"glow", "Strength of the glow, 0 to 4", 1, 0, 4};

constexpr Parameter streaks_range{
    "streaks", "Length of the sparks' streaks, 0 to 4; 0 draws no sparks", 1, 0, 4};
constexpr Parameter trails_range{"trails", "Seconds in which a particle's trail fades, 0 to 10", 0,
                                 0, 10};
constexpr Parameter point_size_range{"point_size", "The width of a particle in pixels, 1 to 16", 1,
                                     1, 16};
constexpr Parameter shadow_range{
    "shadow", "How much the particles shade and hide each other, 0 to 16", 0, 0, 16};
constexpr Parameter aperture_range{
    "aperture", "How much is blurred before and behind the focus, 0 to 8", 0, 0, 8};
constexpr Parameter focus_range{
    "focus", "The depth that is sharp, over that of the camera's target, 0.1 to 4", 1, 0.1, 4};
constexpr Parameter speed_range{
    "speed", "The scene's seconds in one second of the live window, 0.01 to 16", 1, 0.01, 16};

// As an fps limit: the refresh rate of the window's monitor.
constexpr uint32_t monitor_rate = 0;

struct KernelFile;
struct JobScene;

// The name of the scene while a job runs.
constexpr std::string_view job_scene_name = "job";

// What the table of fields says of a setting. It may have several of these.
enum Trait : unsigned {
  of_scene = 1,         // each scene has its own
  of_machine = 2,       // a dropped file leaves it as it is
  of_look = 4,          // the Look page resets it
  untimed = 8,          // a change of it starts no new statistics
  incidental = 16,      // it does, but is nobody's experiment
  beside_kernels = 32,  // their work does not depend on it
};

// What the user asked for. An empty optional or string is "auto".
struct Settings {
  std::string scene = "fountain";
  std::string preset;
  std::optional<uint64_t> particles;
  std::optional<size_t> local_size;  // of the main kernel
  std::map<std::string, std::optional<size_t>, std::less<>> named_local_sizes;  // by kernel
  std::optional<uint32_t> items_per_work_item;
  StateLayout state = StateLayout::automatic;
  std::map<std::string, double, std::less<>> parameters;
  std::map<std::string, std::string, std::less<>> choices;  // parameters that take a word
  std::vector<Well> wells;
  std::optional<CameraPose> camera;
  double exposure_stops = exposure_range.initial;
  double glow = glow_range.initial;
  std::string palette;
  double streaks = streaks_range.initial;
  std::optional<double> trails;
  std::optional<double> point_size;
  std::optional<double> shadow;
  std::optional<Sun> sun;
  std::optional<double> aperture;
  std::optional<double> focus;
  bool denoise = true;
  bool refine = true;
  std::optional<Size> screenshot_size;
  bool drift = true;
  Build build = Build::release;
  std::string build_options;
  Interop interop = Interop::automatic;
  Renderer renderer = Renderer::automatic;
  std::string device;
  Size size{1280, 720};
  bool vsync = false;
  uint32_t seed = 1;
  std::optional<uint32_t> fps_limit = 60;  // empty is "off"
  double speed = speed_range.initial;
  UiMode ui = UiMode::panel;
  std::optional<double> ui_scale;
  Tab tab = Tab::none;
  std::shared_ptr<const KernelFile> kernel;  // in place of the scene's; never saved
  std::shared_ptr<const JobScene> job;       // that launches `kernel`, if any; never saved
  bool is_live = false;  // someone is watching, so "auto" may take more particles; never saved

  bool operator==(const Settings&) const = default;

  // A preset is shown whole, so what would win over it goes.
  void take_preset(std::string_view name) {
    preset = name;
    parameters.clear();
    choices.clear();
    palette.clear();
    camera.reset();
    shadow.reset();
    sun.reset();
    aperture.reset();
    focus.reset();
  }

  // From `other`, the settings that have one of these traits. A kernel and a job go with their
  // scene.
  void take(const Settings& other, unsigned traits);
};

// Where someone watches. Scripted runs keep the plain defaults, which never wait for a display.
inline Settings live_defaults() {
  return {.vsync = true, .fps_limit = monitor_rate, .is_live = true};
}

}  // namespace embers
