#include "program/layer/submission.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "program/layer/profiling_switch.hpp"

namespace embers::layer {
namespace {

// Timing one command costs NVIDIA's driver 8 µs. So short ones are sampled: about one in each
// 2 ms of their time, and at least one in 32.
constexpr uint64_t always_timed = 16;
constexpr double sample_period_ns = 2e6;
constexpr double least_share = 1.0 / 32;

constexpr size_t most_series = 4096;
constexpr size_t most_pending = 32768;

bool is_sampled(State& own, const Series& series) {
  own.random = own.random * 6364136223846793005 + 1442695040888963407;
  const double share =
      std::max((series.mean_ns + 4 * series.spread_ns) / sample_period_ns, least_share);
  return series.timed < always_timed || static_cast<double>(own.random >> 40) * 0x1p-24 < share;
}

void add_time(Series& series, double ns) {
  const auto weight = 1 / static_cast<double>(std::min<uint64_t>(++series.timed, 8));
  if (series.timed > 1)
    series.spread_ns += weight * (std::abs(ns - series.mean_ns) - series.spread_ns);
  series.mean_ns += weight * (ns - series.mean_ns);
}

Period times_of(cl_event event) {
  const auto time = [&](cl_profiling_info which) {
    return static_cast<Nanoseconds>(info<cl_ulong>(next.clGetEventProfilingInfo, event, which));
  };
  const Period run{time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END)};
  if (run.begin == 0 || run.length() < 0) return {};
  const Nanoseconds queued = time(CL_PROFILING_COMMAND_QUEUED);
  const Nanoseconds delay = queued == 0 ? 0 : std::max<Nanoseconds>(run.begin - queued, 0);
  return {delay, delay + run.length()};
}

// False if there was none, or it has not finished. It leaves the list while the driver is asked, so
// that no other thread can release its event meanwhile.
bool harvest_oldest(cl_command_queue handle, Queue& queue) {
  Pending oldest;
  {
    const Locked own;
    if (queue.pending.empty()) return false;
    oldest = std::move(queue.pending.front());
    queue.pending.pop_front();
  }
  const auto status =
      info<cl_int>(next.clGetEventInfo, oldest.event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status > CL_COMPLETE) {
    const Locked own;
    queue.pending.insert(queue.in_order ? queue.pending.begin() : queue.pending.end(),
                         std::move(oldest));
    return false;
  }
  const Period times = status == CL_COMPLETE ? times_of(oldest.event) : Period();
  next.clReleaseEvent(oldest.event);
  {
    const Locked own;
    --own->pending;
    const auto ns = static_cast<double>(times.length());
    if (times.end > 0) add_time(*oldest.series, ns);
    if (oldest.series->kernel != nullptr)
      oldest.series->kernel->times.add(ns, oldest.items_step,
                                       static_cast<double>(oldest.stands_for));
    own->journal.write(Finished{reinterpret_cast<uintptr_t>(handle), oldest.serial, times, status});
  }
  if (oldest.then && status == CL_COMPLETE) oldest.then(times.length());
  return true;
}

}  // namespace

Series& series_of(State& own, uint64_t key, uint64_t size) {
  const uint64_t exact = mixed(key, std::bit_width(size));
  return own
      .series[own.series.size() < most_series || own.series.contains(exact) ? exact
                                                                            : exact % most_series];
}

void harvest(cl_command_queue handle) {
  Queue* queue = queue_of(handle);
  // Out of order, a finished command may be behind others that are not.
  for (int misses = 0; queue != nullptr && misses < (queue->in_order ? 1 : 8);) {
    if (!harvest_oldest(handle, *queue)) ++misses;
  }
}

void harvest_all() {
  std::vector<cl_command_queue> busy;
  {
    const Locked own;
    ++own->waits;
    if (own->pending == 0) return;
    for (const auto& [handle, queue] : own->queues) {
      if (!queue.pending.empty()) busy.push_back(handle);
    }
  }
  for (cl_command_queue handle : busy) harvest(handle);
}

Submission::Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* waits,
                       cl_event* event)
    : handle_(queue),
      queue_(queue_of(queue)),
      wait_count_(wait_count),
      waits_(waits),
      event_(event) {
  command.queue = reinterpret_cast<uintptr_t>(queue);
  command.thread = thread_number();
  if (queue_ == nullptr) return;
  command.device = queue_->device;
  command.in_order = queue_->in_order;
}

Submission::~Submission() {
  for (cl_event event : snapshots_) next.clReleaseEvent(event);
}

std::shared_ptr<Snapshot> Submission::snapshot(const Region& region, const Taken& then_with) {
  if (queue_ == nullptr || !queue_->is_profiled) return nullptr;
  const Nanoseconds start = now();
  auto taken = std::make_shared<Snapshot>(handle_, region.bytes);
  if (taken->buffer == nullptr) return nullptr;
  cl_event event = nullptr;
  Submission own(handle_, is_sent_ ? 1 : wait_count_, is_sent_ ? &own_event_ : waits_, &event);
  own.command.kind = Kind::snapshot;
  own.then = [taken, then_with](Nanoseconds) {
    taken->settle();
    if (then_with) then_with(taken);
  };
  const cl_int status = own.send([&](auto... rest) {
    const cl_int sent =
        region.is_image
            ? next.clEnqueueCopyImageToBuffer(handle_, region.memory, taken->buffer,
                                              region.origin.data(), region.sides.data(), 0, rest...)
            : next.clEnqueueCopyBuffer(handle_, region.memory, taken->buffer, region.origin[0], 0,
                                       region.bytes, rest...);
    if (sent == CL_SUCCESS) next.clRetainEvent(taken->copying = event);
    return sent;
  });
  Locked()->journal.write(Worked{{start, now()}});
  if (status != CL_SUCCESS) return nullptr;
  snapshots_.push_back(event);
  if (is_sent_ && !command.in_order) next.clEnqueueBarrierWithWaitList(handle_, 1, &event, nullptr);
  return taken;
}

void Submission::begin() {
  if (!snapshots_.empty() && !command.in_order) {
    all_waits_ = snapshots_;
    all_waits_.insert(all_waits_.end(), waits_, waits_ + wait_count_);
    waits_ = all_waits_.data();
    wait_count_ = static_cast<cl_uint>(all_waits_.size());
  }
  {
    const Locked own;
    if (series == nullptr)
      series = &series_of(*own,
                          mixed(static_cast<uint64_t>(command.kind),
                                command.device * 2 + (command.is_pinned ? 1 : 0)),
                          command.bytes);
    ++series->count;
    command.estimate_ns = static_cast<float>(series->mean_ns);
    // Out of order, no estimate could be placed in time.
    const bool is_paid_for = event_ != nullptr && queue_ != nullptr && !queue_->is_switched;
    const bool is_wanted = is_paid_for || !command.in_order || is_sampled(*own, *series);
    command.is_timed = then || once_sent ||
                       (queue_ != nullptr && queue_->is_profiled && is_wanted &&
                        own->pending < most_pending && own->journal.is_read());
  }
  if (queue_ != nullptr) unswitched_ = switch_profiling(handle_, *queue_, command.is_timed);
  command.call.begin = now();
}

cl_int Submission::end(cl_int status) {
  command.call.end = now();
  unswitched_ = {};
  if (status != CL_SUCCESS) return status;
  if (command.is_timed && event_ != nullptr) next.clRetainEvent(own_event_ = *event_);
  // Another thread may collect the event before the snapshots have been made to wait for it.
  if (once_sent) next.clRetainEvent(own_event_);
  bool is_due = false;
  {
    const Locked own;
    command.serial = ++own->commands;
    own->journal.write(command);
    if (command.is_timed) {
      queue_->pending.push_back(
          {own_event_, command.serial, series, std::move(then),
           series->count - std::exchange(series->count_when_timed, series->count),
           command.items_step});
      ++own->pending;
      // A program that never waits still has its times taken, in batches.
      is_due = queue_->pending.size() % 8 == 0 && command.kind != Kind::snapshot;
    }
  }
  is_sent_ = true;
  if (once_sent) {
    snapshots_.push_back(own_event_);
    once_sent();
  }
  if (command.blocks) harvest_all();
  if (is_due) harvest(handle_);
  return status;
}

}  // namespace embers::layer
