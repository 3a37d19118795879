#pragma once

#include <string>
#include <vector>

#include "demo/status/history.hpp"
#include "demo/status/status.hpp"
#include "demo/ui/command.hpp"
#include "demo/ui/theme.hpp"
#include "kernel/explain/explanation.hpp"
#include "kernel/fix/fix_outcome.hpp"
#include "labs/outcome.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

struct LabControls {
  std::vector<const LabInfo*> labs;
  size_t chosen = 0;
  std::string size;
  std::string picture;
  int threshold = LabOptions().threshold;
  bool running = false;
  bool open = false;         // the results cover the scene
  std::string shown_source;  // a variant's name
  ImTextureID picture_texture{};
};

struct SourceControls {
  bool open = false;  // the source covers the scene
  bool running = false;
  size_t chosen = 0;   // among the kernels
  std::string kernel;  // its name
  std::optional<Place> scrolled_to;
};

// A stretch of frames that the user has pinned, to see the live ones against.
struct Baseline {
  std::string label;
  Stats work;
  double kernel_ms = 0;
};

struct Choice {
  std::string_view name;
  std::string_view about;
};

struct SceneChoice : Choice {
  std::vector<Choice> presets;
};

constexpr auto video_kinds = name_list("mp4", "webm", "gif");

struct WellMarker {
  float x = 0;  // 0 to 1 across the window, from the top left
  float y = 0;
  bool attracts = true;
};

// One that came in a screenshot, and waits for a yes.
struct OfferedKernel {
  std::string name;
  std::string source;
};

// Live state that is not a setting, and is not saved.
struct Controls {
  std::vector<SceneChoice> scenes;
  std::vector<WellMarker> wells;
  bool live = false;
  bool paused = false;
  bool shows_hint = false;
  std::array<bool, 3> hint_tried{};
  bool recording = false;
  double recorded_seconds = 0;
  size_t video_kind = 0;
  double kept_share = 1;   // of the time that is due
  std::string busy;        // what the frame has long been waiting for
  std::string in_dry_run;  // a kernel's file
  bool help_open = false;
  bool searching = false;
  std::string search_result;
  std::optional<std::pair<std::string, double>> held_slider;  // a parameter, and where it is
  bool sweeping = false;
  bool diagnosing = false;
  std::string plotted_sweep;                // a kernel's name
  std::optional<RecentFrame> picked_frame;  // for its timeline
  std::string activity;                     // of an experiment that is running
  double activity_share = 0;
  std::optional<Baseline> baseline;
  LabControls lab;
  SourceControls source;
  std::optional<OfferedKernel> offer;
  std::string notice;
  bool notice_is_error = false;
  Stopwatch since_notice;
};

// All that the UI shows.
struct Shown {
  const Status& status;
  const Status& graphed;  // that goes with `history`, which a pause holds still
  const History& history;
  const Measurements& measured;
  std::span<const Explanation> explanations;
  const std::optional<FixOutcome>& fix;
  const LabOutcome& lab;
};

// All that a piece of UI may read and edit during one frame.
struct View : Shown {
  const Theme& theme;
  Controls& controls;
  Settings& draft;
  std::vector<Command> commands;
};

}  // namespace embers
