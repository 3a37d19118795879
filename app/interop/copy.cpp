// Two separate buffers, and a copy through the host in every frame. It works everywhere.
#include "interop/shared_buffers.hpp"

namespace embers {
namespace {

class Copy final : public SharedBuffers {
 public:
  Copy(const ClContext& context, std::vector<size_t> sizes)
      : SharedBuffers(context, std::move(sizes)) {
    for (const size_t bytes : sizes_) {
      add_gl_buffer();
      glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_STREAM_DRAW);
      check_gl("allocate the buffer");
      cl_.emplace_back(context.handle, CL_MEM_READ_WRITE, bytes);
    }
  }

  void acquire() override {}

  // Reading straight into GL's mapping saves the copy that a staging array would add.
  void finish_release() override {
    for (size_t i = 0; i < cl_.size(); ++i) {
      glBindBuffer(GL_ARRAY_BUFFER, gl_[i].name());
      void* memory = glMapBufferRange(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(sizes_[i]),
                                      GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
      check_gl("map the buffer");
      queue_.enqueueReadBuffer(cl_[i], CL_TRUE, 0, sizes_[i], memory);
      glUnmapBuffer(GL_ARRAY_BUFFER);
    }
  }
};

}  // namespace

std::unique_ptr<SharedBuffers> share_by_copying(const ClContext& context,
                                                std::vector<size_t> sizes) {
  return std::make_unique<Copy>(context, std::move(sizes));
}

}  // namespace embers
