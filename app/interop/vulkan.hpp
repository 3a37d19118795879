// The little of Vulkan 1.1 that exporting memory takes, so that building needs no Vulkan headers.
// Members that are never used are only room.
#pragma once

#include <array>
#include <cstdint>

namespace embers::interop::vk {

using Handle = void*;   // an instance or a device
using Name = uint64_t;  // a buffer or memory

constexpr uint32_t version_1_1 = 1U << 22 | 1U << 12;
constexpr uint32_t opaque_fd = 0x1;
constexpr uint32_t device_local = 0x1;
constexpr uint32_t texel_storage_and_vertex_usage = 0x4 | 0x20 | 0x80;
constexpr int32_t out_of_device_memory = -2;
constexpr int32_t incompatible_driver = -9;

struct ApplicationInfo {
  uint32_t type = 0;
  const void* next = nullptr;
  const char* name = nullptr;
  uint32_t version = 0;
  const char* engine = nullptr;
  uint32_t engine_version = 0;
  uint32_t api_version = version_1_1;
};

struct InstanceCreateInfo {
  uint32_t type = 1;
  const void* next = nullptr;
  uint32_t flags = 0;
  const ApplicationInfo* application = nullptr;
  uint32_t layer_count = 0;
  const char* const* layers = nullptr;
  uint32_t extension_count = 0;
  const char* const* extensions = nullptr;
};

struct PhysicalDeviceProperties {
  uint32_t api_version = 0;
  std::array<uint64_t, 102> room{};
};

struct PhysicalDeviceIdProperties {
  uint32_t type = 1000071004;
  void* next = nullptr;
  std::array<uint8_t, 16> device_uuid{};
  std::array<uint8_t, 32> room{};
};

struct PhysicalDeviceProperties2 {
  uint32_t type = 1000059001;
  void* next = nullptr;
  PhysicalDeviceProperties properties;
};

struct PhysicalDeviceMemoryProperties {
  struct Type {
    uint32_t flags;
    uint32_t heap;
  };
  uint32_t type_count = 0;
  std::array<Type, 32> types{};
  uint32_t heap_count = 0;
  std::array<uint64_t, 32> room{};
};

struct DeviceQueueCreateInfo {
  uint32_t type = 2;
  const void* next = nullptr;
  uint32_t flags = 0;
  uint32_t family = 0;
  uint32_t count = 1;
  const float* priorities = nullptr;
};

struct DeviceCreateInfo {
  uint32_t type = 3;
  const void* next = nullptr;
  uint32_t flags = 0;
  uint32_t queue_count = 1;
  const DeviceQueueCreateInfo* queues = nullptr;
  uint32_t layer_count = 0;
  const char* const* layers = nullptr;
  uint32_t extension_count = 1;
  const char* const* extensions = nullptr;
  const void* features = nullptr;
};

struct ExternalMemoryBufferCreateInfo {
  uint32_t type = 1000072000;
  const void* next = nullptr;
  uint32_t handle_types = opaque_fd;
};

struct BufferCreateInfo {
  uint32_t type = 12;
  const void* next = nullptr;
  uint32_t flags = 0;
  uint64_t size = 0;
  uint32_t usage = texel_storage_and_vertex_usage;
  uint32_t sharing_mode = 0;
  uint32_t family_count = 0;
  const uint32_t* families = nullptr;
};

struct MemoryRequirements {
  uint64_t size = 0;
  uint64_t alignment = 0;
  uint32_t allowed_types = 0;
};

struct ExportMemoryAllocateInfo {
  uint32_t type = 1000072002;
  const void* next = nullptr;
  uint32_t handle_types = opaque_fd;
};

struct MemoryAllocateInfo {
  uint32_t type = 5;
  const void* next = nullptr;
  uint64_t size = 0;
  uint32_t memory_type = 0;
};

struct MemoryGetFdInfo {
  uint32_t type = 1000074002;
  const void* next = nullptr;
  Name memory = 0;
  uint32_t handle_type = opaque_fd;
};

}  // namespace embers::interop::vk
