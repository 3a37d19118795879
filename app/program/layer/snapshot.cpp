#include "program/layer/snapshot.hpp"

namespace embers::layer {

// The program may need nearly all of the device's memory itself.
Snapshot::Snapshot(cl_command_queue queue, size_t size)
    : bytes(size),
      context_(info<cl_context>(next.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)),
      device_(info<cl_device_id>(next.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)) {
  const bool fits = (state().snapshot_bytes += bytes) <=
                    info<cl_ulong>(next.clGetDeviceInfo, device_, CL_DEVICE_GLOBAL_MEM_SIZE) / 16;
  buffer = next.clCreateBuffer(context_, CL_MEM_READ_WRITE | (fits ? 0 : CL_MEM_ALLOC_HOST_PTR),
                               bytes, nullptr, nullptr);
}

void Snapshot::settle() {
  if (cl_event event = copying.exchange(nullptr)) next.clReleaseEvent(event);
}

Snapshot::~Snapshot() {
  settle();
  if (buffer != nullptr) next.clReleaseMemObject(buffer);
  state().snapshot_bytes -= bytes;
}

// In pieces, between which the program's own calls get their turn in the driver.
std::unique_ptr<char[]> Snapshot::read() {
  constexpr size_t piece = 2 << 20;
  if (cl_event event = copying.exchange(nullptr)) {
    const cl_int status = next.clWaitForEvents(1, &event);
    next.clReleaseEvent(event);
    if (status != CL_SUCCESS) return nullptr;
  }
  std::unique_ptr<char[]> data(new (std::nothrow) char[bytes]);
  cl_command_queue queue = next.clCreateCommandQueue(context_, device_, 0, nullptr);
  if (queue == nullptr) return nullptr;
  for (size_t at = 0; at < bytes && data; at += piece) {
    const size_t count = std::min(piece, bytes - at);
    std::memset(&data[at], 0, count);  // or its pages would be faulted in inside the driver
    if (next.clEnqueueReadBuffer(queue, buffer, CL_TRUE, at, count, &data[at], 0, nullptr,
                                 nullptr) != CL_SUCCESS)
      data.reset();
  }
  next.clReleaseCommandQueue(queue);
  return data;
}

}  // namespace embers::layer
