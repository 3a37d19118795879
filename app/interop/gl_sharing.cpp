// cl_khr_gl_sharing: OpenCL wraps the GL buffer itself, and nothing is copied.
#include "base/error.hpp"
#include "interop/gl/native_gl.hpp"
#include "interop/shared_buffers.hpp"

namespace embers {
namespace {

constexpr cl_context_properties use_cgl_sharegroup_apple = 0x10000000;

class GlSharing final : public SharedBuffers {
 public:
  GlSharing(const ClContext& context, std::vector<size_t> sizes)
      : SharedBuffers(context, std::move(sizes)) {
    for (const size_t bytes : sizes_) {
      const GLuint buffer = add_gl_buffer();
      glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_COPY);
      check_gl("allocate the shared buffer");
      glFinish();  // the storage must exist before OpenCL looks at it
      cl_.push_back(cl::BufferGL(context.handle, CL_MEM_READ_WRITE, buffer));
    }
    objects_.assign(cl_.begin(), cl_.end());
  }

  // After a failure. A buffer must not be destroyed while it is acquired.
  ~GlSharing() override {
    for (const cl::Memory& object : objects_) {
      if (acquired_) clEnqueueReleaseGLObjects(queue_(), 1, &object(), 0, nullptr, nullptr);
    }
    clFinish(queue_());
  }

  // glFinish before and clFinish after is the only order that every driver honours. glFlush is not
  // enough, and several drivers have no implicit synchronisation or only a stub of cl_khr_gl_event.
  void acquire() override {
    glFinish();
    queue_.enqueueAcquireGLObjects(&objects_);
    acquired_ = true;
  }

  void enqueue_release() override {
    queue_.enqueueReleaseGLObjects(&objects_);
    acquired_ = false;
  }

 private:
  std::vector<cl::Memory> objects_;
  bool acquired_ = false;
};

std::vector<cl_context_properties> sharing_properties(const NativeGl& gl) {
  const auto context = reinterpret_cast<cl_context_properties>(gl.context);
  const auto display = reinterpret_cast<cl_context_properties>(gl.display);
  switch (gl.api) {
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

}  // namespace

ClContext context_shared_with_gl(const Device& device) {
  const auto gl = current_native_gl();
  if (!gl) throw Error("the GL context is not from GLX, EGL, WGL or CGL.");
  return ClContext(device, sharing_properties(*gl));
}

std::unique_ptr<SharedBuffers> share_by_gl_sharing(const ClContext& context,
                                                   std::vector<size_t> sizes) {
  return std::make_unique<GlSharing>(context, std::move(sizes));
}

}  // namespace embers
