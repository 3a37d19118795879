// A local size that is slower than another.
#include "kernel/causes/cause.hpp"

namespace embers {
namespace {

// A group's shape decides which addresses a warp touches, and which loads a group shares.
Finding* mended_by(Contest& contest, const TimedChange& size) {
  for (auto cause = contest.causes.rbegin(); cause != contest.causes.rend(); ++cause) {
    Finding* finding = (*cause)->follows_shape ? contest.finding_of((*cause)->id) : nullptr;
    if (finding != nullptr && 1.5 * finding->factor() >= size.gain.factor() &&
        (finding->place.line == 0 || contest.job.global_size().height > 0))
      return finding;
  }
  return nullptr;
}

struct PoorLocalSize : Cause {
  PoorLocalSize() : Cause({"local-size", "A poor local size"}) {}

  void measure(Contest& contest) const override {
    std::optional<TimedChange> best = contest.tries_launches() ? contest.best_size() : std::nullopt;
    std::optional<Evidence>& evidence = contest.explanation.evidence;
    if (!best || !evidence) return;
    const std::string remedy = fmt::format("Launch it with local size {}.", best->size.name());
    if (Finding* finding = mended_by(contest, *best)) {
      if (!finding->safe_remedy && !finding->change.is_safe())
        finding->safe_remedy = {remedy, *best};
      return;
    }
    // The verdict is then a sweep's, with this size as its winner. One launch has one time.
    evidence->rival_size = best->size;
    evidence->rival = scaled(evidence->whole, 1 / best->gain.factor());
    best->gain = {evidence->whole.median, evidence->rival.median, true};
    weigh_rival(*evidence, contest.study.resources({0, best->size}));
    contest.explanation.verdict =
        judge_kernels({.ceilings = contest.ceilings, .evidence = {*evidence}});
    const LocalSize own = contest.own.size;
    const std::optional<Slowdown>& reason = evidence->slowed_by;
    contest.tell(*this,
                 reason ? fmt::format("Local size {} is slowed by {}. {}", own.name(),
                                      title_of(reason->handicap), reason->text)
                        : fmt::format("On this device the kernel is slow at {}.",
                                      own.by_driver() ? "the driver's choice of local size"
                                                      : "local size " + own.name()),
                 remedy, "at local size " + best->size.name(), *best);
  }
};

}  // namespace

const Cause* local_size_cause() { return the_cause<PoorLocalSize>(); }

}  // namespace embers
