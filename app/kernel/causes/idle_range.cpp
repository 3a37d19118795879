// A range of which most writes nothing. The experiment launches only the rest.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

// The job with only the box around its busy work-groups; empty if that is most of them. An offset
// moves get_global_id alone, so a kernel that asks for more keeps its start.
std::optional<Job> busy_job(const Contest& contest) {
  const Counts& counts = contest.counts;
  const Range global = contest.job.global_size();
  const bool keeps_start = contest.uses("get_group_id get_global_offset get_global_linear_id");
  std::vector<uint64_t> offset;
  std::vector<uint64_t> sides;
  for (size_t d = 0; d < global.dimensions(); ++d) {
    const uint64_t step = contest.usual.range().sides().at(d);
    const uint64_t first = keeps_start ? 0 : counts.first_busy_group.at(d) * step;
    offset.push_back(contest.job.global_offset().at(d) + first);
    sides.push_back(
        std::min<uint64_t>((counts.last_busy_group.at(d) + 1) * step, global.sides().at(d)) -
        first);
  }
  Job busy = contest.job;
  busy.global = fmt::format("{}", fmt::join(sides, "x"));
  if (std::ranges::max(offset) > 0) busy.offset = fmt::format("{}", fmt::join(offset, "x"));
  if (counts.busy_items == 0 || counts.is_partial ||
      busy.global_size().total() > global.total() / 2)
    return std::nullopt;
  return busy;
}

struct IdleRange : Cause {
  IdleRange() : Cause({"idle-range", "A range that mostly does nothing"}) {}

  void measure(Contest& contest) const override {
    const std::optional<Job> busy = busy_job(contest);
    if (!busy) return;
    contest.study.monitor.begin_stage("Timing it without its idle work-groups");
    const std::optional<JobLaunch> launch = contest.build(*busy);
    const Gain gain = launch && contest.is_in_range({launch->version, contest.usual})
                          ? contest.gain(launch).value_or(Gain())
                          : Gain();
    const Equality output = launch && gain.is_clear ? contest.compare(*launch) : Equality();
    // Else the idle ones are needed, or other data keeps other work-items busy.
    if (!gain.is_clear || output.differs()) return;
    const auto again = [](Contest& other, const TimedChange& change) {
      const std::optional<Job> there = busy_job(other);
      return there ? other.rematch(other.build(*there), change) : Rematch();
    };
    contest.tell(
        *this,
        fmt::format(
            "Only {} of its {} work-items write anything, and the others are launched for nothing.",
            format_whole(contest.counts.busy_items), format_whole(contest.counts.items)),
        fmt::format("Let the host work out which part of the range has work. With these arguments, "
                    "launch {}{}.",
                    busy->global, busy->offset.empty() ? "" : " at the offset " + busy->offset),
        "with only that part launched", {gain, output, again});
  }
};

}  // namespace

const Cause* idle_range_cause() { return the_cause<IdleRange>(); }

}  // namespace embers
