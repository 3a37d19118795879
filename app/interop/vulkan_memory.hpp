#pragma once

#include "devices.hpp"
#include "vulkan.hpp"

namespace embers::interop {

// Device memory that other APIs can import. Vulkan only allocates it, and is loaded on first use.
class VulkanMemory {
 public:
  struct Allocation {
    std::shared_ptr<const vk::Name> memory;  // it must go before the VulkanMemory
    uint64_t bytes;                          // may be more than was asked for
  };

  VulkanMemory() = default;
  ~VulkanMemory();
  VulkanMemory(const VulkanMemory&) = delete;
  VulkanMemory& operator=(const VulkanMemory&) = delete;

  // These throw Error.
  void open(const Uuid& device_uuid);
  Allocation allocate(uint64_t bytes) const;

  // A new file descriptor, which the API that imports it then owns.
  int export_fd(const Allocation& allocation) const;

 private:
  template <class Result = void, class... Arguments>
  Result call(const char* name, Arguments... arguments) const;
  template <class... Arguments>
  void checked(const char* name, Arguments... arguments) const;

  vk::Handle find_device(const Uuid& uuid) const;
  uint32_t device_local_type(uint32_t allowed_types) const;

  vk::Handle instance_ = nullptr;
  vk::Handle physical_ = nullptr;
  vk::Handle device_ = nullptr;
};

}  // namespace embers::interop
