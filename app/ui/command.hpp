#pragma once

namespace embers {

// What a key or a button asks for, where that is more than editing one setting.
enum class Command {
  smaller_local_size,
  larger_local_size,
  scene_1,
  scene_2,
  scene_3,
  scene_4,
  toggle_build,
  next_ui,
  pause,
  step,
  restart,
  screenshot,
  full_screen,
  help,
  search_count,
  sweep,
  diagnose,
  run_lab,
  copy_lab,
  pin_baseline,
  copy_markdown,
  copy_command_line,
  escape,
  quit,
};

}  // namespace embers
