#include "demo/window/window_input.hpp"

#include <GLFW/glfw3.h>

#include <string_view>
#include <utility>

#include "demo/gl/surface.hpp"

namespace embers {
namespace {

WindowInput& input_of(GLFWwindow* window) {
  return *static_cast<WindowInput*>(glfwGetWindowUserPointer(window));
}

}  // namespace

WindowInput::WindowInput(GLFWwindow* window) : window_(window) {
  if (window == nullptr) return;
  glfwSetWindowUserPointer(window, this);
  constexpr auto stir = [](GLFWwindow* source, auto... /*event*/) { input_of(source).stir(); };
  glfwSetCursorPosCallback(window, stir);
  glfwSetCursorEnterCallback(window, stir);
  glfwSetMouseButtonCallback(window, stir);
  glfwSetScrollCallback(window, stir);
  glfwSetWindowFocusCallback(window, stir);
  glfwSetWindowIconifyCallback(window, stir);
  glfwSetFramebufferSizeCallback(window, stir);
  glfwSetWindowContentScaleCallback(window, stir);
  glfwSetKeyCallback(window,
                     [](GLFWwindow* source, int key, int scancode, int action, int modifiers) {
                       input_of(source).stir();
                       if (action == GLFW_PRESS &&
                           (modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_ALT | GLFW_MOD_SUPER)) == 0) {
                         input_of(source).on_key(key, scancode);
                       }
                     });
  glfwSetWindowRefreshCallback(window, stir);
  glfwSetDropCallback(window, [](GLFWwindow* source, int count, const char** paths) {
    if (count > 0) input_of(source).dropped_ = reinterpret_cast<const char8_t*>(paths[0]);
  });
  glfwSetCharCallback(window, [](GLFWwindow* source, unsigned character) {
    input_of(source).on_character(character);
  });
}

void WindowInput::on_key(int key, int scancode) {
  if (key == GLFW_KEY_SPACE) pressed_.push_back(Command::pause);
  for (const int first : {GLFW_KEY_1, GLFW_KEY_KP_1}) {
    if (key >= first && key < first + 9) pressed_.push_back(scene_command(key - first));
  }
  if (key == GLFW_KEY_F1) pressed_.push_back(Command::help);
  if (key == GLFW_KEY_F11) pressed_.push_back(Command::full_screen);
  if (key == GLFW_KEY_F12) pressed_.push_back(Command::screenshot);
  if (key == GLFW_KEY_ESCAPE) pressed_.push_back(Command::escape);

  // By the letter on the key, whatever the keyboard's layout.
  const char* name = key == GLFW_KEY_UNKNOWN ? nullptr : glfwGetKeyName(key, scancode);
  const std::string_view letter = name == nullptr ? "" : name;
  if (letter == "c") pressed_.push_back(Command::compact_ui);
  if (letter == "d") pressed_.push_back(Command::toggle_build);
  if (letter == "e") pressed_.push_back(Command::explain);
  if (letter == "h") pressed_.push_back(Command::next_ui);
  if (letter == "p") pressed_.push_back(Command::screenshot);
  if (letter == "r") pressed_.push_back(Command::restart);
  if (letter == "s") pressed_.push_back(Command::sweep);
  if (letter == "t") pressed_.push_back(Command::next_tab);
  if (letter == "n") pressed_.push_back(Command::next_preset);
  if (letter == "v") pressed_.push_back(Command::record);
  if (letter == "w") pressed_.push_back(Command::why);
}

// These repeat while held, and on many layouts they need a modifier.
void WindowInput::on_character(unsigned character) {
  if (character == '[') pressed_.push_back(Command::smaller_local_size);
  if (character == ']') pressed_.push_back(Command::larger_local_size);
  if (character == '.') pressed_.push_back(Command::one_frame);
}

std::vector<Command> WindowInput::poll(bool typing) {
  if (window_ == nullptr) return {};
  glfwPollEvents();
  if (typing)
    std::erase_if(pressed_, [](Command command) { return command != Command::full_screen; });
  if (glfwWindowShouldClose(window_) != 0) pressed_.push_back(Command::quit);
  return std::exchange(pressed_, {});
}

void WindowInput::wait_a_moment() const {
  if (window_ != nullptr) glfwWaitEventsTimeout(0.1);
}

WindowPlace WindowInput::place() const {
  WindowPlace corner{windowed_.x, windowed_.y};
  if (!is_full_screen()) glfwGetWindowPos(window_, corner.data(), &corner[1]);
  return corner;
}

void WindowInput::move_to(WindowPlace place) const {
  const WindowPlace before = WindowInput::place();
  glfwSetWindowPos(window_, place[0], place[1]);
  if (monitor_under(window_) == nullptr) glfwSetWindowPos(window_, before[0], before[1]);
}

bool WindowInput::is_full_screen() const {
  return window_ != nullptr && glfwGetWindowMonitor(window_) != nullptr;
}

void WindowInput::toggle_full_screen() {
  auto& [x, y, width, height] = windowed_;
  if (is_full_screen()) {
    glfwSetWindowMonitor(window_, nullptr, x, y, width, height, GLFW_DONT_CARE);
    return;
  }
  glfwGetWindowPos(window_, &x, &y);
  glfwGetWindowSize(window_, &width, &height);

  GLFWmonitor* chosen = monitor_under(window_);
  if (chosen == nullptr) chosen = glfwGetPrimaryMonitor();
  if (chosen == nullptr) return;
  const GLFWvidmode* mode = glfwGetVideoMode(chosen);
  glfwSetWindowMonitor(window_, chosen, 0, 0, mode->width, mode->height, mode->refreshRate);
}

}  // namespace embers
