// A loader layer under which the second device passes for a GPU.
#include <CL/cl_icd.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace {

cl_icd_dispatch next{};
cl_icd_dispatch own{};

std::array<cl_device_id, 2> both(cl_platform_id platform) {
  std::array<cl_device_id, 2> devices{};
  next.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices.data(), nullptr);
  return devices;
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* list,
                   cl_uint* count) {
  if (type != CL_DEVICE_TYPE_GPU && type != CL_DEVICE_TYPE_CPU)
    return next.clGetDeviceIDs(platform, type, room, list, count);
  if (list != nullptr) *list = both(platform)[type == CL_DEVICE_TYPE_GPU ? 1 : 0];
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int get_device_info(cl_device_id device, cl_device_info what, size_t room, void* value,
                       size_t* size) {
  const cl_int status = next.clGetDeviceInfo(device, what, room, value, size);
  cl_platform_id platform = nullptr;
  next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void*), &platform, nullptr);
  if (what == CL_DEVICE_TYPE && value != nullptr && device == both(platform)[1])
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  return status;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" cl_int clGetLayerInfo(cl_uint /*what*/, size_t room, void* value, size_t* size) {
  if (value != nullptr && room == sizeof(cl_uint)) *static_cast<cl_uint*>(value) = 100;
  if (size != nullptr) *size = sizeof(cl_uint);
  return CL_SUCCESS;
}

extern "C" cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                              const cl_icd_dispatch** table) {
  *own_entries = std::min<cl_uint>(entries, sizeof own / sizeof(void*));
  std::memcpy(&next, target, *own_entries * sizeof(void*));
  own.clGetDeviceIDs = get_devices;
  own.clGetDeviceInfo = get_device_info;
  *table = &own;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
