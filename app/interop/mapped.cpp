// A persistent GL mapping that OpenCL wraps with CL_MEM_USE_HOST_PTR. A CPU device writes straight
// into it; a GPU may copy behind the scenes.
#include "interop/shared_buffers.hpp"

namespace embers {
namespace {

class Mapped final : public SharedBuffers {
 public:
  Mapped(const ClContext& context, std::vector<size_t> sizes)
      : SharedBuffers(context, std::move(sizes)) {
    constexpr GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    for (const size_t bytes : sizes_) {
      add_gl_buffer();
      glBufferStorage(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, access);
      check_gl("allocate the mapped buffer");
      void* memory = glMapBufferRange(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(bytes), access);
      check_gl("map the buffer");
      cl_.emplace_back(context.handle, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, memory);
    }
  }

  ~Mapped() override {
    for (size_t i = 0; i < views_.size(); ++i)
      clEnqueueUnmapMemObject(queue_(), cl_[i](), views_[i], 0, nullptr, nullptr);
    clFinish(queue_());  // OpenCL must be done with the memory before GL frees it
  }

  void acquire() override {
    glFinish();
    for (size_t i = 0; i < views_.size(); ++i) queue_.enqueueUnmapMemObject(cl_[i], views_[i]);
    views_.clear();
  }

  // The host's memory is only promised to hold the kernel's results while OpenCL has it mapped.
  void finish_release() override {
    for (size_t i = 0; i < cl_.size(); ++i) {
      views_.push_back(queue_.enqueueMapBuffer(cl_[i], CL_TRUE, CL_MAP_READ, 0, sizes_[i]));
    }
  }

 private:
  std::vector<void*> views_;
};

}  // namespace

std::string mapping_obstacle(const Device& /*device*/) {
  return GLAD_GL_ARB_buffer_storage != 0 ? "" : "OpenGL lacks GL_ARB_buffer_storage.";
}

std::unique_ptr<SharedBuffers> share_by_mapping(const ClContext& context,
                                                std::vector<size_t> sizes) {
  return std::make_unique<Mapped>(context, std::move(sizes));
}

}  // namespace embers
