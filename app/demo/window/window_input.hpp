#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>
#include <vector>

#include "demo/run/memory.hpp"
#include "demo/ui/command.hpp"

struct GLFWwindow;

namespace embers {

// A window's keys as commands. With no window there are none.
class WindowInput {
 public:
  explicit WindowInput(GLFWwindow* window);
  WindowInput(const WindowInput&) = delete;
  WindowInput& operator=(const WindowInput&) = delete;

  // While the user is `typing`, keys belong to the text field.
  std::vector<Command> poll(bool typing);

  // False while the window gets no events. Its size, scale and pointer are then as they were, and
  // asking would cost a round trip to an X server that is still busy with the last swap.
  bool stirred() const { return quiet_layouts_ < 3; }

  void stir() { quiet_layouts_ = 0; }
  void note_layout() { ++quiet_layouts_; }

  void wait_a_moment() const;
  void toggle_full_screen();
  bool is_full_screen() const;

  // The file last dropped on the window, once; else empty.
  std::filesystem::path take_dropped() { return std::exchange(dropped_, {}); }

  WindowPlace place() const;
  // Unless that is on no monitor.
  void move_to(WindowPlace place) const;

 private:
  void on_key(int key, int scancode);
  void on_character(unsigned character);

  GLFWwindow* window_;
  std::vector<Command> pressed_;
  uint64_t quiet_layouts_ = 0;
  std::filesystem::path dropped_;
  struct {
    int x, y, width, height;
  } windowed_{};
};

}  // namespace embers
