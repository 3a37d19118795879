#pragma once

#include <string>
#include <vector>

#include "diagnose/explanation.hpp"
#include "measure/history.hpp"
#include "measure/status.hpp"
#include "measure/stopwatch.hpp"
#include "ui/command.hpp"
#include "ui/theme.hpp"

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
  size_t chosen = 0;  // among the kernels
  std::optional<Place> scrolled_to;
};

// A stretch of frames that the user has pinned, to see the live ones against.
struct Baseline {
  std::string label;
  std::vector<FrameSample> frames;  // oldest first
  Medians medians;
};

struct SceneChoice {
  std::string_view name;
  std::string_view about;
};

struct WellMarker {
  float x = 0;  // 0 to 1 across the window, from the top left
  float y = 0;
  bool attracts = true;
};

// Live state that is not a setting, and is not saved.
struct Controls {
  std::vector<SceneChoice> scenes;
  std::vector<WellMarker> wells;
  bool paused = false;
  bool help_open = false;
  bool searching = false;
  std::string search_result;
  bool sweeping = false;
  std::string activity;  // of an experiment that is running
  double activity_share = 0;
  std::optional<Baseline> baseline;
  LabControls lab;
  SourceControls source;
  std::string notice;
  bool notice_is_error = false;
  Stopwatch since_notice;
};

// All that a piece of UI may read and edit during one frame.
struct View {
  const Theme& theme;
  const Status& status;
  const History& history;
  const Findings& findings;
  std::span<const Explanation> explanations;
  Controls& controls;
  Settings& draft;
  std::vector<Command> commands;
};

}  // namespace embers
