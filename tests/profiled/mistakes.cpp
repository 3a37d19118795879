// A program for each host mistake. With the word "mended" it is its own twin.
#include <thread>

#include "profiled/rig.hpp"

namespace embers::profiled {
namespace {

using Word = const std::string&;

constexpr size_t large = size_t{16} << 20;  // floats, past any cache

// An array that the driver allocated, so that a GPU finds no fault with the transfers themselves.
float* pinned_floats(const Rig& rig, size_t count) {
  const auto* buffer = new cl::Buffer(rig.context, CL_MEM_ALLOC_HOST_PTR, count * sizeof(float));
  auto* data = static_cast<float*>(rig.queue.enqueueMapBuffer(
      *buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, count * sizeof(float)));
  std::fill_n(data, count, 1.0F);
  return data;
}

void rebuilds(Word word) {
  const Rig rig;
  const cl::Buffer data = rig.floats(large);
  cl::Kernel kernel;
  for (int i = 0; i < (rig.on_gpu ? 300 : 20); ++i) {
    if (i == 0 || word != "mended")
      kernel =
          cl::Kernel(rig.build(word == "varied" ? "-DSTEP=" + std::to_string(i % 20) : ""), "bump");
    rig.launch(kernel, 4096, data);
  }
  rig.queue.finish();
}

void allocation_in_loop(Word word) {
  const Rig rig;
  cl::Kernel kernel(rig.build(), "bump");
  std::vector<cl::Buffer> kept;
  for (int i = 0; i < (rig.on_gpu ? 800 : 30); ++i) {
    if (word != "mended" && word != "leaked") kept.clear();
    if (i == 0 || word != "mended")
      kept.emplace_back(rig.context, CL_MEM_READ_WRITE, large * sizeof(float));
    rig.queue.enqueueFillBuffer(kept.back(), 1.0F, 0, large * sizeof(float));
    rig.launch(kernel, 4096, kept.back());
    rig.queue.finish();
  }
}

// Look-alikes: the host changes one number, always or seldom; or the kernel spoils the buffer.
void repeated_upload(Word word) {
  const Rig rig;
  cl::Kernel kernel(rig.build(), word == "spoilt" ? "bump" : "churn");
  const cl::Buffer in = rig.floats(large);
  const cl::Buffer out = rig.floats(4096);
  float* host = pinned_floats(rig, large);
  for (int i = 0; i < (rig.on_gpu ? 400 : 100); ++i) {
    if (word == "changed" || (word == "seldom" && i % 10 == 0)) host[12345] = static_cast<float>(i);
    if (i == 0 || word != "mended")
      rig.queue.enqueueWriteBuffer(in, CL_FALSE, 0, large * sizeof(float), host);
    if (word == "spoilt") rig.launch(kernel, 4096, in);
    if (word != "spoilt") rig.launch(kernel, 4096, in, out, 10);
    if (word == "changed" || word == "seldom") rig.queue.finish();
  }
  rig.queue.finish();
}

void round_trip(Word word) {
  const Rig rig;
  cl::Kernel kernel(rig.build(), "bump");
  const cl::Buffer data = rig.floats(large);
  float* host = pinned_floats(rig, large);
  const cl_bool blocks = word == "unwaited" ? CL_FALSE : CL_TRUE;
  for (int i = 0; i < (rig.on_gpu ? 200 : 50); ++i) {
    rig.launch(kernel, 4096, data);
    if (word == "mended") continue;
    rig.queue.enqueueReadBuffer(data, blocks, 0, large * sizeof(float), host);
    if (word == "changed" || (word == "seldom" && i % 10 == 0)) host[12345] += 1;
    rig.queue.enqueueWriteBuffer(data, blocks, 0, large * sizeof(float), host);
  }
  rig.queue.finish();
}

void small_transfers(Word word) {
  constexpr size_t count = 1 << 20;
  const Rig rig;
  const cl::Buffer data = rig.floats(large);
  const std::vector<float> host(count, 2);
  const size_t each = word == "mended" ? count : 32;
  for (size_t at = 0; at < count; at += each)
    rig.queue.enqueueWriteBuffer(data, CL_TRUE, at * sizeof(float), each * sizeof(float),
                                 &host[at]);
}

void small_launches(Word word) {
  constexpr size_t count = 1 << 22;
  const Rig rig;
  cl::Kernel kernel(rig.build(), "bump");
  const cl::Buffer data = rig.floats(large);
  kernel.setArg(0, data);
  const size_t each = word == "mended" ? count : 32;
  for (size_t at = 0; at < count; at += each) {
    rig.queue.enqueueNDRangeKernel(kernel, at, each, 32);
    if (at % 65536 == 0) rig.queue.finish();  // or the driver's queue would grow long
  }
  rig.queue.finish();
}

// The host's own work is a sleep, which takes no core from a CPU device.
void wait_per_launch(Word word) {
  const Rig rig;
  cl::Kernel kernel(rig.build(), "churn");
  const cl::Buffer in = rig.floats(large);
  const cl::Buffer out = rig.floats(large);
  for (int i = 0; i < 300; ++i) {
    rig.launch(kernel, 4096, in, out, rig.on_gpu ? 400'000 : 500);
    rig.queue.flush();
    if (word != "mended") rig.queue.finish();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  rig.queue.finish();
}

void pageable_memory(Word word) {
  const Rig rig;
  const cl::Buffer data = rig.floats(large);
  std::vector<float> pageable(large);
  float* host = word == "mended" ? pinned_floats(rig, large) : pageable.data();
  for (int i = 0; i < 100; ++i) {
    host[0] = static_cast<float>(i);
    rig.queue.enqueueWriteBuffer(data, CL_TRUE, 0, large * sizeof(float), host);
  }
}

void churn(const Rig& rig, const std::string& options, int rounds) {
  cl::Kernel kernel(rig.build(options), "churn");
  const cl::Buffer in = rig.floats(rig.on_gpu ? large : 65536);
  const cl::Buffer out = rig.floats(rig.on_gpu ? large : 65536);
  for (int i = 0; i < 20; ++i) rig.launch(kernel, 65536, in, out, rounds);
  rig.queue.finish();
}

void debug_kernel(Word word) {
  const Rig rig;
  churn(rig, word == "mended" ? "" : "-g -cl-opt-disable", rig.on_gpu ? 30'000 : 50);
}

void cpu_device(Word word) {
  churn(Rig(word == "mended" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU), "", 400);
}

void failed_calls(Word word) {
  const Rig rig;
  cl::Kernel kernel(rig.build(), "bump");
  const cl::Buffer data = rig.floats(4096);
  kernel.setArg(0, data);
  clCreateKernel(rig.build()(), "only_asked_for", nullptr);  // as PyOpenCL does for an attribute
  const size_t global = 4096;
  const size_t local = word == "mended" ? 64 : 63;
  for (int i = 0; i < 7; ++i)
    clEnqueueNDRangeKernel(rig.queue(), kernel(), 1, nullptr, &global, &local, 0, nullptr, nullptr);
  rig.queue.finish();
}

}  // namespace

Programs mistakes() {
  return {{"rebuilds", rebuilds},
          {"allocation-in-loop", allocation_in_loop},
          {"repeated-upload", repeated_upload},
          {"round-trip", round_trip},
          {"small-transfers", small_transfers},
          {"small-launches", small_launches},
          {"wait-per-launch", wait_per_launch},
          {"pageable-memory", pageable_memory},
          {"debug-kernel", debug_kernel},
          {"cpu-device", cpu_device},
          {"failed-calls", failed_calls}};
}

}  // namespace embers::profiled
