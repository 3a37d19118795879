// The rules of `embers profile`. docs/reference/profiler.md explains each cost.
#include <fmt/ranges.h>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "program/records/profile.hpp"

namespace embers {
namespace {

using Mistake = std::optional<Finding>;

constexpr double least_cost_ms = 15;
constexpr uint64_t fewest_in_loop = 4;
// Every program has some latency, and a busy machine stretches it.
constexpr double latency_share = 0.1;

double times(uint64_t count, double each) { return static_cast<double>(count) * each; }

Mistake rebuilds(const Profile& profile) {
  const Amount& same = profile.habits.rebuilds;
  const Amount& varied = profile.habits.variants;
  // Threads that build at once wait for each other.
  const double cost_ms = std::min(
      same.ms + varied.ms, profile.ms_in(Activity::builds) + profile.ms_in(Activity::kernels));
  if (same.count + varied.count < 2 || !is_worth_telling(profile, cost_ms)) return {};
  const bool varies = varied.ms > same.ms;
  return {{"rebuilds", "A program is built again and again",
           fmt::format("{} of a program that had been built before, with {}.",
                       counted(same.count + varied.count, "build"),
                       varies ? "only numbers changed in its source or options"
                              : "the same source and options"),
           varies ? "Unless these builds are the point, as in a tuner, build once and pass those "
                    "numbers as kernel arguments."
                  : "Build it once, before the loop, and keep the cl_program and its kernels.",
           same.count + varied.count, cost_ms}};
}

// A driver puts off most of an allocation until its first use, where it hides among real work.
double buffers_cost(const Habits& habits) {
  double certain = 0;
  double seen = habits.first_use_ms;
  double measured = 0;
  for (const auto& [size, made] : habits.buffers) {
    const double unfilled = made.filled == 0 ? made.calls.ms : 0;
    certain += unfilled;
    seen += made.calls.ms;
    if (!made.reused_ms) measured += unfilled;
    if (made.reused_ms)
      measured += std::max(unfilled, times(made.calls.count, made.fresh_ms - *made.reused_ms)) +
                  times(made.with_old_data, *made.reused_ms);
  }
  return std::max(certain, std::min(seen, measured));
}

Mistake allocation_in_loop(const Profile& profile) {
  Amount all{.ms = buffers_cost(profile.habits)};
  for (const auto& [size, made] : profile.habits.buffers)
    all.add({made.calls.count, made.calls.bytes});
  std::vector<std::string> things;
  if (all.count > 0)
    things.push_back(
        fmt::format("{} ({} in all)", counted(all.count, "buffer"), format_bytes(all.bytes)));
  for (const auto& [noun, made] : profile.habits.remade) {
    if (made.count < fewest_in_loop) continue;
    all.add(made);
    things.push_back(counted(made.count, noun));
  }
  if (all.count < fewest_in_loop || !is_worth_telling(profile, all.ms)) return {};
  return {{"allocation-in-loop", "Objects are made in the loop",
           fmt::format("The program made {} where one that it had made before could have served.",
                       fmt::join(things, " and ")),
           "Make them once, before the loop, and use them again. For buffers of changing size, "
           "keep the largest.",
           all.count, all.ms}};
}

Mistake repeated_upload(const Profile& profile) {
  const Amount& uploads = profile.habits.repeated_uploads;
  if (!is_worth_telling(profile, uploads.ms)) return {};
  return {{"repeated-upload", "Unchanged data is uploaded again",
           fmt::format("{} ({} in all) sent the device what it held already.",
                       counted(uploads.count, "write"), format_bytes(uploads.bytes)),
           "Upload it once, and again only when the host has changed it. A buffer keeps its "
           "contents between launches.",
           uploads.count, uploads.ms}};
}

Mistake round_trip(const Profile& profile) {
  const Amount& trips = profile.habits.round_trips;
  if (!is_worth_telling(profile, trips.ms)) return {};
  return {{"round-trip", "Data is read back only to be sent back",
           fmt::format("{} ({} in all) sent the device what had just been read from it, unchanged.",
                       counted(trips.count, "write"), format_bytes(trips.bytes)),
           "Leave it on the device: give the next kernel the same buffer, swap two buffers, or use "
           "clEnqueueCopyBuffer. If the host needs to look at the data, keep only the read.",
           trips.count, trips.ms}};
}

Mistake small_transfers(const Profile& profile) {
  const Amount& small = profile.habits.small_transfers;
  if (small.count < 50 || !is_worth_telling(profile, small.ms, latency_share)) return {};
  return {{"small-transfers", "Many tiny transfers",
           fmt::format("{} of {} on average came in runs, with no launch between. Each took {}, "
                       "most of which does not depend on its size.",
                       counted(small.count, "transfer"), format_bytes(small.bytes / small.count),
                       format_duration(small.ms / static_cast<double>(small.count))),
           "Gather the data on the host, and move it in one call. For rows with gaps between them "
           "there are clEnqueueWriteBufferRect and clEnqueueReadBufferRect.",
           small.count, small.ms}};
}

Mistake small_launches(const Profile& profile) {
  const Alternatives& device = profile.alternatives;
  Amount small;
  for (const auto& [size, group] : profile.habits.launches) {
    const uint64_t count = group.cycles.count;
    if (group.device_ms < times(count, device.empty_kernel_ms + 2 * device.launch_ms))
      small.add(
          {count, 0,
           std::clamp(group.cycles.ms - group.device_ms,
                      std::min(times(count, device.launch_ms), group.cycles.ms), group.cycles.ms)});
  }
  if (small.count < 50 || !is_worth_telling(profile, small.ms, latency_share)) return {};
  return {
      {"small-launches", "Many tiny launches",
       fmt::format("{} launches did little more than an empty kernel does. Launching one costs {} "
                   "on this device, whatever it does.",
                   format_whole(small.count), format_duration(device.launch_ms)),
       "Launch once over the whole range, and let get_global_id() take the place of the host's "
       "loop. If each launch needs the one before, move that loop into the kernel where you can.",
       small.count, small.ms}};
}

Mistake wait_per_launch(const Profile& profile) {
  const Amount& waits = profile.habits.launch_waits;
  const double idle_ms =
      profile.own_ms() - profile.ms_in(Activity::kernels) - profile.ms_in(Activity::transfers);
  const double cost_ms = std::min(waits.ms, idle_ms);
  if (waits.count < 10 || !is_worth_telling(profile, cost_ms, latency_share)) return {};
  const bool shares_cores = profile.device && profile.device->type == DeviceType::cpu;
  return {{"wait-per-launch", "A wait after each launch",
           fmt::format("The host waited for one launch before it enqueued the next, {} times, and "
                       "the device stood idle in between.{}",
                       format_whole(waits.count),
                       shares_cores
                           ? " This device shares its cores with the host, so the gain may be less."
                           : ""),
           "Drop the clFinish, clWaitForEvents or blocking call from the loop: an in-order queue "
           "keeps the order by itself. Wait only where the host needs a result, and test for "
           "convergence less often.",
           waits.count, cost_ms}};
}

Mistake pageable_memory(const Profile& profile) {
  Amount all;
  std::vector<std::string> rates;
  for (const Direction way : {to_device, to_host}) {
    const Amount& moved = profile.habits.pageable.at(way);
    const Alternatives::Rates& lab = profile.alternatives.transfers.at(way);
    if (!lab.pinning_pays || moved.count == 0) continue;
    // Memory that was pinned behind the layer's back is fast already.
    const double pinned_ms = std::max(static_cast<double>(moved.bytes) / lab.pinned_gb_s / 1e6,
                                      moved.ms * lab.pageable_gb_s / lab.pinned_gb_s);
    all.add({moved.count, moved.bytes, std::max(moved.ms - pinned_ms, 0.0)});
    rates.push_back(fmt::format("{} pinned memory at {} GB/s, against {}",
                                way == to_device ? "writes from" : "reads into",
                                three_digits(lab.pinned_gb_s), three_digits(lab.pageable_gb_s)));
  }
  if (!is_worth_telling(profile, all.ms)) return {};
  return {{"pageable-memory", "Transfers use pageable memory",
           fmt::format("{} ({} in all) used ordinary host memory. The upload lab measures {}.",
                       counted(all.count, "transfer"), format_bytes(all.bytes),
                       fmt::join(rates, ", and ")),
           "Make a buffer with CL_MEM_ALLOC_HOST_PTR, map it once, and use that pointer as the "
           "host's array.",
           all.count, all.ms}};
}

Mistake debug_kernel(const Profile& profile) {
  Finding mistake{"debug-kernel", "Kernels are built without optimisation"};
  std::string measured;
  for (const ProfiledKernel& kernel : profile.kernels) {
    mistake.count += kernel.unoptimised.count;
    if (!kernel.optimised_share) continue;
    mistake.cost_ms = mistake.cost_ms.value_or(0) +
                      kernel.unoptimised.ms * std::max(1 - *kernel.optimised_share, 0.0);
    if (measured.empty())
      measured = fmt::format(" Replayed without them, {} is {}.", kernel.name,
                             format_change(*kernel.optimised_share));
  }
  if (mistake.count == 0) return {};
  mistake.text =
      fmt::format("Build options that turn the optimiser off applied to {} of the launches.{}",
                  format_whole(mistake.count), measured);
  mistake.remedy = "Take -cl-opt-disable or -O0 out of the build options.";
  return mistake;
}

Mistake debugger(const Profile& profile) {
  const std::optional<double>& ms = profile.habits.debugger_ms;
  if (!ms) return {};
  return {{"debugger", "A debugger is attached",
           "The program ran under a debugger or a tracer, which stops it for each library that it "
           "loads and each thread that it starts. A driver does much of both.",
           "Run it without. In Visual Studio that is Ctrl+F5.", 1,
           *ms > 0
               ? std::optional(std::min(*ms, profile.own_ms() - profile.ms_in(Activity::kernels) -
                                                 profile.ms_in(Activity::transfers)))
               : std::nullopt}};
}

Mistake cpu_device(const Profile& profile) {
  const Alternatives& other = profile.alternatives;
  Finding mistake{"cpu-device", "The kernels run on the CPU"};
  std::optional<double> saved_ms;
  std::string measured;
  for (const ProfiledKernel& kernel : profile.kernels) {
    if (!profile.devices[kernel.device].passes_over_gpu) return {};  // it uses both
    mistake.count += kernel.launches.count;
    if (!kernel.gpu_share) continue;
    saved_ms =
        saved_ms.value_or(-other.gpu_transfers_ms) + kernel.launches.ms * (1 - *kernel.gpu_share);
    if (measured.empty())
      measured =
          fmt::format(" Replayed there, {} is {}.", kernel.name, format_change(*kernel.gpu_share));
  }
  if (mistake.count == 0) return {};
  mistake.text = fmt::format("Every launch ran on {}, and this machine also has {}.{}",
                             profile.devices[profile.kernels.front().device].name,
                             other.gpu.empty() ? "a GPU" : other.gpu, measured);
  if (saved_ms) mistake.cost_ms = std::max(*saved_ms, 0.0);
  mistake.remedy = saved_ms && *saved_ms <= 0
                       ? "With its transfers, the GPU would gain nothing on this work. For larger "
                         "work, ask each platform for CL_DEVICE_TYPE_GPU."
                       : "Ask each platform for CL_DEVICE_TYPE_GPU, in place of taking the first "
                         "platform's first device.";
  return mistake;
}

Mistake failed_calls(const Profile& profile) {
  std::vector<std::pair<std::string, Amount>> failures(profile.habits.failures.begin(),
                                                       profile.habits.failures.end());
  if (failures.empty()) return {};
  std::ranges::stable_sort(failures, std::greater(),
                           [](const auto& failure) { return failure.second.count; });
  Amount all;
  std::vector<std::string> list;
  for (const auto& [what, amount] : failures) {
    all.add(amount);
    if (list.size() < 5)
      list.push_back(
          fmt::format("{}, {}", what, amount.count == 1 ? "once" : counted(amount.count, "time")));
  }
  return {{"failed-calls", "Calls failed",
           fmt::format("{}{}.", fmt::join(list, "; "),
                       list.size() < failures.size() ? "; and others" : ""),
           "Check each call's status. A launch or a transfer that fails does no work, so the "
           "results may be wrong and the timings too good.",
           all.count, all.ms}};
}

}  // namespace

// The first builds come once in a run, and vary with the driver's cache.
bool is_worth_telling(const Profile& profile, double ms, double share) {
  const double first_builds_ms = std::max(
      profile.ms_in(Activity::builds) - profile.habits.rebuilds.ms - profile.habits.variants.ms,
      0.0);
  return ms >= std::max(least_cost_ms, share * (profile.own_ms() - first_builds_ms));
}

std::vector<Finding> host_mistakes(const Profile& profile) {
  std::vector<Finding> found;
  for (const auto rule : {failed_calls, debugger, cpu_device, debug_kernel, rebuilds,
                          allocation_in_loop, repeated_upload, round_trip, small_transfers,
                          small_launches, wait_per_launch, pageable_memory}) {
    Mistake mistake = rule(profile);
    if (!mistake) continue;
    mistake->run_ms = profile.own_ms();
    // Threads may waste the same moment several times over.
    if (mistake->cost_ms) mistake->cost_ms = std::min(*mistake->cost_ms, profile.own_ms());
    found.push_back(std::move(*mistake));
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const Finding& mistake) { return mistake.cost_ms.value_or(0); });
  return found;
}

}  // namespace embers
