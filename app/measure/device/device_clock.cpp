#include <algorithm>
#include <cmath>
#include <thread>

#include "measure/device/context.hpp"
#include "measure/stopwatch.hpp"

namespace embers {
namespace {

// The device's clock showed `device_ms` at some moment between these two of the host's.
struct ClockReading {
  cl_ulong device_ns = 0;
  double earliest_ms = 0;
  double latest_ms = HUGE_VAL;
};

struct ScaleRange {
  double least = 0;
  double most = 0;
};

ScaleRange scale_between(const ClockReading& first, const ClockReading& last) {
  if (last.device_ns <= first.device_ns) return {};
  const double device_ms = static_cast<double>(last.device_ns - first.device_ns) / 1e6;
  return {(last.earliest_ms - first.latest_ms) / device_ms,
          (last.latest_ms - first.earliest_ms) / device_ms};
}

}  // namespace

double measure_clock_scale(const ClContext& context) {
  const cl::Buffer word(context.handle, CL_MEM_READ_WRITE, sizeof(cl_uint));
  const Stopwatch host;
  const auto read_after = [&](int pause_ms, int tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
    ClockReading best;
    for (; tries > 0; --tries) {
      const double before_ms = host.elapsed_ms();
      const cl::Event event = context.fill(word, cl_uint{0}, 0, sizeof(cl_uint));
      event.wait();
      const ClockReading reading{event.getProfilingInfo<CL_PROFILING_COMMAND_END>(), before_ms,
                                 host.elapsed_ms()};
      if (reading.latest_ms - before_ms < best.latest_ms - best.earliest_ms) best = reading;
    }
    return best;
  };
  const ClockReading start = read_after(0, 2);
  const ScaleRange quick = scale_between(start, read_after(4, 1));
  if (quick.most == 0) return 0;
  if (quick.least < 1.2 && quick.most > 0.8 && quick.most < 2 * quick.least) return 1;

  // A scale must hold over two stretches of different lengths: a mere counter would not.
  const ClockReading first = read_after(0, 8);
  const ClockReading second = read_after(15, 8);
  const ScaleRange shorter = scale_between(first, second);
  const ScaleRange longer = scale_between(second, read_after(60, 8));
  const double least = std::max(shorter.least, longer.least);
  const double most = std::min(shorter.most, longer.most);
  if (most == 0 || least > 1.02 * most) return 0;
  if (least < 1.2 && most > 0.8) return 1;
  // No driver's unit is over a microsecond.
  return most < 1.2 * least && least < 1100 ? (least + most) / 2 : 0;
}

}  // namespace embers
