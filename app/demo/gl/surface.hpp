#pragma once

#include <memory>

#include "base/files/png.hpp"
#include "demo/sharing/path_status.hpp"

struct GLFWmonitor;
struct GLFWwindow;

namespace embers {

// An OpenGL 3.3 core context, current on this thread, with a framebuffer to draw into.
class Surface {
 public:
  Surface() = default;
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  virtual ~Surface() = default;

  virtual Size size() const = 0;  // in pixels
  virtual unsigned framebuffer() const { return 0; }
  virtual void swap() = 0;
  virtual void set_vsync(bool on) = 0;
  virtual double refresh_hz() const { return 0; }  // of the display; 0 if unknown
  virtual GLFWwindow* window() const = 0;          // null off screen
};

// A scaled window is as much larger than `size` as its monitor wants things.
enum class SurfaceKind { window, scaled_window, hidden_window, offscreen };

// These throw Error.
std::unique_ptr<Surface> open_window(Size size, SurfaceKind kind);
std::unique_ptr<Surface> open_egl_pbuffer(Size size);
std::unique_ptr<Surface> open_behind_hidden_window(Size size);

// Off screen is through EGL, and without that behind a hidden window.
std::unique_ptr<Surface> open_surface(SurfaceKind kind, Size size);

// For commands that show nothing: a hidden window, else off screen, else null with a message.
std::unique_ptr<Surface> any_surface(bool headless);

// Of the current context.
void* gl_function(const char* name);
GlFacts current_gl_facts();
Picture read_framebuffer(unsigned framebuffer, Size size);

// The one that has the window's centre; null if none has.
GLFWmonitor* monitor_under(GLFWwindow* window);

}  // namespace embers
