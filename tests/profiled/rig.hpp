// What the small programs that the tests profile have in common.
#pragma once

#include <CL/opencl.hpp>
#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace embers::profiled {

constexpr const char* kernels = R"(
__kernel void churn(__global const float* in, __global float* out, int rounds) {
  float4 v = (float4)(in[get_global_id(0)]) + (float4)(0, 1, 2, 3);
  for (int i = 0; i < rounds; ++i) v = v * 0.5f + 0.25f;
#ifndef __OPTIMIZE__  // some drivers optimise whatever they are told
  for (int i = 0; i < 4 * rounds; ++i) v = v * 0.5f + 0.25f;
#endif
  out[get_global_id(0)] = v.x + v.y + v.z + v.w;
}
__kernel void bump(__global float* v) { v[get_global_id(0)] += 1; })";

struct Rig {
  // With a type, the first device of it on any platform.
  explicit Rig(cl_device_type type = CL_DEVICE_TYPE_ALL,
               cl_command_queue_properties properties = 0) {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl_device_type wanted : {type & CL_DEVICE_TYPE_GPU, type}) {
      for (const cl::Platform& platform : platforms) {
        cl_device_id id = nullptr;
        if (wanted != 0 && device() == nullptr &&
            clGetDeviceIDs(platform(), wanted, 1, &id, nullptr) == CL_SUCCESS)
          device = cl::Device(id);
      }
    }
    context = cl::Context(device);
    queue = cl::CommandQueue(context, device, properties);
    on_gpu = device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_GPU;
  }

  cl::Program build(const std::string& options = "", const std::string& source = kernels) const {
    cl::Program program(context, source);
    program.build(options.c_str());
    return program;
  }

  cl::Buffer floats(size_t count, float value = 1) const {
    cl::Buffer buffer(context, CL_MEM_READ_WRITE, count * sizeof(float));
    queue.enqueueFillBuffer(buffer, value, 0, count * sizeof(float));
    queue.finish();
    return buffer;
  }

  template <class... Arguments>
  void launch(cl::Kernel& kernel, size_t items, const Arguments&... arguments) const {
    [[maybe_unused]] cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, items);
  }

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  bool on_gpu = false;
};

inline double clock_ms() {
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

// Each takes the word after its name on the command line.
using Programs = std::map<std::string, void (*)(const std::string&)>;
Programs mistakes();
Programs manners();
Programs replays();

}  // namespace embers::profiled
