#include <GLFW/glfw3.h>
#include <glad/egl.h>
#include <glad/gl.h>

#include <array>

#include "base/error.hpp"
#include "demo/gl/surface.hpp"

namespace embers {
namespace {

// A pbuffer on an EGL device, which needs no display server.
class EglPbuffer final : public Surface {
 public:
  EglPbuffer(EGLDeviceEXT device, Size size)
      : size_(size), display_(eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr)) {}

  ~EglPbuffer() override {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display_);
  }

  bool start() {
    if (eglInitialize(display_, nullptr, nullptr) != EGL_TRUE || gladLoaderLoadEGL(display_) == 0)
      return false;
    constexpr std::array wanted{EGL_SURFACE_TYPE,
                                EGL_PBUFFER_BIT,
                                EGL_RENDERABLE_TYPE,
                                EGL_OPENGL_BIT,
                                EGL_RED_SIZE,
                                8,
                                EGL_GREEN_SIZE,
                                8,
                                EGL_BLUE_SIZE,
                                8,
                                EGL_NONE};
    std::array<EGLConfig, 256> configs{};
    EGLint count = 0;
    eglChooseConfig(display_, wanted.data(), configs.data(), configs.size(), &count);
    for (EGLConfig config : std::span(configs).first(count)) {
      // Deeper ones are listed first, and would round differently from a window.
      EGLint red_bits = 0;
      eglGetConfigAttrib(display_, config, EGL_RED_SIZE, &red_bits);
      if (red_bits == 8) return make_current(config);
    }
    return false;
  }

  Size size() const override { return size_; }
  void swap() override {}
  void set_vsync(bool /*on*/) override {}
  GLFWwindow* window() const override { return nullptr; }

 private:
  bool make_current(EGLConfig config) {
    constexpr std::array version{EGL_CONTEXT_MAJOR_VERSION,
                                 3,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 3,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                 EGL_NONE};
    const std::array extent{EGL_WIDTH, size_.width, EGL_HEIGHT, size_.height, EGL_NONE};
    eglBindAPI(EGL_OPENGL_API);
    EGLContext context = eglCreateContext(display_, config, EGL_NO_CONTEXT, version.data());
    EGLSurface surface = eglCreatePbufferSurface(display_, config, extent.data());
    return context != EGL_NO_CONTEXT && surface != EGL_NO_SURFACE &&
           eglMakeCurrent(display_, surface, surface, context) == EGL_TRUE &&
           gladLoadGL(eglGetProcAddress) != 0;
  }

  Size size_;
  EGLDisplay display_;
};

}  // namespace

// A context that is not from here is GLFW's.
void* gl_function(const char* name) {
  const bool is_egl = eglGetCurrentContext != nullptr && eglGetCurrentContext() != EGL_NO_CONTEXT;
  return reinterpret_cast<void*>(is_egl ? eglGetProcAddress(name) : glfwGetProcAddress(name));
}

std::unique_ptr<Surface> open_egl_pbuffer(Size size) {
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  if (gladLoaderLoadEGL(EGL_NO_DISPLAY) != 0 && GLAD_EGL_EXT_device_base != 0 &&
      GLAD_EGL_EXT_platform_device != 0) {
    eglQueryDevicesEXT(devices.size(), devices.data(), &count);
  }
  std::string last_error;
  // Drivers list their hardware before Mesa's software device.
  for (EGLDeviceEXT device : std::span(devices).first(count)) {
    auto surface = std::make_unique<EglPbuffer>(device, size);
    if (surface->start()) return surface;
    last_error = fmt::format(" (EGL error {:#x})", eglGetError());
  }
  throw Error(
      "cannot draw off screen: none of {} EGL devices gives OpenGL 3.3 at {}x{}{}. Install libegl1 "
      "with your GPU's driver, or with libegl-mesa0 and libgl1-mesa-dri.",
      count, size.width, size.height, last_error);
}

}  // namespace embers
