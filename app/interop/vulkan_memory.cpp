#include "vulkan_memory.hpp"

#include <span>

#include "system.hpp"

namespace embers::interop {
namespace {

constexpr const void* no_allocator = nullptr;

}  // namespace

// The arguments must have exactly the types of the function's parameters.
template <class Result, class... Arguments>
Result VulkanMemory::call(const char* name, Arguments... arguments) const {
  auto* find =
      library_function<void*(vk::Handle, const char*)>("libvulkan.so.1", "vkGetInstanceProcAddr");
  if (find == nullptr) throw Error("Vulkan is not installed (libvulkan1).");
  auto* function = reinterpret_cast<Result (*)(Arguments...)>(find(instance_, name));
  if (function == nullptr) throw Error(std::string("Vulkan lacks ") + name + ".");
  return function(arguments...);
}

template <class... Arguments>
void VulkanMemory::checked(const char* name, Arguments... arguments) const {
  const auto result = call<int32_t>(name, arguments...);
  const std::string start = name;
  if (result == vk::out_of_device_memory)
    throw Error(start + " gave VK_ERROR_OUT_OF_DEVICE_MEMORY.", CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (result == vk::incompatible_driver)
    throw Error(start + " found no Vulkan 1.1 driver. Install your GPU's.");
  if (result < 0) throw Error(start + " gave Vulkan error " + std::to_string(result) + ".");
}

VulkanMemory::~VulkanMemory() {
  if (device_ != nullptr) call("vkDestroyDevice", device_, no_allocator);
  if (instance_ != nullptr) call("vkDestroyInstance", instance_, no_allocator);
}

vk::Handle VulkanMemory::find_device(const Uuid& uuid) const {
  std::array<vk::Handle, 32> devices{};
  auto count = static_cast<uint32_t>(devices.size());
  checked("vkEnumeratePhysicalDevices", instance_, &count, devices.data());
  for (vk::Handle device : std::span(devices).first(count)) {
    vk::PhysicalDeviceProperties basics;
    call("vkGetPhysicalDeviceProperties", device, &basics);
    if (basics.api_version < vk::version_1_1) continue;
    vk::PhysicalDeviceIdProperties identity;
    vk::PhysicalDeviceProperties2 properties{.next = &identity};
    call("vkGetPhysicalDeviceProperties2", device, &properties);
    if (identity.device_uuid == uuid) return device;
  }
  throw Error("Vulkan has no driver for the GPU that OpenGL and OpenCL are on.");
}

uint32_t VulkanMemory::device_local_type(uint32_t allowed_types) const {
  vk::PhysicalDeviceMemoryProperties memory;
  call("vkGetPhysicalDeviceMemoryProperties", physical_, &memory);
  for (uint32_t type = 0; type < memory.type_count; ++type) {
    if ((allowed_types >> type & 1U) != 0 && (memory.types.at(type).flags & vk::device_local) != 0)
      return type;
  }
  throw Error("Vulkan has no device-local memory to export.");
}

void VulkanMemory::open(const Uuid& device_uuid) {
  const vk::ApplicationInfo application;
  const vk::InstanceCreateInfo instance{.application = &application};
  vk::Handle made = nullptr;
  checked("vkCreateInstance", &instance, no_allocator, &made);
  instance_ = made;
  physical_ = find_device(device_uuid);

  const float priority = 0;
  const char* extension = "VK_KHR_external_memory_fd";
  const vk::DeviceQueueCreateInfo queue{.priorities = &priority};
  const vk::DeviceCreateInfo device{.queues = &queue, .extensions = &extension};
  checked("vkCreateDevice", physical_, &device, no_allocator, &made);
  device_ = made;
}

VulkanMemory::Allocation VulkanMemory::allocate(uint64_t bytes) const {
  // A buffer is made only to learn which memory suits one.
  const vk::ExternalMemoryBufferCreateInfo external;
  const vk::BufferCreateInfo wanted{.next = &external, .size = bytes};
  vk::Name buffer = 0;
  checked("vkCreateBuffer", device_, &wanted, no_allocator, &buffer);
  vk::MemoryRequirements needs;
  call("vkGetBufferMemoryRequirements", device_, buffer, &needs);
  call("vkDestroyBuffer", device_, buffer, no_allocator);

  const vk::ExportMemoryAllocateInfo exported;
  const vk::MemoryAllocateInfo request{
      .next = &exported, .size = needs.size, .memory_type = device_local_type(needs.allowed_types)};
  vk::Name memory = 0;
  checked("vkAllocateMemory", device_, &request, no_allocator, &memory);
  const auto free = [this](const vk::Name* last) {
    call("vkFreeMemory", device_, *last, no_allocator);
    delete last;
  };
  return {{new vk::Name(memory), free}, needs.size};
}

int VulkanMemory::export_fd(const Allocation& allocation) const {
  const vk::MemoryGetFdInfo request{.memory = *allocation.memory};
  int fd = -1;
  checked("vkGetMemoryFdKHR", device_, &request, &fd);
  return fd;
}

}  // namespace embers::interop
