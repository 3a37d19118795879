#include "program/records/habit_counter.hpp"

#include <bit>
#include <cmath>

#include "measure/device/opencl.hpp"
#include "program/records/timeline.hpp"

namespace embers {
namespace {

using layer::Function;
using layer::Suspicion;

constexpr size_t most_remembered = 65536;
constexpr size_t shortest_small_run = 4;
constexpr size_t fewest_variants = 8;

// Asking is the only way to learn that a device, a query or a kernel is not there.
bool is_only_a_question(const layer::Called& called) {
  const std::string_view name = layer::function_name(called.function);
  if (called.function == Function::clGetEventProfilingInfo)
    return called.status == CL_INVALID_VALUE;
  if (name.starts_with("clGet") && name.find("Info") != std::string_view::npos)
    return called.status == CL_INVALID_VALUE || called.status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE ||
           called.status == CL_INVALID_OPERATION;
  return called.status == CL_DEVICE_NOT_FOUND || called.status == CL_INVALID_KERNEL_NAME;
}

// A small transfer's time is the allocation's, if it is the first use of its buffer.
double moving_ms(const PlacedCommand& transfer) {
  return transfer.is_first_use && transfer.bytes <= small_transfer_bytes ? 0 : in_ms(transfer.turn);
}

Amount pageable_part(const PlacedCommand& transfer) {
  if (transfer.is_pinned || transfer.bytes <= small_transfer_bytes) return {};
  return {1, transfer.bytes, in_ms(transfer.turn)};
}

}  // namespace

void HabitCounter::add(const layer::Called& called) {
  if (called.status == CL_SUCCESS || is_only_a_question(called)) return;
  habits_
      .failures[fmt::format("{} gave {}", layer::function_name(called.function),
                            cl_error_name(called.status))]
      .add({1, 0, in_ms(called.period.length())});
}

void HabitCounter::add(const layer::Built& built) {
  if (built.identity == 0 ||
      (builds_.size() >= most_remembered && !builds_.contains(built.identity)))
    return;
  Build& build = builds_[built.identity];
  Family& family = families_[built.family];
  if (built.counts && build.count++ == 0) build.is_variant = family.members++ > 0;
  const Amount amount{built.counts ? 1U : 0U, 0, in_ms(built.period.length())};
  if (build.count > 1) habits_.rebuilds.add(amount);
  if (build.count == 1 && build.is_variant) family.later.add(amount);
}

void HabitCounter::add(const layer::MadeAgain& made) {
  using Step = layer::MadeAgain::Step;
  constexpr auto nouns = name_list("buffer", "kernel", "queue", "context");
  // Unsigned numbers wrap, so adding this takes one away.
  const uint64_t count =
      made.step == Step::made ? 1 : (made.step == Step::released ? 0 : UINT64_MAX);
  const Amount amount{count, count * made.bytes,
                      in_ms(made.step == Step::proved_lasting ? -made.length : made.length)};
  if (made.thing != layer::Thing::buffer)
    return habits_.remade[nouns.at(static_cast<size_t>(made.thing))].add(amount);
  NewBuffers& buffers = habits_.buffers[static_cast<int>(std::bit_width(made.bytes))];
  buffers.calls.add(amount);
  if (made.is_filled) buffers.filled += count;
  if (made.has_old_data) buffers.with_old_data += count;
}

HabitCounter::Suspect* HabitCounter::suspect(Suspicion suspicion, uint32_t subject) {
  const std::pair key(suspicion, subject);
  return suspects_.size() < most_remembered || suspects_.contains(key) ? &suspects_[key] : nullptr;
}

void HabitCounter::add(const layer::Compared& compared) {
  if (Suspect* known = suspect(compared.suspicion, compared.subject))
    (compared.is_same ? known->is_confirmed : known->is_refuted) = true;
}

void HabitCounter::add(const PlacedCommand& command) {
  Stretch& stretch = stretches_[command.queue];
  stretch.longest_wait = std::max(stretch.longest_wait, command.wait_before);
  if (command.uses_made_again) habits_.first_use_ms += in_ms(command.turn);
  if (command.kind == layer::Kind::snapshot) {
    stretch.follows_launch = false;
  } else if (command.kind == layer::Kind::kernel) {
    add_launch(command, stretch);
  } else {
    add_transfer(command, stretch);
  }
}

// Without the wait, the host would have used its time to enqueue the next launch. That gains no
// more than the device stood idle.
void HabitCounter::add_launch(const PlacedCommand& launch, Stretch& stretch) {
  const layer::Nanoseconds idle = launch.run.begin - kernels_end_;
  if (stretch.follows_launch && stretch.longest_wait > 0)
    habits_.launch_waits.add(
        {1, 0,
         in_ms(std::clamp<layer::Nanoseconds>(
             idle, 0,
             stretch.longest_wait + std::clamp<layer::Nanoseconds>(launch.turn - launch.length, 0,
                                                                   longest_latency_ns)))});
  kernels_end_ = std::max(kernels_end_, launch.run.end);
  stretch = {.follows_launch = true};

  const double ns = launch.is_timed ? static_cast<double>(launch.length) : launch.estimate_ns;
  if (ns < 10) return;  // nothing is known of it, or the device's clock is useless
  LaunchGroup& group = habits_.launches[static_cast<int>(2 * std::log2(ns))];
  group.cycles.add({1, 0, in_ms(launch.cycle)});
  group.device_ms += ns / 1e6;
}

void HabitCounter::add_transfer(const PlacedCommand& transfer, Stretch& stretch) {
  const bool is_small = transfer.bytes > 0 && transfer.bytes <= small_transfer_bytes;
  if (!is_small || ++stretch.transfers >= shortest_small_run) stretch.follows_launch = false;
  if (transfer.blocks)
    stretch.longest_wait = std::max(stretch.longest_wait, transfer.call.length());

  stretch.small_in_a_row = is_small ? stretch.small_in_a_row + 1 : 0;
  if (stretch.small_in_a_row <= 1) stretch.small_run = {};
  if (stretch.small_in_a_row > 1) stretch.small_run.add({1, transfer.bytes, in_ms(transfer.cycle)});
  if (stretch.small_in_a_row >= shortest_small_run)
    habits_.small_transfers.add(std::exchange(stretch.small_run, {}));

  if (is_read(transfer.kind)) {
    habits_.pageable[to_host].add(pageable_part(transfer));
    reads_.push_front(transfer);
    if (reads_.size() > 8) reads_.pop_back();
  }
  if (!is_write(transfer.kind)) return;
  habits_.pageable[to_device].add(pageable_part(transfer));
  Suspect* known = transfer.suspicion == Suspicion::none
                       ? nullptr
                       : suspect(transfer.suspicion, transfer.subject);
  if (known == nullptr) return;
  known->amount.add({1, transfer.bytes, moving_ms(transfer)});
  known->pageable[to_device].add(pageable_part(transfer));
  const auto read = std::ranges::find(reads_, transfer.bytes, &PlacedCommand::bytes);
  if (transfer.suspicion != Suspicion::round_trip || read == reads_.end()) return;
  known->amount.ms += moving_ms(*read);
  known->pageable[to_host].add(pageable_part(*read));
  reads_.erase(read);
}

void HabitCounter::close() {
  for (const auto& [key, known] : suspects_) {
    if (!known.is_confirmed || known.is_refuted) continue;
    (key.first == Suspicion::round_trip ? habits_.round_trips : habits_.repeated_uploads)
        .add(known.amount);
    // A transfer that can go need not be made faster.
    for (const Direction way : {to_device, to_host}) {
      const Amount& gone = known.pageable.at(way);
      habits_.pageable.at(way).add({0 - gone.count, 0 - gone.bytes, -gone.ms});
    }
  }
  for (const auto& [key, family] : families_) {
    if (family.members >= fewest_variants) habits_.variants.add(family.later);
  }
}

}  // namespace embers
