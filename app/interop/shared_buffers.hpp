#pragma once

#include <memory>
#include <span>
#include <vector>

#include "interop/gl/gl_objects.hpp"
#include "measure/device/context.hpp"

namespace embers {

// Buffers that OpenCL writes and OpenGL reads. Each frame goes
//   acquire(), kernels on cl(), release(), drawing from gl()
// and neither side may touch them outside its turn. Nothing is kept from one turn to the next.
// They must be destroyed before the GL context, and are never resized: make new ones.
class SharedBuffers {
 public:
  SharedBuffers(const SharedBuffers&) = delete;
  SharedBuffers& operator=(const SharedBuffers&) = delete;
  virtual ~SharedBuffers() = default;

  virtual void acquire() = 0;
  // Returns once GL may read. It comes in two halves, so that a caller can time the kernels in
  // between. Queueing the first behind kernels that are still running saves NVIDIA 0.3 ms a frame.
  void release() {
    enqueue_release();
    finish_release();
  }
  virtual void enqueue_release() {}
  virtual void finish_release() { queue_.finish(); }

  std::span<const GlBuffer> gl() const { return gl_; }
  std::span<const cl::Buffer> cl() const { return cl_; }
  const std::vector<size_t>& sizes() const { return sizes_; }

 protected:
  SharedBuffers(const ClContext& context, std::vector<size_t> sizes)
      : queue_(context.queue), sizes_(std::move(sizes)) {}

  // Adds a GL buffer and leaves it bound to GL_ARRAY_BUFFER.
  GLuint add_gl_buffer() {
    glBindBuffer(GL_ARRAY_BUFFER, gl_.emplace_back().name());
    return gl_.back().name();
  }

  cl::CommandQueue queue_;
  std::vector<size_t> sizes_;
  std::vector<GlBuffer> gl_;
  std::vector<cl::Buffer> cl_;  // after gl_, so that each cl_mem goes before the buffer under it
};

// One file each. They throw where the path cannot work, but some drivers crash or exit instead:
// call one only after its trial has passed (see trial.hpp).
std::unique_ptr<SharedBuffers> share_by_gl_sharing(const ClContext& context,
                                                   std::vector<size_t> sizes);
std::unique_ptr<SharedBuffers> share_by_external_memory(const ClContext& context,
                                                        std::vector<size_t> sizes);
std::unique_ptr<SharedBuffers> share_by_mapping(const ClContext& context,
                                                std::vector<size_t> sizes);
std::unique_ptr<SharedBuffers> share_by_copying(const ClContext& context,
                                                std::vector<size_t> sizes);

// A context that gl-sharing can use, tied to the current GL context. It serves the other paths too.
ClContext context_shared_with_gl(const Device& device);

// What a path lacks here, as far as extension lists can tell; empty if nothing.
std::string external_memory_obstacle(const Device& device);
std::string mapping_obstacle(const Device& device);

}  // namespace embers
