// Uncoalesced access that a swap of dimensions 0 and 1 mends.
#include "kernel/causes/cause.hpp"

namespace embers {
namespace {

Range swapped(Range range) { return {range.height, range.width, range.depth}; }

Job swapped_job(Contest& contest) {
  Defines switches{{"EMBERS_SWAPPED", "1"}};
  if (contest.uses("get_global_size")) switches.emplace_back("EMBERS_SWAPPED_SIZES", "1");
  Job job = contest.altered({{}, "", "", switches});
  job.global = swapped(contest.job.global_size()).name();
  job.local.clear();
  return job;
}

struct SwappedDimensions : Cause {
  SwappedDimensions() : Cause({"uncoalesced", "Uncoalesced access"}) {}

  void measure(Contest& contest) const override {
    const std::vector<Pattern>& patterns = contest.explanation.patterns;
    const auto pattern =
        std::ranges::find(patterns, id, [](const Pattern& one) { return one.cause->id; });
    const bool counts_speak_against = pattern == patterns.end() && contest.work.issued_flops;
    const Range global = contest.job.global_size();
    if (counts_speak_against || global.height <= 1 || !contest.job.offset.empty() ||
        contest.works_in_groups() || !contest.tries_launches())
      return;
    // With less gain, it was the shape that helped.
    std::optional<TimedChange> best =
        contest.best_size(swapped_job, 1.1 * contest.gain_from_size());
    if (!best) return;
    best->must_divide = swapped(best->must_divide);
    const std::string remedy = fmt::format(
        "Swap get_global_id(0) with get_global_id(1){}, and launch {} at local size {}.",
        contest.uses("get_global_size") ? ", and get_global_size(0) with get_global_size(1)" : "",
        swapped(global).name(), best->size.name());
    if (Finding* earlier = contest.finding_of(id);
        earlier != nullptr && earlier->factor() > 1.1 * best->gain.factor()) {
      earlier->safe_remedy = {remedy, *best};
      return;
    }
    Finding& finding = contest.tell(*this,
                                    "Neighbouring work-items differ in dimension 0, but this "
                                    "kernel's addresses are nearer along dimension 1.",
                                    remedy, "with the dimensions swapped", *best);
    if (pattern != patterns.end())
      std::tie(finding.place, finding.text) = std::tie(pattern->place, pattern->text);
  }
};

}  // namespace

const Cause* swapped_dimensions_cause() { return the_cause<SwappedDimensions>(); }

}  // namespace embers
