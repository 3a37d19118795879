#include "measure/device/ceilings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "base/numbers.hpp"
#include "base/system/system.hpp"
#include "measure/device/busy_machine.hpp"
#include "measure/device/program.hpp"
#include "measure/runner.hpp"
#include "measure/stopwatch.hpp"

namespace embers {
namespace {

constexpr size_t vector_bytes = 16;
constexpr size_t reads_per_item = 16;
constexpr uint32_t rounds = 4096;
constexpr uint32_t word_factor = 2654435761U;
constexpr size_t smallest_bytes = 64 * kibi;  // one work-group of sum_words
// Work grows to its full size only while a launch stays this short: a simulator is a device too.
constexpr double long_enough_ms = 30;
constexpr Budget budget{.warm_up_ms = 15, .sampling_ms = 80, .precision = 0.002};

class CeilingKernels {
 public:
  CeilingKernels(const ClContext& context, Monitor& monitor, uint64_t room_bytes)
      : context_(context),
        monitor_(monitor),
        cpu_(context.device.facts.type == DeviceType::cpu),
        lanes_(std::bit_floor(std::clamp<cl_uint>(
            context.device.handle.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(), 1, 16))) {
    const DeviceFacts& device = context.device.facts;
    const uint64_t past_any_cache =
        device.shares_host_memory() ? std::clamp(4 * device.cache_bytes, 128 * mebi, gibi) : gibi;
    const uint64_t most = std::min(
        {past_any_cache, device.max_allocation_bytes, device.memory_bytes / 4, room_bytes / 2});
    monitor.aside([&] {
      program_ = build_program(context, defines() + kernel_source("kernels/ceilings.cl")).handle;
      bytes_ = grow(smallest_bytes, std::bit_floor(most), 8 * long_enough_ms, [&](size_t bytes) {
        source_ = cl::Buffer(context.handle, CL_MEM_READ_WRITE, bytes);
        run(kernel("fill_words", source_), bytes / vector_bytes);
      });
      result_ = cl::Buffer(context.handle, CL_MEM_READ_WRITE, bytes_);
    });
  }

  Ceilings measure_all() {
    Ceilings ceilings;
    time_arithmetic(ceilings);
    ceilings.copy_gb_s = copy_gb_s();
    time_reads(ceilings);
    ceilings.launch_us = launch_us();
    return ceilings;
  }

 private:
  // The largest size up to `most`, in jumps of 8, that `work` gets through in about `limit_ms`.
  static size_t grow(size_t size, size_t most, double limit_ms,
                     const std::function<void(size_t)>& work) {
    for (work(size);; size = std::min(8 * size, most)) {  // the first launch may compile
      const Stopwatch watch;
      work(size);
      if (size >= most || watch.elapsed_ms() > limit_ms) return size;
    }
  }

  // Its launch is the longest, so it checks the device's clock too.
  void time_arithmetic(Ceilings& ceilings) {
    const cl::Kernel chains = kernel("multiply_add", result_, 1.0F, 2.0F);
    const size_t most =
        std::min<size_t>(size_t{context_.device.facts.standard_units()} * (cpu_ ? 1024 : 16384),
                         bytes_ / sizeof(float) / lanes_);
    const auto local_for = [&](size_t count) { return std::min<size_t>(count, cpu_ ? 8 : 256); };
    const size_t items = monitor_.make_aside([&] {
      return grow(8, most, long_enough_ms,
                  [&](size_t count) { run(chains, count, local_for(count)); });
    });
    const size_t local = local_for(items);
    ceilings.clock_ratio = 0;
    for (int attempt = 0; attempt < 20 && (attempt < 2 || !ceilings.clock_agrees()); ++attempt) {
      monitor_.checkpoint();
      const Stopwatch watch;
      const double device_ms = run(chains, items, local).ms();
      ceilings.clock_ratio = std::max(ceilings.clock_ratio, device_ms / watch.elapsed_ms());
    }
    by_host_clock_ = !ceilings.clock_agrees();
    const auto right = [&] {
      const auto item = static_cast<float>((items - 1) % 256);
      return read<float>((items - 1) * lanes_, 1)[0] == 8 * (item + 2.0F * rounds) + 28;
    };
    std::vector<double> cores;  // that this process had, in each run
    const auto timed = [&] {
      const Stopwatch watch;
      const double cpu_ms = process_cpu_ms();
      const double ms = run_ms(chains, items, local);
      cores.push_back((process_cpu_ms() - cpu_ms) / watch.elapsed_ms());
      return ms;
    };
    const double record = best_gflops_seen(context_.device.facts);
    for (int attempt = 0; attempt < 3 && (attempt == 0 || !ceilings.doubt.empty()); ++attempt) {
      cores.clear();
      const Stats ms = measure({"the multiply-add kernel", timed, right}, budget, monitor_);
      ceilings.gflops = giga_rate(uint64_t{16} * rounds * lanes_ * items, ms);
      ceilings.doubt =
          doubt_about(context_.device.facts, {ms, ceilings.gflops, record, summarise(cores).mean});
    }
    if (!by_host_clock_) remember_gflops(context_.device.facts, ceilings.gflops);
  }

  double copy_gb_s() const {
    const cl::Kernel copy = kernel("copy_words", source_, result_);
    const auto right = [&] {
      const size_t first = bytes_ / sizeof(uint32_t) - 4096;
      const auto words = read<uint32_t>(first, 4096);
      return std::ranges::all_of(words, [index = first](uint32_t word) mutable {
        return word == static_cast<uint32_t>(index++) * word_factor;
      });
    };
    const Case subject{"the copy kernel", [&] { return run_ms(copy, bytes_ / vector_bytes); },
                       right};
    return giga_rate(2 * bytes_, measure(subject, budget, monitor_));
  }

  // The same number of reads, over ever less of the buffer, until the cache speeds them up.
  void time_reads(Ceilings& ceilings) const {
    const size_t items = bytes_ / vector_bytes / reads_per_item;
    const auto gb_s_over = [&](size_t span, const Budget& effort) {
      const cl::Kernel sum =
          kernel("sum_words", source_, result_, static_cast<cl_uint>(span / vector_bytes - 1));
      const auto right = [&] {
        const auto sums = read<uint32_t>(items - span / vector_bytes / reads_per_item,
                                         span / vector_bytes / reads_per_item);
        const uint64_t words = span / sizeof(uint32_t);
        return std::accumulate(sums.begin(), sums.end(), 0U) ==
               static_cast<uint32_t>(words * (words - 1) / 2) * word_factor;
      };
      return giga_rate(bytes_ + items * sizeof(uint32_t),
                       measure({"the read kernel", [&] { return run_ms(sum, items); }, right},
                               effort, monitor_));
    };
    ceilings.read_gb_s = gb_s_over(bytes_, budget);
    ceilings.cache_bytes = context_.device.facts.cache_bytes;
    for (size_t span = bytes_ / 4; span > std::max<uint64_t>(ceilings.cache_bytes, smallest_bytes);
         span /= 2) {
      if (gb_s_over(span, {.warm_up_ms = 0, .sampling_ms = 0}) > 1.4 * ceilings.read_gb_s)
        ceilings.cache_bytes = span;
    }
    for (size_t span = std::min(std::bit_floor(ceilings.cache_bytes) / 2, bytes_);
         span >= smallest_bytes && ceilings.cached_gb_s.size() < 3; span /= 8)
      ceilings.cached_gb_s[span] = gb_s_over(span, {.warm_up_ms = 0, .sampling_ms = 0});
  }

  double launch_us() const {
    const cl::Kernel empty = kernel("do_nothing", result_);
    const auto latency_ms = [&] {
      return by_host_clock_ ? run_ms(empty, 1) : run(empty, 1).queued_ms();
    };
    return measure({"the empty kernel", latency_ms}, {.warm_up_ms = 5, .sampling_ms = 30}, monitor_)
               .median *
           1000;
  }

  std::string defines() const {
    std::vector<int> numbers(lanes_);
    std::iota(numbers.begin(), numbers.end(), 0);
    return fmt::format(
        "#define READS {}\n#define ROUNDS {}\n#define REAL float{}\n#define LANE_NUMBERS "
        "(REAL)({})\n",
        reads_per_item, rounds, lanes_ == 1 ? "" : std::to_string(lanes_), fmt::join(numbers, ","));
  }

  template <class... Arguments>
  cl::Kernel kernel(const char* name, const Arguments&... arguments) const {
    return make_kernel(program_, name, arguments...);
  }

  Enqueued run(const cl::Kernel& work, size_t items, size_t local_size = 256) const {
    Enqueued launch = context_.launch(work, items, context_.safe_local_size(work, local_size));
    context_.queue.finish();
    return launch;
  }

  double run_ms(const cl::Kernel& work, size_t items, size_t local_size = 256) const {
    const Stopwatch watch;
    const Enqueued launch = run(work, items, local_size);
    return by_host_clock_ ? watch.elapsed_ms() : launch.ms();
  }

  template <class Value>
  std::vector<Value> read(size_t first, size_t count) const {
    return context_.read<Value>(result_, count, first);
  }

  static double giga_rate(uint64_t amount, const Stats& ms) {
    return per_second(static_cast<double>(amount), ms.median) / 1e9;
  }

  const ClContext& context_;
  Monitor& monitor_;
  bool cpu_;
  bool by_host_clock_ = false;
  size_t lanes_;
  size_t bytes_ = 0;
  cl::Program program_;
  cl::Buffer source_;
  cl::Buffer result_;
};

}  // namespace

Ceilings measure_ceilings(const ClContext& context, Monitor& monitor, uint64_t room_bytes) {
  monitor.begin_stage("Measuring the device's ceilings");
  return CeilingKernels(context, monitor, room_bytes).measure_all();
}

}  // namespace embers
