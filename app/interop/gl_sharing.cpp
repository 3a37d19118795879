// cl_khr_gl_sharing: OpenCL wraps the GL object itself, and nothing is copied.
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

constexpr cl_context_properties use_cgl_sharegroup_apple = 0x10000000;

}  // namespace

std::vector<cl_context_properties> sharing_properties() {
  const auto [api, context, display] = current_native_gl();
  if (context == 0)
    throw Error("no OpenGL context from GLX, EGL, WGL or CGL is current on this thread.");
  switch (api) {
    case NativeGl::Api::glx:
      return {CL_GL_CONTEXT_KHR, context, CL_GLX_DISPLAY_KHR, display};
    case NativeGl::Api::egl:
      return {CL_GL_CONTEXT_KHR, context, CL_EGL_DISPLAY_KHR, display};
    case NativeGl::Api::wgl:
      return {CL_GL_CONTEXT_KHR, context, CL_WGL_HDC_KHR, display};
    case NativeGl::Api::cgl:
      return {use_cgl_sharegroup_apple, display};
  }
  return {};
}

std::shared_ptr<Way> way_by_gl_sharing(Link link) {
  return std::make_shared<GlSharing>(std::move(link));
}

}  // namespace embers::interop
