// A launch so short that starting and ending it takes most of its time.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

constexpr uint64_t merged_launches = 64;

Gain gain_of_merging(Contest& contest) {
  Gain gain = contest.gain(Alteration{.copies = merged_launches}).value_or(Gain());
  // The copies share their data, and real launches would not.
  const double memory_ms =
      static_cast<double>(contest.work.bytes.value_or(contest.work.data_bytes)) /
      contest.ceilings.bandwidth_gb_s() / 1e6;
  gain.after_ms = std::max(gain.after_ms, memory_ms);
  gain.is_clear = gain.factor() > 2;
  return gain;
}

struct ManyLaunches : Cause {
  ManyLaunches() : Cause({"many-launches", "A launch with little in it"}) {}

  void measure(Contest& contest) const override {
    const Evidence evidence = contest.explanation.evidence.value_or(Evidence());
    if (contest.study.on_cpu() || contest.finding_of("too-few-items") != nullptr ||
        evidence.whole.median >
            4 * std::min(evidence.empty.median, contest.ceilings.launch_us / 1000))
      return;
    contest.study.monitor.begin_stage("Timing many of it in one launch");
    const Gain gain = gain_of_merging(contest);
    if (!gain.is_clear) return;
    const auto again = [](Contest& other, const TimedChange& change) {
      return Rematch{std::max(gain_of_merging(other).factor(), 1.0), change.output};
    };
    contest.tell(
        *this,
        "Most of its time goes on starting and ending the launch, which costs the same whatever it "
        "does.",
        "If the host launches it many times, launch once, and let another dimension of the range "
        "take the place of the host's loop. If each launch needs the one before, move that loop "
        "into the kernel where you can. A kernel that runs once needs no change.",
        fmt::format("as one share of {} copies of the work in one launch", merged_launches),
        {.gain = gain, .again = again});
  }
};

}  // namespace

const Cause* many_launches_cause() { return the_cause<ManyLaunches>(); }

}  // namespace embers
