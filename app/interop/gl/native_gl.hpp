#pragma once

#include <optional>

namespace embers {

// The window system's handles for a GL context, which OpenCL needs in order to share with it.
struct NativeGl {
  enum class Api { glx, egl, wgl, cgl };
  Api api;
  void* context;
  void* display;  // the X or EGL display, the WGL device context or the CGL share group
};

// For the context that is current on this thread.
std::optional<NativeGl> current_native_gl();

}  // namespace embers
