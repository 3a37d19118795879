#pragma once

#include <vector>

#include "ui/command.hpp"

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

  void wait_a_moment() const;
  void toggle_full_screen();

 private:
  void on_key(int key, int scancode);
  void on_character(unsigned character);

  GLFWwindow* window_;
  std::vector<Command> pressed_;
  struct {
    int x, y, width, height;
  } windowed_{};
};

}  // namespace embers
