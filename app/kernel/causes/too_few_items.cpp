// A launch that is too small to keep the device busy.
#include <bit>

#include "kernel/causes/cause.hpp"

namespace embers {
namespace {

uint64_t enough_items(const Contest& contest) {
  return uint64_t{1024} * contest.study.device.facts.compute_units;
}

uint64_t copies_to_fill(const Contest& contest) {
  return std::min<uint64_t>(
      std::bit_ceil(divide_up(4 * enough_items(contest), contest.job.global_size().total())),
      1 << 16);
}

uint64_t copies_to_time(const Contest& contest) {
  return std::min(copies_to_fill(contest),
                  std::bit_floor(static_cast<uint64_t>(2 + 2000 / (contest.timed_ms() + 1))));
}

// If many copies of the work take little longer than one, the device had room for them.
Gain gain_of_copies(Contest& contest) {
  return contest.bounded(
      contest.gain(Alteration{.copies = copies_to_time(contest)}).value_or(Gain()),
      std::max(contest.memory_ms(), 2 * contest.ceilings.launch_us / 1000));
}

struct TooFewItems : Cause {
  TooFewItems()
      : Cause({.id = "too-few-items", .title = "Too few work-items", .follows_shape = true}) {}

  void measure(Contest& contest) const override {
    const uint64_t items = contest.job.global_size().total();
    if (items >= enough_items(contest)) return;
    contest.study.monitor.begin_stage("Timing it with more work-items");
    const std::string text = fmt::format(
        "The launch has {} work-items for {} compute units. That is too few to keep the device "
        "busy while some wait for memory.",
        format_count(items), contest.study.device.facts.compute_units);
    if (adapts(contest, text) || contest.study.on_cpu()) return;
    const Gain gain = gain_of_copies(contest);
    contest.remember(*this, {.copies = copies_to_time(contest)});
    if (!gain.is_clear || gain.factor() <= 2) return;
    const auto again = [](Contest& other, const TimedChange& change) {
      return Rematch{gain_of_copies(other).factor(), change.output};
    };
    contest.tell(*this, text,
                 fmt::format("Split the work of each work-item among several, for {} or more in "
                             "all; or give one launch more of the work.",
                             format_count(std::bit_ceil(enough_items(contest)))),
                 fmt::format("as one share of {} copies of the work in one launch",
                             format_count(copies_to_time(contest))),
                 {.gain = gain, .again = again});
  }

  bool adapts(Contest& contest, const std::string& text) const {
    const uint64_t copies = copies_to_fill(contest);
    const Job wider = contest.widened(copies);
    const auto launch =
        contest.uses("get_global_size get_num_groups") ? contest.build(wider) : std::nullopt;
    if (!launch || !contest.is_in_range({launch->version, contest.usual})) return false;
    const Gain gain = contest.gain(launch).value_or(Gain());
    const Equality output = gain.is_clear ? contest.compare(*launch) : Equality();
    if (!output.is_same()) return false;
    const auto again = [copies](Contest& other, const TimedChange& change) {
      return other.rematch(other.build(other.widened(copies)), change);
    };
    contest.tell(
        *this, text,
        fmt::format(
            "Launch {} work-items. The kernel adapts to its global size, and needs no change.",
            wider.global),
        "at that global size", {gain, output, again});
    return true;
  }
};

}  // namespace

const Cause* too_few_items_cause() { return the_cause<TooFewItems>(); }

}  // namespace embers
