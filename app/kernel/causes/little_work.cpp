// Work-items that each do so little that starting them, and waiting for their one load, shows.
#include "kernel/causes/sites.hpp"
#include "kernel/fix/drafts.hpp"

namespace embers {
namespace {

constexpr double most_steps = 100;  // operations and accesses of one work-item
constexpr size_t most_shapes = 4;
// Its experiment keeps the output, and a GPU's times are steady, so a small gain can be trusted.
constexpr double least_gain_of_shares = 1.15;

bool has_little_work(const Contest& contest) {
  double steps = 0;
  for (const Site& site : contest.counts.sites) steps += site.lanes;
  return contest.kernel != nullptr &&
         steps <= most_steps * static_cast<double>(contest.counts.items);
}

struct Coarsened {
  Job job;
  std::string remedy;
};

// As `fix` would rewrite it.
std::vector<Coarsened> coarsened(Contest& contest) try {
  Drafts drafts(contest.job, contest.facts, contest.study.device.facts, contest.source->input(),
                {});
  std::vector<Coarsened> ways;
  for (const Pick& pick : drafts.options({}, Rewrite::Stage::groups)) {
    if (pick.rewrite != &several_places || ways.size() == most_shapes) continue;
    Picks picks;
    picks[static_cast<size_t>(Rewrite::Stage::groups)] = pick;
    picks[static_cast<size_t>(Rewrite::Stage::pointers)] = {&restricted_pointers};
    const Draft& draft = *drafts.derive(picks);
    ways.push_back(
        {planned_job(contest.job, launch_values(contest.job, contest.facts), draft.text, draft.plan)
             .value(),
         fmt::format("{}{} 'embers fix' writes that for you.", draft.steps().front()->step_text,
                     draft.rewrite == &restricted_pointers
                         ? " Write restrict on its buffers too, if the host never gives two of "
                           "them one buffer."
                         : "")});
  }
  return ways;
} catch (const Error&) {
  return {};
}

std::optional<JobLaunch> build_coarsened(Contest& contest, const Coarsened& way) {
  return contest.build(way.job, way.job.local_size());
}

struct LittleWork : Cause {
  LittleWork()
      : Cause({.id = "little-work-per-item",
               .title = "Little work in each work-item",
               .is_for_gpus = true}) {}

  void measure(Contest& contest) const override {
    // Fewer groups would also mend a part of what these blame.
    if (contest.study.on_cpu() || contest.is_slow() ||
        contest.finding_of("idle-range") != nullptr ||
        contest.finding_of("global-size") != nullptr || !has_little_work(contest))
      return;
    const std::vector<Coarsened> ways =
        contest.study.monitor.make_aside([&] { return coarsened(contest); });
    if (!ways.empty())
      contest.study.monitor.begin_stage("Timing it with more work in each work-item");
    std::optional<JobLaunch> launch;
    Gain gain;
    size_t best = 0;
    for (size_t way = 0; way < ways.size(); ++way) {
      const std::optional<JobLaunch> own = build_coarsened(contest, ways[way]);
      if (const Gain found = contest.gain(own).value_or(Gain()); found.factor() > gain.factor())
        std::tie(launch, gain, best) = std::tie(own, found, way);
    }
    if (ways.size() > 1)
      gain = contest.gain(launch).value_or(Gain());  // the best of several is too good
    gain.is_clear = gain.factor() >= least_gain_of_shares * contest.gain_from_size();
    if (!launch || !gain.is_clear) return;
    const Equality output = contest.compare(*launch);
    if (output.differs() || output.blame == Equality::Blame::candidate) return;
    const auto again = [best](Contest& other, const TimedChange& change) {
      const std::vector<Coarsened> own =
          has_little_work(other) ? coarsened(other) : std::vector<Coarsened>();
      return best < own.size() ? other.rematch(build_coarsened(other, own[best]), change)
                               : Rematch();
    };
    contest.tell(
        *this,
        "Each work-item does very little, so much of the time goes on starting work-groups and on "
        "waiting for single loads.",
        ways[best].remedy,
        fmt::format("with global size {} and local size {}", ways[best].job.global,
                    ways[best].job.local),
        {gain, output, again});
  }
};

}  // namespace

const Cause* little_work_cause() { return the_cause<LittleWork>(); }

}  // namespace embers
