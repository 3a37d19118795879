// A preloaded library that gives a CPU's OpenCL driver cl_khr_external_memory_opaque_fd. It imports
// through Mesa's software Vulkan, whose memory llvmpipe can import too. It exits with status 70
// when a rule of the extension is broken.
#include <CL/cl.h>
#include <glad/vulkan.h>

#include <array>
#include <cstdio>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "preloaded.hpp"

namespace {

constexpr cl_device_info device_uuid_khr = 0x106A;
constexpr cl_ulong opaque_fd_property = 0x2060;

#define VULKAN(name) reinterpret_cast<PFN_##name>(dlsym(dlopen("libvulkan.so.1", RTLD_LAZY), #name))

struct Software {
  Software() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo wanted{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &application};
    VkInstance instance = nullptr;
    require(dlopen("libvulkan.so.1", RTLD_LAZY) != nullptr &&
                VULKAN(vkCreateInstance)(&wanted, nullptr, &instance) == VK_SUCCESS,
            "there is no Vulkan driver");
    std::array<VkPhysicalDevice, 8> all{};
    uint32_t count = all.size();
    VULKAN(vkEnumeratePhysicalDevices)(instance, &count, all.data());
    for (VkPhysicalDevice physical : std::span(all).first(count)) {
      VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                             &identity};
      VULKAN(vkGetPhysicalDeviceProperties2)(physical, &properties);
      if (properties.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) continue;
      const char* extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
      const float priority = 0;
      const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
      const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .enabledExtensionCount = 1,
                                    .ppEnabledExtensionNames = &extension};
      VULKAN(vkCreateDevice)(physical, &info, nullptr, &device);
      break;
    }
    require(device != nullptr, "there is no software Vulkan");
  }

  VkPhysicalDeviceIDProperties identity{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkDevice device = nullptr;
};

const Software& software() {
  static const Software one;
  return one;
}

// The kernels work on a copy, so OpenGL sees nothing that was not released.
struct Imported {
  void* memory;
  size_t bytes;
  bool acquired = false;
};
auto* const imports = new std::map<cl_mem, Imported>;  // CL objects are released during exit
std::mutex imports_mutex;

template <bool Acquires>
cl_int hand_over(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint /*waits*/,
                 const cl_event* /*wait_list*/, cl_event* /*event*/) {
  const std::lock_guard lock(imports_mutex);
  for (cl_mem object : std::span(objects, count)) {
    require(imports->contains(object), "a buffer that was not imported changed hands");
    auto& [memory, bytes, acquired] = imports->at(object);
    require(acquired != Acquires, "acquire and release do not alternate");
    acquired = Acquires;
    if (Acquires)
      clEnqueueWriteBuffer(queue, object, CL_FALSE, 0, bytes, memory, 0, nullptr, nullptr);
    if (!Acquires)
      clEnqueueReadBuffer(queue, object, CL_FALSE, 0, bytes, memory, 0, nullptr, nullptr);
  }
  return CL_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_mem clCreateBufferWithProperties(cl_context context, const cl_ulong* properties,
                                    cl_mem_flags flags, size_t bytes, void* /*host*/,
                                    cl_int* status) {
  require(properties[0] == opaque_fd_property && properties[2] == 0, "wrong properties");
  const VkImportMemoryFdInfoKHR source{.sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
                                       .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
                                       .fd = static_cast<int>(properties[1])};
  const VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &source, bytes};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  void* view = nullptr;
  require(VULKAN(vkAllocateMemory)(software().device, &request, nullptr, &memory) == VK_SUCCESS &&
              VULKAN(vkMapMemory)(software().device, memory, 0, bytes, 0, &view) == VK_SUCCESS,
          "the file descriptor is not of such memory");
  cl_mem object = clCreateBuffer(context, flags, bytes, nullptr, status);
  const std::lock_guard lock(imports_mutex);
  imports->insert_or_assign(object, Imported{view, bytes});
  return object;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  if (std::string_view(name) == "clEnqueueAcquireExternalMemObjectsKHR")
    return reinterpret_cast<void*>(hand_over<true>);
  if (std::string_view(name) == "clEnqueueReleaseExternalMemObjectsKHR")
    return reinterpret_cast<void*>(hand_over<false>);
  return NEXT(clGetExtensionFunctionAddressForPlatform)(platform, name);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value,
                       size_t* size_returned) {
  if (what == device_uuid_khr)
    return answer(software().identity.deviceUUID, VK_UUID_SIZE, room, value, size_returned);
  if (what != CL_DEVICE_EXTENSIONS)
    return NEXT(clGetDeviceInfo)(device, what, room, value, size_returned);
  std::vector<char> real(1 << 16);
  NEXT(clGetDeviceInfo)(device, what, real.size(), real.data(), nullptr);
  const std::string listed =
      std::string("cl_khr_device_uuid cl_khr_external_memory_opaque_fd ") + real.data();
  return answer(listed.c_str(), listed.size() + 1, room, value, size_returned);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
