#include "interop/vulkan_memory.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace embers {
namespace {

constexpr auto opaque_fd = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;

void check_vk(VkResult result, const char* call) {
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
    throw Error("{} gave VK_ERROR_OUT_OF_DEVICE_MEMORY. Try fewer particles.", call);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
    throw Error("{} found no Vulkan 1.1 driver. Install your GPU's.", call);
  if (result < VK_SUCCESS) throw Error("{} gave Vulkan error {}.", call, static_cast<int>(result));
}

VkPhysicalDevice find_device(VkInstance instance, const Uuid& uuid) {
  std::array<VkPhysicalDevice, 32> devices{};
  auto count = static_cast<uint32_t>(devices.size());
  check_vk(vkEnumeratePhysicalDevices(instance, &count, devices.data()),
           "vkEnumeratePhysicalDevices");
  for (VkPhysicalDevice device : std::span(devices).first(count)) {
    gladLoaderLoadVulkan(instance, device, nullptr);
    if (GLAD_VK_VERSION_1_1 == 0 || GLAD_VK_KHR_external_memory_fd == 0) continue;
    VkPhysicalDeviceIDProperties identity{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                           .pNext = &identity};
    vkGetPhysicalDeviceProperties2(device, &properties);
    if (std::ranges::equal(identity.deviceUUID, uuid)) return device;
  }
  throw Error("Vulkan cannot export memory from the GPU that OpenGL and OpenCL are on.");
}

uint32_t device_local_type(VkPhysicalDevice device, uint32_t allowed_types) {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(device, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((allowed_types >> type & 1U) != 0 &&
        (memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0)
      return type;
  }
  throw Error("Vulkan has no device-local memory to export.");
}

}  // namespace

VulkanMemory::~VulkanMemory() {
  if (instance_ == VK_NULL_HANDLE) return;
  gladLoaderLoadVulkan(instance_, physical_, device_);  // glad's pointers may be another instance's
  for (VkDeviceMemory memory : allocations_) vkFreeMemory(device_, memory, nullptr);
  if (device_ != VK_NULL_HANDLE) vkDestroyDevice(device_, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

void VulkanMemory::open(const Uuid& device_uuid) {
  if (gladLoaderLoadVulkan(nullptr, nullptr, nullptr) == 0)
    throw Error("Vulkan is not installed (libvulkan1).");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "Embers",
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &application};
  check_vk(vkCreateInstance(&instance, nullptr, &instance_), "vkCreateInstance");
  gladLoaderLoadVulkan(instance_, nullptr, nullptr);
  physical_ = find_device(instance_, device_uuid);

  const float priority = 0;
  const char* extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &extension};
  check_vk(vkCreateDevice(physical_, &device, nullptr, &device_), "vkCreateDevice");
  gladLoaderLoadVulkan(instance_, physical_, device_);
}

VulkanMemory::Allocation VulkanMemory::allocate(uint64_t bytes) {
  // A buffer is made only to learn which memory suits one.
  const VkExternalMemoryBufferCreateInfo external{
      .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = opaque_fd};
  const VkBufferCreateInfo wanted{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .pNext = &external,
                                  .size = bytes,
                                  .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                           VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                           VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  VkBuffer buffer = VK_NULL_HANDLE;
  check_vk(vkCreateBuffer(device_, &wanted, nullptr, &buffer), "vkCreateBuffer");
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device_, buffer, &needs);
  vkDestroyBuffer(device_, buffer, nullptr);

  const VkExportMemoryAllocateInfo exported{.sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                            .handleTypes = opaque_fd};
  const VkMemoryAllocateInfo request{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = &exported,
      .allocationSize = needs.size,
      .memoryTypeIndex = device_local_type(physical_, needs.memoryTypeBits)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  check_vk(vkAllocateMemory(device_, &request, nullptr, &memory), "vkAllocateMemory");
  allocations_.push_back(memory);
  return {memory, needs.size};
}

int VulkanMemory::export_fd(const Allocation& allocation) const {
  const VkMemoryGetFdInfoKHR request{.sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
                                     .memory = allocation.memory,
                                     .handleType = opaque_fd};
  int fd = -1;
  check_vk(vkGetMemoryFdKHR(device_, &request, &fd), "vkGetMemoryFdKHR");
  return fd;
}

}  // namespace embers
