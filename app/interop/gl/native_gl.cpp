#include "interop/gl/native_gl.hpp"

#include <array>

#include "base/system/system.hpp"

namespace embers {
namespace {

struct WindowSystem {
  NativeGl::Api api;
  const char* library;
  const char* get_context;
  const char* get_display;
};

// Asked at run time, because one GLFW build uses GLX under X11 and EGL under Wayland. Loading the
// library also makes its GetProcAddress global, which is where rusticl and Intel's driver look.
constexpr auto window_systems = std::to_array<WindowSystem>({
#if defined(_WIN32)
  {NativeGl::Api::wgl, "opengl32.dll", "wglGetCurrentContext", "wglGetCurrentDC"},
#elif defined(__APPLE__)
  {NativeGl::Api::cgl, "/System/Library/Frameworks/OpenGL.framework/OpenGL", "CGLGetCurrentContext",
   "CGLGetShareGroup"},
#else
  {NativeGl::Api::glx, "libGL.so.1", "glXGetCurrentContext", "glXGetCurrentDisplay"},
      {NativeGl::Api::egl, "libEGL.so.1", "eglGetCurrentContext", "eglGetCurrentDisplay"},
#endif
});

}  // namespace

std::optional<NativeGl> current_native_gl() {
  for (const auto& [api, library, get_context, get_display] : window_systems) {
    auto* current = library_function<void*()>(library, get_context);
    void* context = current == nullptr ? nullptr : current();
    if (context == nullptr) continue;
    void* display = api == NativeGl::Api::cgl
                        ? library_function<void*(void*)>(library, get_display)(context)
                        : library_function<void*()>(library, get_display)();
    return NativeGl{api, context, display};
  }
  return std::nullopt;
}

}  // namespace embers
