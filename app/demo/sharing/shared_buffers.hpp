#pragma once

#include <span>
#include <vector>

#include "demo/gl/surface.hpp"
#include "measure/device/context.hpp"

namespace embers {

// A scene's outputs, which OpenCL writes during a turn and OpenGL then draws. They must be
// destroyed before the GL context.
class SharedBuffers {
 public:
  // Some drivers crash or exit where a path cannot work, so it must have passed its trial.
  SharedBuffers(const ClContext& context, Interop path, std::vector<size_t> sizes)
      : sizes_(std::move(sizes)) {
    const interop::Context sharing(gl_function, context.queue(), path_of(path), true);
    for (const size_t bytes : sizes_) {
      shared_.push_back(sharing.buffer(bytes));
      gl_.push_back(shared_.back().gl());
      cl_.emplace_back(shared_.back().cl(), true);
    }
  }

  [[nodiscard]] interop::Turn acquire() const { return interop::Turn(shared_); }

  std::span<const unsigned> gl() const { return gl_; }
  std::span<const cl::Buffer> cl() const { return cl_; }
  const std::vector<size_t>& sizes() const { return sizes_; }

 private:
  std::vector<size_t> sizes_;
  std::vector<interop::Shared> shared_;
  std::vector<unsigned> gl_;
  std::vector<cl::Buffer> cl_;  // last, so that each cl_mem goes before the buffer under it
};

}  // namespace embers
