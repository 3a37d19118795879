// cl_khr_gl_sharing: OpenCL wraps the GL object itself, and nothing is copied.
#include "system.hpp"
#include "way.hpp"

#ifndef __APPLE__
#include <CL/cl_gl.h>
#endif

namespace embers::interop {
namespace {

class GlSharing final : public Way {
 public:
  using Way::Way;

  void allocate(Object& buffer) override {
    gl.buffer_data(gl::array_buffer, static_cast<ptrdiff_t>(buffer.bytes), nullptr,
                   gl::dynamic_copy);
    gl.check("allocate the shared buffer");
    gl.finish();  // the storage must exist before OpenCL looks at it
    buffer.cl = make("clCreateFromGLBuffer", clReleaseMemObject, clCreateFromGLBuffer,
                     context.get(), CL_MEM_READ_WRITE, *buffer.gl);
  }

  Held<cl_mem> wrap_texture(unsigned texture) override {
    gl.finish();
    return make("clCreateFromGLTexture", clReleaseMemObject, clCreateFromGLTexture, context.get(),
                CL_MEM_READ_WRITE, gl::texture_2d, 0, texture);
  }

  // glFinish before and clFinish after is the only order that every driver honours. glFlush is not
  // enough, and several drivers have no implicit synchronisation or only a stub of cl_khr_gl_event.
  void acquire(Objects objects) override {
    gl.finish();
    check(hand_over(clEnqueueAcquireGLObjects, objects), "clEnqueueAcquireGLObjects");
  }

  void enqueue_release(Objects objects) override {
    check(hand_over(clEnqueueReleaseGLObjects, objects), "clEnqueueReleaseGLObjects");
  }

 private:
  cl_int hand_over(decltype(&clEnqueueAcquireGLObjects) call, Objects objects) const {
    std::vector<cl_mem> handles;
    for (const Object* object : objects) handles.push_back(object->cl.get());
    return call(queue.get(), static_cast<cl_uint>(handles.size()), handles.data(), 0, nullptr,
                nullptr);
  }
};

// Loading the library also makes its GetProcAddress global, which is where rusticl and Intel's
// driver look for it.
template <class... Arguments>
cl_context_properties ask(const char* library, const char* function, Arguments... arguments) {
  auto* call = library_function<cl_context_properties CL_API_CALL(Arguments...)>(library, function);
  return call == nullptr ? 0 : call(arguments...);
}

}  // namespace

std::vector<cl_context_properties> sharing_properties() {
#if defined(_WIN32)
  if (const auto context = ask("opengl32.dll", "wglGetCurrentContext"))
    return {CL_GL_CONTEXT_KHR, context, CL_WGL_HDC_KHR, ask("opengl32.dll", "wglGetCurrentDC")};
#elif defined(__APPLE__)
  constexpr const char* library = "/System/Library/Frameworks/OpenGL.framework/OpenGL";
  if (const auto context = ask(library, "CGLGetCurrentContext"))
    return {CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE,
            ask(library, "CGLGetShareGroup", context)};
#else
  // Asked at run time, because one build of GLFW uses GLX under X11 and EGL under Wayland.
  if (const auto context = ask("libGL.so.1", "glXGetCurrentContext")) {
    return {CL_GL_CONTEXT_KHR, context, CL_GLX_DISPLAY_KHR,
            ask("libGL.so.1", "glXGetCurrentDisplay")};
  }
  if (const auto context = ask("libEGL.so.1", "eglGetCurrentContext")) {
    return {CL_GL_CONTEXT_KHR, context, CL_EGL_DISPLAY_KHR,
            ask("libEGL.so.1", "eglGetCurrentDisplay")};
  }
#endif
  throw Error("no OpenGL context from GLX, EGL, WGL or CGL is current on this thread.");
}

std::shared_ptr<Way> way_by_gl_sharing(Link link) {
  return std::make_shared<GlSharing>(std::move(link));
}

}  // namespace embers::interop
