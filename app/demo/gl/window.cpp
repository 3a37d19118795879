#include <GLFW/glfw3.h>
#include <glad/gl.h>

#include <algorithm>

#include "base/error.hpp"
#include "demo/gl/surface.hpp"

namespace embers {
namespace {

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description == nullptr ? "no reason given" : description;
}

class Window final : public Surface {
 public:
  Window(Size size, SurfaceKind kind) {
    if (glfwInit() != GLFW_TRUE) {
      throw Error(
          "cannot open a display ({}). Set DISPLAY, or draw without one: embers --headless "
          "--screenshot shot.png",
          glfw_error());
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    // It then also keeps its apparent size when it moves to another monitor.
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    // Desktops find the icon by these.
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "embers");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "embers");
#ifdef GLFW_WAYLAND_APP_ID
    glfwWindowHintString(GLFW_WAYLAND_APP_ID, "embers");
#endif
    window_ = glfwCreateWindow(size.width, size.height, "Embers", nullptr, nullptr);
    if (window_ == nullptr) {
      const std::string reason = glfw_error();
      glfwTerminate();
      throw Error(
          "cannot open an OpenGL 3.3 window ({}). Install your GPU's OpenGL driver or Mesa "
          "(libgl1-mesa-dri), or try --headless.",
          reason);
    }
    glfwMakeContextCurrent(window_);
    gladLoadGL(glfwGetProcAddress);

    if (kind == SurfaceKind::scaled_window) size = fitted_to_monitor(Window::size());
    // `size` is in pixels, but macOS and Wayland size windows in larger units.
    Size units;
    glfwGetWindowSize(window_, &units.width, &units.height);
    if (const Size got = Window::size(); got != size && got.pixels() > 0)
      glfwSetWindowSize(window_, size.width * units.width / got.width,
                        size.height * units.height / got.height);
    if (kind != SurfaceKind::hidden_window) glfwShowWindow(window_);
  }

  ~Window() override {
    glfwDestroyWindow(window_);
    glfwTerminate();
  }

  Size size() const override {
    Size pixels;
    glfwGetFramebufferSize(window_, &pixels.width, &pixels.height);
    return pixels;
  }

  void swap() override { glfwSwapBuffers(window_); }
  void set_vsync(bool on) override { glfwSwapInterval(on ? 1 : 0); }
  double refresh_hz() const override {
    GLFWmonitor* monitor = monitor_under(window_);
    if (monitor == nullptr) monitor = glfwGetPrimaryMonitor();
    if (monitor != monitor_) {  // asking can stall an X server
      const GLFWvidmode* mode =
          (monitor_ = monitor) == nullptr ? nullptr : glfwGetVideoMode(monitor);
      refresh_hz_ = mode == nullptr ? 0 : mode->refreshRate;
    }
    return refresh_hz_;
  }

  GLFWwindow* window() const override { return window_; }

 private:
  // Shrunk, if need be, to leave room for the window's frame.
  Size fitted_to_monitor(Size pixels) const {
    GLFWmonitor* monitor = glfwGetPrimaryMonitor();
    Size area;
    Size units;
    if (monitor != nullptr)
      glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &area.width, &area.height);
    glfwGetWindowSize(window_, &units.width, &units.height);
    if (area.pixels() == 0 || (units.width <= area.width && units.height <= area.height))
      return pixels;
    const double share =
        0.92 * std::min(1.0 * area.width / units.width, 1.0 * area.height / units.height);
    return {static_cast<int>(share * pixels.width), static_cast<int>(share * pixels.height)};
  }

  GLFWwindow* window_ = nullptr;
  mutable GLFWmonitor* monitor_ = nullptr;
  mutable double refresh_hz_ = 0;
};

}  // namespace

GLFWmonitor* monitor_under(GLFWwindow* window) {
  if (GLFWmonitor* filled = glfwGetWindowMonitor(window)) return filled;
  int x = 0;
  int y = 0;
  Size size;
  glfwGetWindowPos(window, &x, &y);
  glfwGetWindowSize(window, &size.width, &size.height);
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (int i = 0; i < count; ++i) {
    int left = 0;
    int top = 0;
    Size area;
    glfwGetMonitorWorkarea(monitors[i], &left, &top, &area.width, &area.height);
    const int column = x + size.width / 2 - left;
    const int row = y + size.height / 2 - top;
    if (column >= 0 && column < area.width && row >= 0 && row < area.height) return monitors[i];
  }
  return nullptr;
}

std::unique_ptr<Surface> open_window(Size size, SurfaceKind kind) {
  return std::make_unique<Window>(size, kind);
}

}  // namespace embers
