#pragma once

namespace embers {

// What a key or a button asks for, where that is more than editing one setting.
enum class Command {
  smaller_local_size,
  larger_local_size,
  toggle_build,
  next_ui,
  compact_ui,
  next_tab,
  why,
  next_preset,
  reset,
  record,
  pause,
  one_frame,
  restart,
  screenshot,
  full_screen,
  help,
  search_count,
  sweep,
  diagnose,
  explain,
  explain_again,
  copy_explanation,
  find_fix,
  copy_patch,
  run_offer,
  run_lab,
  copy_lab,
  pin_baseline,
  copy_markdown,
  copy_command_line,
  escape,
  quit,
  first_scene,  // the others follow, in the order of their table
};

constexpr Command scene_command(int place) {
  return static_cast<Command>(static_cast<int>(Command::first_scene) + place);
}

}  // namespace embers
