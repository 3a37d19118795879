// own_loader WAY: a program that opens the OpenCL loader by itself, and launches a kernel five
// times.
//   khronos   loads the layer as Khronos' loader does, which demands clInitLayerWithProperties
//   reopen    closes the loader, opens it again, and launches again
//   child     launches again in a child process
//   recorded  launches through a command buffer
//   uneven    launches with a last group that is smaller, as OpenCL 2.0 allows
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <cstdlib>
#include <string>

#include "program/layer/calls.hpp"

namespace {

cl_icd_dispatch table_of(void* loader) {
  cl_icd_dispatch table{};
#define FIND(function) \
  table.function = reinterpret_cast<decltype(table.function)>(dlsym(loader, #function));
  EMBERS_CALLS(FIND)
  FIND(clGetExtensionFunctionAddressForPlatform)
  return table;
}

void launch(const cl_icd_dispatch& cl, const std::string& way) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl.clGetPlatformIDs(1, &platform, nullptr);
  cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = cl.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = cl.clCreateCommandQueue(context, device, 0, nullptr);
  const char* source =
      "kernel void bump(global int* v) { v[get_global_id(0)] = get_local_size(0); }";
  cl_program program = cl.clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  cl.clBuildProgram(program, 1, &device, way == "uneven" ? "-cl-std=CL2.0" : "", nullptr, nullptr);
  cl_kernel kernel = cl.clCreateKernel(program, "bump", nullptr);
  const size_t global = 100;
  const size_t local = way == "uneven" ? 64 : 50;
  cl_mem buffer =
      cl.clCreateBuffer(context, CL_MEM_READ_WRITE, global * sizeof(cl_int), nullptr, nullptr);
  cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  if (way == "recorded") {
    // The extension is provisional, so headers differ on its types.
    const auto call = [&]<class Result, class... Arguments>(Result /*kind*/, const char* name,
                                                            Arguments... arguments) {
      void* function = cl.clGetExtensionFunctionAddressForPlatform(platform, name);
      if (function == nullptr) std::exit(77);
      return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
    };
    void* const none = nullptr;
    void* commands = call(none, "clCreateCommandBufferKHR", 1U, &queue, none, none);
    call(0, "clCommandNDRangeKernelKHR", commands, none, none, kernel, 1U, none, &global, &local,
         0U, none, none, none);
    call(0, "clFinalizeCommandBufferKHR", commands);
    for (int i = 0; i < 5; ++i) {
      if (call(0, "clEnqueueCommandBufferKHR", 0U, none, commands, 0U, none, none) != CL_SUCCESS)
        std::exit(1);
      cl.clFinish(queue);
    }
    return;
  }
  for (int i = 0; i < 5; ++i)
    cl.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr);
  cl.clFinish(queue);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string way = argc > 1 ? argv[1] : "";
  void* layer = way == "khronos" ? dlopen(std::getenv("OPENCL_LAYERS"), RTLD_NOW) : nullptr;
  if (layer != nullptr) unsetenv("OPENCL_LAYERS");
  void* loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  const cl_icd_dispatch driver = table_of(loader);
  const cl_icd_dispatch* table = &driver;
  using Start =
      cl_int(cl_uint, const cl_icd_dispatch*, cl_uint*, const cl_icd_dispatch**, const cl_ulong*);
  if (auto* start = layer == nullptr
                        ? nullptr
                        : reinterpret_cast<Start*>(dlsym(layer, "clInitLayerWithProperties"))) {
    cl_uint entries = 0;
    start(sizeof driver / sizeof(void*), &driver, &entries, &table, nullptr);
  }
  launch(*table, way);
  if (way == "reopen") {
    dlclose(loader);
    launch(table_of(dlopen("libOpenCL.so.1", RTLD_NOW)), way);
  }
  return way == "child" ? std::system(argv[0]) : 0;
}
