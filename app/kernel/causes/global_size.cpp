// A range that no good local size divides. The experiment makes just what the remedy asks for.
#include "kernel/causes/cause.hpp"
#include "kernel/sweep/study.hpp"

namespace embers {
namespace {

Job padded_job(Contest& contest) {
  Defines switches{contest.sides()};
  if (!contest.uses("get_global_size")) switches.emplace_back("EMBERS_PADDED_SIZE", "1");
  Edits guard;
  guard.open(*contest.kernel, "EMBERS_GUARD");
  Job padded = contest.altered({guard, "", "", switches});
  padded.pad = "on";
  padded.local.clear();
  return padded;
}

std::string padding_remedy(const Contest& contest, LocalSize size) {
  const Range global = contest.job.global_size();
  std::vector<size_t> rounded;
  std::vector<std::string> beyond;
  std::vector<std::string> sizes;
  for (size_t d = 0; d < global.dimensions(); ++d) {
    const size_t side = global.sides().at(d);
    rounded.push_back(round_up(side, size.range().sides().at(d)));
    beyond.push_back(
        fmt::format("get_global_id({}) >= {}", d, contest.job.global_offset().at(d) + side));
    sizes.push_back(fmt::format("{} in place of get_global_size({})", side, d));
  }
  return fmt::format(
      "Launch {} work-items at local size {}, and start {} with: if ({}) return;{}",
      fmt::join(rounded, "x"), size.name(), contest.facts.entry, fmt::join(beyond, " || "),
      contest.uses("get_global_size")
          ? fmt::format(" Then use {}, which the padding changes.", fmt::join(sizes, ", and "))
          : "");
}

struct GlobalSize : Cause {
  GlobalSize()
      : Cause({.id = "global-size", .title = "An awkward global size", .follows_shape = true}) {}

  void measure(Contest& contest) const override {
    const LocalSize nearest = usual_sizes(sizes_to_sweep(contest.job, {}, contest.facts,
                                                         contest.study.device.facts, false))
                                  .front();
    if (contest.job.pads() || nearest.total() % contest.warp.lanes == 0 ||
        contest.works_in_groups() || contest.kernel == nullptr || !contest.tries_launches())
      return;
    std::optional<TimedChange> best = contest.best_size(padded_job, 1.2 * contest.gain_from_size());
    if (!best) return;
    best->must_divide = {};
    contest.tell(*this,
                 fmt::format("A local size must divide the global size, and no good one divides "
                             "{}. The nearest that does is {}.",
                             contest.job.global_size().name(), nearest.name()),
                 padding_remedy(contest, best->size), "with a padded range and a guard", *best);
  }
};

}  // namespace

const Cause* global_size_cause() { return the_cause<GlobalSize>(); }

}  // namespace embers
