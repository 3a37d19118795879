#include "compute/ceilings.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <numeric>

#include "compute/program.hpp"
#include "core/numbers.hpp"
#include "measure/runner.hpp"

namespace embers {
namespace {

constexpr size_t vector_bytes = 16;
constexpr size_t reads_per_item = 16;
constexpr uint32_t rounds = 4096;
constexpr uint32_t word_factor = 2654435761U;

class CeilingKernels {
 public:
  explicit CeilingKernels(const ClContext& context)
      : context_(context),
        cpu_(context.device.facts.type == DeviceType::cpu),
        lanes_(std::bit_floor(std::clamp<cl_uint>(
            context.device.handle.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(), 1, 16))),
        // Far larger than any cache.
        bytes_(std::bit_floor(
            std::min({cpu_ ? 512 * mebi : 2 * gibi, context.device.facts.max_allocation_bytes,
                      context.device.facts.memory_bytes / 4}))),
        program_(build_program(context, defines() + kernel_source("kernels/ceilings.cl")).handle),
        source_(context.handle, CL_MEM_READ_WRITE, bytes_),
        result_(context.handle, CL_MEM_READ_WRITE, bytes_) {
    run(kernel("fill_words", source_), bytes_ / vector_bytes);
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
    return giga_rate(
        2 * bytes_,
        {"the copy kernel", [&] { return event_ms(run(copy, bytes_ / vector_bytes)); }, right});
  }

  double read_gb_s() const {
    const cl::Kernel sum = kernel("sum_words", source_, result_);
    const size_t items = bytes_ / vector_bytes / reads_per_item;
    const auto right = [&] {
      const auto sums = read<uint32_t>(0, items);
      const uint64_t words = bytes_ / sizeof(uint32_t);
      return std::accumulate(sums.begin(), sums.end(), 0U) ==
             static_cast<uint32_t>(words * (words - 1) / 2) * word_factor;
    };
    return giga_rate(bytes_ + items * sizeof(uint32_t),
                     {"the read kernel", [&] { return event_ms(run(sum, items)); }, right});
  }

  double gflops() const {
    const cl::Kernel chains = kernel("multiply_add", result_, 1.0F, 2.0F);
    const size_t items =
        std::min<size_t>(size_t{context_.device.facts.compute_units} * (cpu_ ? 1024 : 16384),
                         bytes_ / sizeof(float) / lanes_);
    const auto right = [&] {
      const auto item = static_cast<float>((items - 1) % 256);
      return read<float>((items - 1) * lanes_, 1)[0] == 8 * (item + 2.0F * rounds) + 28;
    };
    return giga_rate(
        uint64_t{16} * rounds * lanes_ * items,
        {"the multiply-add kernel", [&] { return event_ms(run(chains, items)); }, right});
  }

  double launch_us() const {
    const cl::Kernel empty = kernel("do_nothing", result_);
    const auto latency_ms = [&] {
      return event_ms(run(empty, 1), CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START);
    };
    return measure({"the empty kernel", latency_ms}, {.max_samples = 20'000}).median * 1000;
  }

 private:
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
    cl::Kernel made(program_, name);
    set_arguments(made, arguments...);
    return made;
  }

  cl::Event run(const cl::Kernel& work, size_t items) const {
    cl::Event event = context_.launch(work, items, context_.safe_local_size(work, 256));
    context_.queue.finish();
    return event;
  }

  template <class Value>
  std::vector<Value> read(size_t first, size_t count) const {
    std::vector<Value> values(count);
    context_.queue.enqueueReadBuffer(result_, CL_TRUE, first * sizeof(Value), count * sizeof(Value),
                                     values.data());
    return values;
  }

  static double giga_rate(uint64_t amount, const Case& subject) {
    return per_second(static_cast<double>(amount), measure(subject).median) / 1e9;
  }

  const ClContext& context_;
  bool cpu_;
  size_t lanes_;
  size_t bytes_;
  cl::Program program_;
  cl::Buffer source_;
  cl::Buffer result_;
};

}  // namespace

Ceilings measure_ceilings(const ClContext& context) {
  const CeilingKernels kernels(context);
  return {kernels.copy_gb_s(), kernels.read_gb_s(), kernels.gflops(), kernels.launch_us()};
}

}  // namespace embers
