#pragma once

#include <cstdint>

namespace embers::interop {

// The window system's handles for an OpenGL context.
struct NativeGl {
  enum class Api { glx, egl, wgl, cgl };
  Api api = Api::glx;
  intptr_t context = 0;
  intptr_t display = 0;  // the X or EGL display, the WGL device context or the CGL share group
};

// Of the context that is current on this thread; zeros if none is.
NativeGl current_native_gl();

}  // namespace embers::interop
