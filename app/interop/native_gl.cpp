#include "native_gl.hpp"

#include <array>

#include "opengl.hpp"
#include "system.hpp"

namespace embers::interop {
namespace {

struct WindowSystem {
  // Loading the library also makes its GetProcAddress global, which is where rusticl and Intel's
  // driver look for it.
  WindowSystem(NativeGl::Api kind, const char* library, const char* context, const char* display)
      : api(kind),
        get_context(library_symbol(library, context)),
        get_display(library_symbol(library, display)) {}

  NativeGl::Api api;
  void* get_context;
  void* get_display;
};

}  // namespace

// Asked at run time, because one build of GLFW uses GLX under X11 and EGL under Wayland.
NativeGl current_native_gl() {
  static const auto systems = std::to_array<WindowSystem>({
#if defined(_WIN32)
    {NativeGl::Api::wgl, "opengl32.dll", "wglGetCurrentContext", "wglGetCurrentDC"},
#elif defined(__APPLE__)
    {NativeGl::Api::cgl, "/System/Library/Frameworks/OpenGL.framework/OpenGL",
     "CGLGetCurrentContext", "CGLGetShareGroup"},
#else
    {NativeGl::Api::glx, "libGL.so.1", "glXGetCurrentContext", "glXGetCurrentDisplay"},
        {NativeGl::Api::egl, "libEGL.so.1", "eglGetCurrentContext", "eglGetCurrentDisplay"},
#endif
  });
  for (const auto& [api, get_context, get_display] : systems) {
    const intptr_t context =
        get_context == nullptr ? 0 : reinterpret_cast<Call<intptr_t>>(get_context)();
    if (context == 0) continue;
    return {api, context,
            api == NativeGl::Api::cgl
                ? reinterpret_cast<Call<intptr_t, intptr_t>>(get_display)(context)
                : reinterpret_cast<Call<intptr_t>>(get_display)()};
  }
  return {};
}

}  // namespace embers::interop
