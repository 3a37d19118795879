// A persistent GL mapping that OpenCL wraps with CL_MEM_USE_HOST_PTR. A CPU device writes straight
// into it; a GPU may copy behind the scenes.
#include "way.hpp"

namespace embers::interop {
namespace {

class Mapped final : public Way {
 public:
  using Way::Way;

  void allocate(Object& buffer) override {
    constexpr unsigned access =
        gl::map_read_bit | gl::map_write_bit | gl::map_persistent_bit | gl::map_coherent_bit;
    const bool gl_writes = buffer.writers == Writers::both;
    const auto bytes = static_cast<ptrdiff_t>(buffer.bytes);
    gl.buffer_storage(gl::array_buffer, bytes, nullptr,
                      gl_writes ? access | gl::dynamic_storage_bit : access);
    gl.check("allocate the mapped buffer");
    void* memory = gl.map_buffer_range(gl::array_buffer, 0, bytes, access);
    gl.check("map the buffer");
    buffer.cl = make("clCreateBuffer", clReleaseMemObject, clCreateBuffer, context.get(),
                     CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, buffer.bytes, memory);
    if (gl_writes) map(buffer);
  }

  void let_go(Object& buffer) noexcept override { unmap(buffer); }

  void acquire(Objects buffers) override {
    gl.finish();
    for (Object* buffer : buffers) check(unmap(*buffer), "clEnqueueUnmapMemObject");
  }

  void finish_release(Objects buffers) override {
    for (Object* buffer : buffers) map(*buffer);
  }

 private:
  // The host's memory is only promised to be the buffer's while OpenCL has it mapped.
  void map(Object& buffer) const {
    if (buffer.view != nullptr) return;
    const cl_map_flags flags = CL_MAP_READ | (buffer.writers == Writers::both ? CL_MAP_WRITE : 0);
    cl_int status = CL_SUCCESS;
    buffer.view = clEnqueueMapBuffer(queue.get(), buffer.cl.get(), CL_TRUE, flags, 0, buffer.bytes,
                                     0, nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
  }

  cl_int unmap(Object& buffer) const {
    if (buffer.view == nullptr) return CL_SUCCESS;
    const cl_int status =
        clEnqueueUnmapMemObject(queue.get(), buffer.cl.get(), buffer.view, 0, nullptr, nullptr);
    if (status == CL_SUCCESS) buffer.view = nullptr;
    return status;
  }
};

}  // namespace

std::shared_ptr<Way> way_by_mapping(Link link) { return std::make_shared<Mapped>(std::move(link)); }

}  // namespace embers::interop
