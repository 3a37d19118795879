#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <numeric>

#include "base/numbers.hpp"
#include "interop/system.hpp"
#include "labs/labs.hpp"

namespace embers {
namespace {

constexpr std::string_view enqueue_kernels = "kernels/labs/enqueue.cl";
constexpr size_t length = 256;

// OpenCL 2.0's names. Embers is built against 1.2, so that it starts with any loader.
constexpr cl_device_info max_queue_bytes = 0x1050;
constexpr cl_device_info max_device_queues = 0x1051;
constexpr cl_ulong queue_bytes_property = 0x1094;
constexpr cl_ulong default_device_queue = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | 1 << 2 | 1 << 3;
using CreateQueue = cl_command_queue(cl_context, cl_device_id, const cl_ulong*, cl_int*);

// 0 where the device does not know the query. Those of 2.x lack the capability bits of 3.0.
cl_uint device_number(const ClContext& context, cl_device_info what) {
  cl_uint value = 0;
  return clGetDeviceInfo(context.device.handle(), what, sizeof value, &value, nullptr) == CL_SUCCESS
             ? value
             : 0;
}

class Enqueue {
 public:
  Enqueue(Workbench& bench, size_t sums)
      : bench_(bench),
        context_(bench.context),
        sums_(sums),
        bytes_(sums * length * sizeof(cl_int)) {
    std::vector<cl_int> values(sums * length);
    std::iota(values.begin(), values.end(), 1);
    a_ =
        cl::Buffer(context_.handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes_, values.data());
    for (cl_int& value : values) value *= 2;
    b_ =
        cl::Buffer(context_.handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes_, values.data());
    sum_ = cl::Buffer(context_.handle, CL_MEM_READ_WRITE, bytes_);
    refused_ = cl::Buffer(context_.handle, CL_MEM_READ_WRITE, sizeof(cl_uint));
    context_.fill(refused_, cl_uint{0}, 0, sizeof(cl_uint));
    add_ = make_kernel(build_program(context_, kernel_source(enqueue_kernels)).handle, "add", a_,
                       b_, sum_, cl_uint{0});
  }

  Case from_host(size_t launches) {
    clear();
    const auto calls = [this, launches, local = context_.safe_local_size(add_, length)] {
      const size_t each = sums_ / launches * length;
      for (size_t n = 0; n < launches; ++n) {
        add_.setArg(3, static_cast<cl_uint>(n * each));
        context_.queue.enqueueNDRangeKernel(add_, cl::NullRange, each, local);
      }
    };
    return {"", [this, calls] { return bench_.host_ms(calls); }, [this] { return right(); }};
  }

  // By the host's clock: the parent's own END time leaves its children out.
  Case from_parents(size_t parents) {
    if (parent_() == nullptr) set_up_device_queue();
    clear();
    const auto run = [this, parents] {
      const double ms = bench_.host_ms(
          [&] { context_.queue.enqueueNDRangeKernel(parent_, cl::NullRange, parents, 1); });
      const cl_uint refused = context_.read<cl_uint>(refused_, 1)[0];
      if (refused > 0) context_.fill(refused_, cl_uint{0}, 0, sizeof refused);
      refusals_[parents] += refused;
      return ms;
    };
    const auto verify = [this, parents] {
      if (refusals_[parents] == 0) return right();
      throw NotTimed(
          CaseStatus::skipped,
          fmt::format(
              "the device's queue is too small: {} of the enqueues failed. Give a smaller size.",
              refusals_[parents]));
    };
    return {"", run, verify};
  }

  uint64_t refusals(size_t parents) { return refusals_[parents]; }

 private:
  void set_up_device_queue() {
    const auto create =
        interop::library_function<CreateQueue>(nullptr, "clCreateCommandQueueWithProperties");
    if (create == nullptr || device_number(context_, max_device_queues) == 0)
      throw NotTimed(CaseStatus::skipped, "the device has no device-side enqueue.");
    // Intel's CPU runtime would take 4 GiB if asked.
    const std::array<cl_ulong, 5> properties{
        CL_QUEUE_PROPERTIES, default_device_queue, queue_bytes_property,
        std::min<cl_ulong>(device_number(context_, max_queue_bytes), 16 * mebi), 0};
    cl_int status = CL_SUCCESS;
    device_queue_ = cl::CommandQueue(
        create(context_.handle(), context_.device.handle(), properties.data(), &status));
    check_cl(status, "clCreateCommandQueueWithProperties");
    const bool is_two = context_.device.handle.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 2");
    try {
      const Program program =
          build_program(context_, "#define DEVICE_QUEUE\n" + kernel_source(enqueue_kernels),
                        Build::release, is_two ? "-cl-std=CL2.0" : "-cl-std=CL3.0");
      parent_ = make_kernel(program.handle, "parent", a_, b_, sum_, static_cast<cl_uint>(sums_),
                            refused_);
    } catch (const Error&) {
      throw NotTimed(CaseStatus::skipped,
                     "the device has a queue of its own, but its compiler refuses enqueue_kernel.");
    }
  }

  void clear() const { context_.fill(sum_, cl_int{0}, 0, bytes_); }

  bool right() const {
    return std::ranges::all_of(context_.read<cl_int>(sum_, sums_ * length),
                               [n = 0](cl_int sum) mutable { return sum == 3 * ++n; });
  }

  Workbench& bench_;
  const ClContext& context_;
  size_t sums_;
  size_t bytes_;
  cl::Buffer a_, b_, sum_, refused_;
  cl::Kernel add_, parent_;
  cl::CommandQueue device_queue_;
  std::map<size_t, uint64_t> refusals_;
};

std::string enqueue_finding(const LabOutcome& outcome) {
  const LabVariant* host = outcome.timed("host-loop");
  const LabVariant* merged = outcome.timed("merged");
  if (host == nullptr || merged == nullptr) return "";
  const std::span<const LabVariant> variants = outcome.groups[0].variants;
  const LabVariant* one = outcome.timed("one-parent");
  const LabVariant* many = fastest(variants.subspan(2, variants.size() - 3));
  std::string text =
      fmt::format("The host's loop takes {}. ", format_duration(host->result.ms.median));
  if (one == nullptr)
    text += "Device-side enqueue was not timed: " + variants[1].result.reason + " ";
  if (one != nullptr) {
    text += fmt::format("One parent is {} that{}. ", against(*one, *host),
                        slower(*one, *host) ? "" : ", so the old warning does not hold here");
  }
  if (one != nullptr && many != nullptr) {
    text += fmt::format("The best split, {}, is {} one parent and {} the host's loop. ",
                        many->result.name, against(*many, *one), against(*many, *host));
  }
  return text + fmt::format(
                    "One merged launch is {} the loop{}.", against(*merged, *host),
                    slower(*host, *merged) ? ": the cost is in the launches, not in the sums" : "");
}

std::string run_enqueue(Workbench& bench) {
  const size_t sums = bench.size({2000}, {100'000}).width;
  bench.require_room(sums * length * sizeof(cl_int), 3);
  bench.outcome.subject = fmt::format(
      "{} vector sums of {} items, timed to the last one's completion", format_count(sums), length);
  const auto lab = bench.monitor.make_aside([&] { return std::make_unique<Enqueue>(bench, sums); });

  std::vector<size_t> splits{1, 2, 8, 40, 200, 1000};
  std::erase_if(splits, [&](size_t parents) { return parents >= sums; });
  splits.push_back(sums);
  const double thousands = static_cast<double>(sums) / 1000;
  std::vector<Variant> variants{{"host-loop", "The host enqueues each sum.",
                                 source_of(enqueue_kernels, {"add"}), thousands,
                                 [&] { return lab->from_host(sums); }}};
  for (const size_t parents : splits) {
    variants.push_back(
        {parents == 1 ? "one-parent" : fmt::format("{}-parents", parents),
         fmt::format("Each parent is a work-group of one, and enqueues up to {} of the sums.",
                     divide_up(sums, parents)),
         source_of(enqueue_kernels, {"parent"}), thousands,
         [&, parents] { return lab->from_parents(parents); }});
  }
  variants.push_back({"merged", "One launch does all the sums.",
                      source_of(enqueue_kernels, {"add"}), thousands,
                      [&] { return lab->from_host(1); }});
  bench.time({"Ways to launch", "k sums/s"}, variants, 3);

  for (size_t i = 0; i < splits.size(); ++i) {
    LabVariant& variant = bench.outcome.groups[0].variants[i + 1];
    const uint64_t refused = lab->refusals(splits[i]);
    variant.counts = {{"parents", splits[i]}, {"failed_enqueues", refused}};
    if (refused == 0 || !variant.result.timed()) continue;
    variant.result = {variant.result.name, CaseStatus::failed,
                      fmt::format("{} enqueues failed while it was being timed.", refused)};
    variant.rate = 0;
  }
  return enqueue_finding(bench.outcome);
}

}  // namespace

const Lab enqueue_lab{
    {"enqueue", "Why is device-side enqueue slower than the host's?", "a count of sums"},
    run_enqueue};

}  // namespace embers
