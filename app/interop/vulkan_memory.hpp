#pragma once

#include <glad/vulkan.h>

#include <vector>

#include "measure/device_facts.hpp"

namespace embers {

// Device memory that other APIs can import. Vulkan only allocates it, and is loaded on first use.
class VulkanMemory {
 public:
  struct Allocation {
    VkDeviceMemory memory;
    uint64_t bytes;  // may be more than was asked for
  };

  VulkanMemory() = default;
  ~VulkanMemory();
  VulkanMemory(const VulkanMemory&) = delete;
  VulkanMemory& operator=(const VulkanMemory&) = delete;

  // These throw Error.
  void open(const Uuid& device_uuid);
  Allocation allocate(uint64_t bytes);

  // A new file descriptor, which the API that imports it then owns.
  int export_fd(const Allocation& allocation) const;

 private:
  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  std::vector<VkDeviceMemory> allocations_;
};

}  // namespace embers
