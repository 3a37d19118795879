// Vulkan allocates, and GL and CL both import the memory. This is NVIDIA's only way without a copy
// under EGL, where it refuses gl-sharing.
#include "base/error.hpp"
#include "base/system/system.hpp"
#include "interop/gl/surface.hpp"
#include "interop/shared_buffers.hpp"
#include "interop/vulkan_memory.hpp"

namespace embers {
namespace {

// From OpenCL 3.0 and cl_khr_external_memory. They are looked up at run time, so that Embers still
// starts with a 1.2 loader.
constexpr cl_ulong opaque_fd_property = 0x2060;
using CreateBuffer = cl_mem CL_API_CALL(cl_context, const cl_ulong*, cl_mem_flags, size_t, void*,
                                        cl_int*);
using HandOver = cl_int CL_API_CALL(cl_command_queue, cl_uint, const cl_mem*, cl_uint,
                                    const cl_event*, cl_event*);

class External final : public SharedBuffers {
 public:
  External(const ClContext& context, std::vector<size_t> sizes)
      : SharedBuffers(context, std::move(sizes)), platform_(context.device.platform) {}

  // The importers let go before the exporter, and only once no command uses the memory.
  ~External() override {
    clFinish(queue_());
    cl_.clear();
    gl_.clear();
  }

  void import_memory(const ClContext& context) {
    auto* create_buffer = library_function<CreateBuffer>(nullptr, "clCreateBufferWithProperties");
    if (create_buffer == nullptr) throw Error("the OpenCL loader is older than 3.0.");
    vulkan_.open(context.device.facts.uuid.value());
    for (const size_t bytes : sizes_) {
      const VulkanMemory::Allocation allocation = vulkan_.allocate(bytes);
      const GLuint memory = imports_.emplace_back().name();
      glImportMemoryFdEXT(memory, allocation.bytes, GL_HANDLE_TYPE_OPAQUE_FD_EXT,
                          vulkan_.export_fd(allocation));
      add_gl_buffer();
      glBufferStorageMemEXT(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes), memory, 0);
      check_gl("import Vulkan's memory");

      const std::array<cl_ulong, 3> properties{
          opaque_fd_property, static_cast<cl_ulong>(vulkan_.export_fd(allocation)), 0};
      cl_int status = CL_SUCCESS;
      cl_mem imported = create_buffer(context.handle(), properties.data(), CL_MEM_READ_WRITE,
                                      allocation.bytes, nullptr, &status);
      check_cl(status, "clCreateBufferWithProperties");
      cl_.emplace_back(imported);
    }
  }

  // No semaphores: the host waits on each side, as it does for gl-sharing.
  void acquire() override {
    glFinish();
    hand_over("clEnqueueAcquireExternalMemObjectsKHR");
  }

  void enqueue_release() override { hand_over("clEnqueueReleaseExternalMemObjectsKHR"); }

 private:
  void hand_over(const char* name) {
    auto* call =
        reinterpret_cast<HandOver*>(clGetExtensionFunctionAddressForPlatform(platform_(), name));
    if (call == nullptr) throw Error("the OpenCL driver lacks {}.", name);
    for (const cl::Buffer& buffer : cl_)
      check_cl(call(queue_(), 1, &buffer(), 0, nullptr, nullptr), name);
  }

  cl::Platform platform_;
  VulkanMemory vulkan_;
  std::vector<GlMemory> imports_;
};

}  // namespace

std::string external_memory_obstacle(const Device& device) {
  if (!device.has_extension("cl_khr_external_memory_opaque_fd"))
    return "the device lacks cl_khr_external_memory_opaque_fd.";
  if (GLAD_GL_EXT_memory_object_fd == 0) return "OpenGL lacks GL_EXT_memory_object_fd.";
  if (!device.facts.uuid || device.facts.uuid != current_gl_facts().uuid)
    return "OpenGL and OpenCL are not on the same GPU.";
  return "";
}

std::unique_ptr<SharedBuffers> share_by_external_memory(const ClContext& context,
                                                        std::vector<size_t> sizes) {
  auto buffers = std::make_unique<External>(context, std::move(sizes));
  buffers->import_memory(context);
  return buffers;
}

}  // namespace embers
