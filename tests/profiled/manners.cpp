// Programs that would show any harm that the layer did, and what it costs.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <future>
#include <numeric>
#include <thread>

#include "profiled/rig.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif

// Of OpenCL 2.0, which the headers are set to leave out.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" void* CL_API_CALL clSVMAlloc(cl_context, cl_mem_flags, size_t, cl_uint);
extern "C" cl_int CL_API_CALL clSetKernelArgSVMPointer(cl_kernel, cl_uint, const void*);
// NOLINTEND(readability-identifier-naming)

namespace embers::profiled {
namespace {

void print_sum(const Rig& rig, const cl::Buffer& data, size_t count) {
  std::vector<float> host(count);
  rig.queue.enqueueReadBuffer(data, CL_TRUE, 0, count * sizeof(float), host.data());
  std::printf("sum %.0f\n", std::accumulate(host.begin(), host.end(), 0.0));
  std::fflush(stdout);
}

void bump_some(const Rig& rig, int launches) {
  cl::Kernel kernel(rig.build(), "bump");
  const cl::Buffer data = rig.floats(256);
  for (int i = 0; i < launches; ++i) rig.launch(kernel, 256, data);
  print_sum(rig, data, 256);
}

void queries(const std::string& /*word*/) {
  const Rig rig;
  const cl::Program program = rig.build("-DONE=1");
  cl::Kernel kernel(program, "bump");
  const cl::Buffer data = rig.floats(256);
  // This one is captured. A driver may keep a reference to its last command, whoever enqueued it.
  rig.launch(kernel, 256, data);
  cl::UserEvent gate(rig.context);
  const std::vector<cl::Event> waits{gate};
  cl::Event event;
  rig.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 256, cl::NullRange, &waits, &event);
  gate.setStatus(CL_COMPLETE);
  rig.queue.finish();
  cl_ulong time = 0;
  size_t size = 0;
  std::printf("properties %d\n", static_cast<int>(rig.queue.getInfo<CL_QUEUE_PROPERTIES>()));
  std::printf("times %d\n", clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_END, sizeof time,
                                                    &time, nullptr));
  std::printf("names %d\n", clGetKernelArgInfo(kernel(), 0, CL_KERNEL_ARG_NAME, 0, nullptr, &size));
  std::printf("options %s\n", program.getBuildInfo<CL_PROGRAM_BUILD_OPTIONS>(rig.device).c_str());
  std::this_thread::sleep_for(
      std::chrono::milliseconds(200));  // a driver lets go of its own references late
  std::printf("references %u %u %u %u\n", event.getInfo<CL_EVENT_REFERENCE_COUNT>(),
              rig.queue.getInfo<CL_QUEUE_REFERENCE_COUNT>(), data.getInfo<CL_MEM_REFERENCE_COUNT>(),
              rig.context.getInfo<CL_CONTEXT_REFERENCE_COUNT>());
  const cl_int status =
      clGetCommandQueueInfo(rig.queue(), 0x1098, 0, nullptr, &size);  // CL_QUEUE_PROPERTIES_ARRAY
  std::printf("list %d %d\n", status, static_cast<int>(size));
}

// Each thread has a context, and an out-of-order queue whose first launch waits for the host.
void tangle(const std::string& /*word*/) {
  const Rig shared;
  const cl::Program common = shared.build();
  const auto work = [&] {
    const Rig rig(CL_DEVICE_TYPE_ALL, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl::Kernel kernel(rig.build(), "bump");
    cl::Kernel other(common, "bump");
    const cl::Buffer data = rig.floats(256);
    const cl::Buffer other_data = shared.floats(256);
    kernel.setArg(0, data);
    cl::UserEvent gate(rig.context);
    std::vector<cl::Event> last{gate};
    for (int i = 0; i < 100; ++i) {
      cl::Event event;
      rig.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 256, cl::NullRange, &last, &event);
      last = {event};
      shared.launch(other, 256, other_data);
    }
    std::promise<void> called;
    last[0].setCallback(
        CL_COMPLETE,
        [](cl_event event, cl_int, void* promise) {
          cl_int status = 0;
          clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
          static_cast<std::promise<void>*>(promise)->set_value();
        },
        &called);
    gate.setStatus(CL_COMPLETE);
    rig.queue.finish();
    called.get_future().wait();
    print_sum(rig, data, 256);
    print_sum(shared, other_data, 256);
  };
  std::array<std::future<void>, 4> threads;
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, work);
  for (std::future<void>& thread : threads) thread.get();
}

// The costly launches have data that only the program knows, and every kind of argument.
void arguments(const std::string& word) {
  const Rig rig;
  cl::Program program = rig.build("-I include -DGAIN=2", R"(#include "pair.h"
__kernel void every(__global float* out, __global const float* in, __global float* same, __global int* none, Pair pair,
                  float2 scale, __local float* tile, __read_only image2d_t picture, sampler_t how, long zero) {
  const int i = get_global_id(0) - 64;
  tile[get_local_id(0)] = in[i];
  out[i] = GAIN * tile[get_local_id(0)] * scale.y + pair.b + zero + (none == 0) + (same == out) + read_imagef(picture, how, (int2)(1, 0)).x;
})");
  if (word == "save") {
    const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    std::ofstream("cached.bin", std::ios::binary) << std::string(binary.begin(), binary.end());
    return;
  }
  if (word == "binary") {
    std::ifstream cached("cached.bin", std::ios::binary);
    program =
        cl::Program(rig.context, {rig.device}, {{std::istreambuf_iterator<char>(cached), {}}});
    program.build();
  }
  std::vector<float> host(word == "large" ? size_t{270} << 20 : 4096, 3);
  const cl::Buffer in(rig.context, CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR,
                      host.size() * sizeof(float), host.data());
  const cl::Image2D picture(rig.context, CL_MEM_COPY_HOST_PTR, {CL_RGBA, CL_FLOAT}, 4, 2, 0,
                            host.data());
  const cl::Buffer out = rig.floats(4096);
  const cl::Sampler sampler(rig.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
  cl::Kernel kernel(program, "every");
  cl_uint index = 0;
  const auto set = [&](const auto&... values) { (kernel.setArg(index++, values), ...); };
  set(out, in, out, cl::Buffer(), std::array<cl_int, 2>{1, 20}, cl_float2{{0.1F, 100}},
      cl::Local(256), picture, sampler, cl_long{0});
  if (word == "shared")
    clSetKernelArgSVMPointer(kernel(), 1,
                             clSVMAlloc(rig.context(), CL_MEM_READ_WRITE, 4096 * sizeof(float), 0));
  rig.queue.enqueueNDRangeKernel(kernel, 64, 4096, 64);
  print_sum(rig, out, 4096);
}

// Its first launch reads in order, and the others all over the buffer.
void scatter(const std::string& /*word*/) {
  constexpr size_t count = 1 << 20;
  const Rig rig;
  cl::Kernel kernel(rig.build("",
                              "__kernel void gather(__global const uint* at, __global const float* "
                              "in, __global float* out) {\n"
                              "  const uint from = at[get_global_id(0)];\n  const float value = "
                              "in[from];\n  out[get_global_id(0)] = value;\n}"),
                    "gather");
  const cl::Buffer places = rig.floats(count);
  const cl::Buffer in = rig.floats(count);
  const cl::Buffer out = rig.floats(count);
  std::vector<cl_uint> host(count);
  for (cl_uint launch = 0; launch < 20; ++launch) {
    for (cl_uint i = 0; i < count; ++i) host[i] = (launch == 0 ? i : i * 40503 + launch) % count;
    rig.queue.enqueueWriteBuffer(places, CL_TRUE, 0, count * sizeof(cl_uint), host.data());
    rig.launch(kernel, count, places, in, out);
  }
  rig.queue.finish();
}

// Prints what the calls take, in microseconds each. The word is a count.
void calls(const std::string& word) {
  const Rig rig;
  cl::Kernel kernel(rig.build(), "bump");
  const cl::Buffer data = rig.floats(64);
  const int count = std::stoi(word);
  const auto time = [&](const char* name, int repeats, auto call) {
    const double start = clock_ms();
    for (int i = 1; i <= repeats; ++i) {
      call();
      if (i % 1000 == 0) rig.queue.finish();
    }
    std::printf("%s %.3f\n", name, 1000 * (clock_ms() - start) / repeats);
  };
  time("argument", count, [&] { kernel.setArg(0, data); });
  rig.launch(kernel, 64);
  rig.queue.finish();
  time("launch", count, [&] { rig.launch(kernel, 64); });
  time("launch-with-event", count / 10, [&] {
    cl::Event event;
    rig.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 64, cl::NullRange, nullptr, &event);
  });
  time("write", count / 10,
       [&] { rig.queue.enqueueWriteBuffer(data, CL_TRUE, 0, sizeof count, &count); });
}

// The same for kernels of about 100 µs, in a stream and with a wait after each.
void stream(const std::string& word) {
  const Rig rig;
  cl::Kernel kernel(rig.build(), "churn");
  const cl::Buffer data = rig.floats(256);
  const int rounds = std::stoi(word);
  for (const auto& [waits, with_events] : {std::pair(false, false), {true, false}, {true, true}}) {
    rig.launch(kernel, 256, data, data, rounds);
    rig.queue.finish();
    const double start = clock_ms();
    for (int i = 0; i < 5000; ++i) {
      cl::Event event;
      rig.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 256, cl::NullRange, nullptr,
                                     with_events ? &event : nullptr);
      if (waits) rig.queue.finish();
    }
    rig.queue.finish();
    std::printf("%s %.2f\n", with_events ? "waited-with-events" : (waits ? "waited" : "streamed"),
                (clock_ms() - start) / 5);
  }
}

// Prints its kernel's total time by its own events.
void self_timed(const std::string& /*word*/) {
  const Rig rig(CL_DEVICE_TYPE_ALL, CL_QUEUE_PROFILING_ENABLE);
  cl::Kernel kernel(rig.build(), "bump");
  const cl::Buffer data = rig.floats(65536);
  kernel.setArg(0, data);
  cl_ulong total = 0;
  for (int i = 0; i < 100; ++i) {
    cl::Event event;
    rig.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 65536, cl::NullRange, nullptr, &event);
    event.wait();
    total += event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
             event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  }
  std::printf("%f\n", static_cast<double>(total) / 1e6);
}

void plain([[maybe_unused]] const std::string& word) {
#ifndef _WIN32
  if (word == "fork") {
    cl_uint platforms = 0;
    clGetPlatformIDs(0, nullptr, &platforms);  // the child inherits the layer
    if (const pid_t child = fork(); child != 0) waitpid(child, nullptr, 0);
  }
#endif
  bump_some(Rig(), 10);
#ifndef _WIN32
  std::signal(SIGSEGV, SIG_DFL);  // a driver's LLVM or a sanitizer would catch it
  if (word == "crash") std::raise(SIGSEGV);
  if (word == "kill") std::raise(SIGKILL);
  if (word == "linger") pause();
#endif
}

}  // namespace

Programs manners() {
  return {{"queries", queries},       {"tangle", tangle}, {"arguments", arguments},
          {"scatter", scatter},       {"calls", calls},   {"stream", stream},
          {"self-timed", self_timed}, {"plain", plain}};
}

}  // namespace embers::profiled
