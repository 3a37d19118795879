// Two separate buffers, and a copy through the host in every turn. It works everywhere.
#include "way.hpp"

namespace embers::interop {
namespace {

class Copy final : public Way {
 public:
  using Way::Way;

  void allocate(Object& buffer) override {
    gl.buffer_data(gl::array_buffer, static_cast<ptrdiff_t>(buffer.bytes), nullptr,
                   gl::stream_draw);
    gl.check("allocate the buffer");
    buffer.cl = make("clCreateBuffer", clReleaseMemObject, clCreateBuffer, context.get(),
                     CL_MEM_READ_WRITE, buffer.bytes, nullptr);
  }

  void acquire(Objects buffers) override {
    for (const Object* buffer : buffers) {
      if (buffer->writers == Writers::both)
        transfer(*buffer, gl::map_read_bit, clEnqueueWriteBuffer, "clEnqueueWriteBuffer");
    }
  }

  void finish_release(Objects buffers) override {
    for (const Object* buffer : buffers) {
      transfer(*buffer, gl::map_write_bit | gl::map_invalidate_buffer_bit, clEnqueueReadBuffer,
               "clEnqueueReadBuffer");
    }
  }

 private:
  // Going straight through GL's mapping saves the copy that a staging array would add.
  template <class Enqueue>
  void transfer(const Object& buffer, unsigned access, Enqueue enqueue, const char* call) const {
    const Bound bound(gl, gl::array_buffer, *buffer.gl);
    void* memory =
        gl.map_buffer_range(gl::array_buffer, 0, static_cast<ptrdiff_t>(buffer.bytes), access);
    if (memory == nullptr) gl.check("map the buffer");
    const cl_int status = enqueue(queue.get(), buffer.cl.get(), CL_TRUE, 0, buffer.bytes, memory, 0,
                                  nullptr, nullptr);
    gl.unmap_buffer(gl::array_buffer);
    check(status, call);
  }
};

}  // namespace

std::shared_ptr<Way> way_by_copying(Link link) { return std::make_shared<Copy>(std::move(link)); }

}  // namespace embers::interop
