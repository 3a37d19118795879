// Vulkan allocates, and GL and CL both import the memory. This is NVIDIA's only way without a copy
// under EGL, where it refuses gl-sharing.
#include "system.hpp"
#include "vulkan_memory.hpp"
#include "way.hpp"

namespace embers::interop {
namespace {

// From OpenCL 3.0 and cl_khr_external_memory. They are looked up at run time, so that a program
// still starts with a 1.2 loader.
constexpr cl_ulong opaque_fd_property = 0x2060;
using CreateBuffer = cl_mem CL_API_CALL(cl_context, const cl_ulong*, cl_mem_flags, size_t, void*,
                                        cl_int*);
using HandOver = cl_int CL_API_CALL(cl_command_queue, cl_uint, const cl_mem*, cl_uint,
                                    const cl_event*, cl_event*);

// llvmpipe reads whole blocks, and refuses memory that ends with the buffer.
constexpr size_t spare_bytes = 256;

class External final : public Way {
 public:
  explicit External(Link link) : Way(std::move(link)) {
    if (create_buffer_ == nullptr) throw Error("the OpenCL loader is older than 3.0.");
    vulkan_.open(traits_of(device).uuid.value());
  }

  void allocate(Object& buffer) override {
    // OpenGL lets go before Vulkan does.
    const auto owners = std::make_shared<std::pair<VulkanMemory::Allocation, GlName>>(
        vulkan_.allocate(buffer.bytes + spare_bytes),
        gl.new_name(gl.create_memory_objects, gl.delete_memory_objects));
    buffer.memory = owners;
    const auto& [allocation, imported] = *owners;
    gl.import_memory_fd(*imported, allocation.bytes, gl::handle_type_opaque_fd,
                        vulkan_.export_fd(allocation));
    gl.buffer_storage_mem(gl::array_buffer, static_cast<ptrdiff_t>(buffer.bytes), *imported, 0);
    gl.check("import Vulkan's memory");

    const std::array<cl_ulong, 3> properties{
        opaque_fd_property, static_cast<cl_ulong>(vulkan_.export_fd(allocation)), 0};
    buffer.cl =
        make("clCreateBufferWithProperties", clReleaseMemObject, create_buffer_, context.get(),
             properties.data(), CL_MEM_READ_WRITE, allocation.bytes, nullptr);
  }

  // No semaphores: the host waits on each side, as it does for gl-sharing.
  void acquire(Objects buffers) override {
    gl.finish();
    hand_over("clEnqueueAcquireExternalMemObjectsKHR", buffers);
  }

  void enqueue_release(Objects buffers) override {
    hand_over("clEnqueueReleaseExternalMemObjectsKHR", buffers);
  }

 private:
  void hand_over(const char* name, Objects buffers) const {
    auto* call =
        reinterpret_cast<HandOver*>(clGetExtensionFunctionAddressForPlatform(platform_, name));
    if (call == nullptr) throw Error(std::string("the OpenCL driver lacks ") + name + ".");
    for (const Object* buffer : buffers) {
      cl_mem handle = buffer->cl.get();
      check(call(queue.get(), 1, &handle, 0, nullptr, nullptr), name);
    }
  }

  cl_platform_id platform_ = device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  CreateBuffer* create_buffer_ =
      library_function<CreateBuffer>(nullptr, "clCreateBufferWithProperties");
  VulkanMemory vulkan_;
};

}  // namespace

std::shared_ptr<Way> way_by_external_memory(Link link) {
  return std::make_shared<External>(std::move(link));
}

}  // namespace embers::interop
