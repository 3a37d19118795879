#include "program/mistakes/alternatives.hpp"

#include <cmath>

#include "kernel/sweep/study.hpp"
#include "kernel/worker/worker_link.hpp"
#include "labs/labs.hpp"
#include "measure/device/ceilings.hpp"

namespace embers {
namespace {

constexpr Budget brief_budget{
    .warm_up_ms = 20, .sampling_ms = 200, .min_samples = 3, .precision = 0.02};

// A lab's stages would mean nothing here.
class Unannounced final : public Monitor {
 public:
  explicit Unannounced(Monitor& outer) : outer_(outer) {}
  bool checkpoint() override { return outer_.checkpoint(); }

 private:
  Monitor& outer_;
};

std::optional<Direction> direction_of(const ProfiledTransfer& row) {
  if (row.kind.starts_with("write") || row.kind == "create") return to_device;
  return row.kind.starts_with("read") ? std::optional(to_host) : std::nullopt;
}

Amount host_traffic(const Profile& profile) {
  Amount all;
  for (const ProfiledTransfer& row : profile.transfers) {
    if (direction_of(row)) all.add(row.amount);
  }
  return all;
}

// By the upload lab, at about the size of the program's own transfers.
std::array<Alternatives::Rates, 2> transfer_rates(const ClContext& context, const Profile& profile,
                                                  Monitor& monitor) {
  monitor.begin_stage("Measuring transfers on " + context.device.facts.name);
  Amount large = profile.habits.pageable[to_device];
  large.add(profile.habits.pageable[to_host]);
  if (large.count == 0) large = host_traffic(profile);
  const uint64_t bytes =
      std::clamp(large.count == 0 ? 16 * mebi : large.bytes / large.count, 64 * kibi, 32 * mebi);
  const auto side = static_cast<size_t>(std::sqrt(static_cast<double>(bytes) / sizeof(float)));
  LabOutcome outcome;
  Unannounced quiet(monitor);
  run_lab(upload_lab, context, {.size = Range{side, side}, .seconds = 0.15}, quiet, outcome);
  std::array<Alternatives::Rates, 2> rates;
  for (const auto& [way, name] : {std::pair(to_device, "buffer-write"), {to_host, "buffer-read"}}) {
    const LabVariant* pageable = outcome.timed(name);
    const LabVariant* pinned = outcome.timed(std::string(name) + "-pinned");
    // A device in the host's memory copies both alike, and any difference is the cache's.
    if (pageable != nullptr && pinned != nullptr)
      rates.at(way) = {pageable->rate, pinned->rate,
                       !context.device.facts.shares_host_memory() &&
                           clearly_slower(pageable->result.ms, pinned->result.ms, 1.2)};
  }
  return rates;
}

void measure_launches(const ClContext& context, Alternatives& alternatives, Monitor& monitor) {
  constexpr int stream = 200;
  monitor.begin_stage("Measuring a launch");
  const cl::Kernel empty =
      make_kernel(build_program(context, "__kernel void empty(__global int* unused) {}").handle,
                  "empty", cl::Buffer());
  const auto each_of_stream = [&] {
    const Stopwatch watch;
    for (int i = 0; i < stream; ++i)
      context.queue.enqueueNDRangeKernel(empty, cl::NullRange, cl::NDRange(64));
    context.queue.finish();
    return watch.elapsed_ms() / stream;
  };
  const auto alone = [&] {
    const Enqueued launch = context.enqueue(empty, cl::NDRange(64), cl::NullRange);
    context.queue.finish();
    return launch.ms();
  };
  alternatives.launch_ms =
      measure({"a stream of empty kernels", each_of_stream}, brief_budget, monitor).median;
  alternatives.empty_kernel_ms = measure({"an empty kernel", alone}, brief_budget, monitor).median;
}

void measure_new_buffers(const ClContext& context, NewBuffers& made, Monitor& monitor) {
  monitor.begin_stage("Measuring a new buffer beside a used one");
  const uint64_t usual = made.calls.bytes / made.calls.count;
  const size_t bytes = std::min({usual, 256 * mebi, context.device.facts.max_allocation_bytes / 2});
  std::vector<char> data(2 * made.filled > made.calls.count ? bytes : 0, 1);
  const auto scaled_ms = [&](const char* name, const std::function<void()>& work) {
    const auto run = [&] {
      const Stopwatch watch;
      work();
      return watch.elapsed_ms();
    };
    return measure({name, run}, brief_budget, monitor).median * static_cast<double>(usual) /
           static_cast<double>(bytes);
  };
  // A fill touches every page, and is too quick to hide the allocation as a write would.
  const auto fill = [&](const cl::Buffer& buffer, size_t count) {
    context.fill(buffer, char{}, 0, count);
    context.queue.finish();
  };
  made.fresh_ms = scaled_ms("a new buffer", [&] {
    if (data.empty()) return fill(cl::Buffer(context.handle, CL_MEM_READ_WRITE, bytes), bytes);
    fill(cl::Buffer(context.handle, CL_MEM_COPY_HOST_PTR, bytes, data.data()), 1);
  });
  const cl::Buffer used(context.handle, CL_MEM_READ_WRITE, bytes);
  made.reused_ms = scaled_ms("a used buffer", [&] {
    if (data.empty()) return fill(used, bytes);
    context.queue.enqueueWriteBuffer(used, CL_TRUE, 0, bytes, data.data());
  });
}

}  // namespace

void measure_alternatives(const ClContext& context, Profile& profile, Monitor& monitor) {
  Habits& habits = profile.habits;
  Amount brief;
  for (const auto& [size, group] : habits.launches) {
    if (group.device_ms < 0.5 * static_cast<double>(group.cycles.count)) brief.add(group.cycles);
  }
  if (is_worth_telling(profile, brief.ms)) measure_launches(context, profile.alternatives, monitor);

  int sizes = 0;
  for (auto made = habits.buffers.rbegin(); made != habits.buffers.rend() && sizes < 4; ++made) {
    if (made->second.calls.count == 0 ||
        !is_worth_telling(profile, made->second.calls.ms + habits.first_use_ms))
      continue;
    measure_new_buffers(context, made->second, monitor);
    ++sizes;
  }

  if (is_worth_telling(profile, host_traffic(profile).ms, 0.02))
    profile.alternatives.transfers = transfer_rates(context, profile, monitor);
  for (ProfiledTransfer& row : profile.transfers) {
    if (const auto way = direction_of(row)) {
      const Alternatives::Rates& rates = profile.alternatives.transfers.at(*way);
      row.ceiling_gb_s = std::max(rates.pageable_gb_s, rates.pinned_gb_s);
    }
    if ((row.kind != "copy" && row.kind != "fill") ||
        !is_worth_telling(profile, row.amount.ms, 0.02))
      continue;
    if (!profile.ceilings) profile.ceilings = measure_ceilings(context, monitor);
    row.ceiling_gb_s =
        row.kind == "copy" ? profile.ceilings->copy_gb_s / 2 : profile.ceilings->bandwidth_gb_s();
  }
  // A cache, or a driver that puts a copy off, can beat what was measured. It is then no ceiling.
  for (ProfiledTransfer& row : profile.transfers) {
    const double gb_s = per_second(static_cast<double>(row.amount.bytes), row.amount.ms) / 1e9;
    row.ceiling_gb_s = gb_s > 1.1 * row.ceiling_gb_s ? 0 : std::max(row.ceiling_gb_s, gb_s);
  }
}

std::optional<double> time_share(const Job& job, const Device& device, const Job& changed,
                                 const Device& other, Monitor& monitor) {
  std::array workers{WorkerLink(device.index, {job}), WorkerLink(other.index, {changed})};
  std::vector<Case> cases;
  for (WorkerLink& worker : workers) {
    const KernelFacts facts = worker.describe({});
    LocalSize size = own_size(worker.version(0), {}, facts).value_or(LocalSize());
    if (!size.by_driver() && size.range().total() > facts.size_limit && &worker == &workers[1] &&
        other.index != device.index)
      size = {};
    cases.push_back({job.entry, [&worker, size] { return worker.run({0, size}); }});
  }
  const std::vector<Result> results = race(cases, brief_budget, monitor);
  if (!results[0].timed() || !results[1].timed() || results[0].ms.median <= 0) return std::nullopt;
  return results[1].ms.median / results[0].ms.median;
}

double extra_transfer_ms(const ClContext& other, const Profile& profile, Monitor& monitor) {
  const Amount traffic = host_traffic(profile);
  if (traffic.bytes < mebi) return 0;
  const double gb_s = transfer_rates(other, profile, monitor)[to_device].pageable_gb_s;
  return gb_s > 0 ? std::max(static_cast<double>(traffic.bytes) / gb_s / 1e6 - traffic.ms, 0.0) : 0;
}

}  // namespace embers
