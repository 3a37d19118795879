#include "kernel/fix/search.hpp"

namespace embers {
namespace {

constexpr double least_gain_for_rounding = 1.25;

Picks with_pick(Picks picks, Rewrite::Stage stage, Pick pick) {
  picks.at(static_cast<size_t>(stage)) = std::move(pick);
  return picks;
}

Picks first_picks() {
  Picks picks;
  for (const Rewrite* rewrite : built_in_rewrites()) {
    if (rewrite->seldom_harms) picks = with_pick(picks, rewrite->stage, {rewrite});
  }
  return picks;
}

}  // namespace

FixSearch::FixSearch(Study& study, const KernelFacts& facts, Drafts& drafts,
                     std::vector<std::string_view> suspected)
    : study_(study),
      values_(launch_values(study.worker.version(0), facts)),
      drafts_(drafts),
      suspected_(std::move(suspected)) {
  launches_[&drafts.original()] = study.reference_launch;
  if (study.reference.ms > long_launch_ms)
    timed_.push_back({&drafts.original(), study.reference.ms});
}

Case FixSearch::case_of(const Draft& draft) {
  if (!launches_.contains(&draft)) {
    const std::optional<Job> job =
        planned_job(study_.worker.version(0), values_, draft.text, draft.plan);
    if (!job) throw Loss(Failure::refused, "it does not fit the launch.");
    JobLaunch launch{study_.worker.add_version(*job),
                     draft.plan.keeps_launch() ? study_.reference_launch.size
                                               : job->local_size().value_or(LocalSize())};
    launch.limit_s = std::min(1 + study_.reference.ms / 300, job->time_limit_s());
    launches_[&draft] = launch;
  }
  return study_.plain_case(launches_.at(&draft));
}

double FixSearch::ms_of(const Draft* draft) {
  if (draft == nullptr) return HUGE_VAL;
  if (const auto known = std::ranges::find(timed_, draft, &TimedDraft::draft);
      known != timed_.end())
    return known->ms;
  study_.monitor.checkpoint();
  double ms = HUGE_VAL;
  try {
    const Case subject = case_of(*draft);
    ms = study_.monitor.make_aside(subject.run);
    if (study_.on_cpu() || ms < long_launch_ms)
      ms = subject.run();  // a first run is slow, and on a CPU it compiles
    if (ms < long_launch_ms && (timed_.empty() || ms < 2 * ms_of(fastest()) || ms < 1)) {
      const Result result = race({&subject, 1},
                                 {.warm_up_ms = 1,
                                  .sampling_ms = study_.on_cpu() ? 120.0 : 25.0,
                                  .min_samples = ms > 10 ? 2U : 7U,
                                  .max_samples = 60,
                                  .precision = 0.01},
                                 study_.monitor)
                                .front();
      ms = result.timed() ? result.ms.median : HUGE_VAL;
    }
  } catch (const InputError&) {
    ms = HUGE_VAL;
  } catch (const Loss&) {
    ms = HUGE_VAL;
  }
  timed_.push_back({draft, ms});
  return ms;
}

bool FixSearch::is_banned(const Draft& draft) const {
  return std::ranges::any_of(
      draft.picks, [&](const Pick& pick) { return drafts_.banned.contains(pick.rewrite); });
}

// A later draft is as a rule the more intricate, so it must be clearly faster.
const Draft* FixSearch::fastest() const {
  TimedDraft best{&drafts_.original(), HUGE_VAL};
  for (const TimedDraft& own : timed_) {
    if (!is_banned(*own.draft) && 1.02 * own.ms < best.ms) best = own;
  }
  return best.draft;
}

double FixSearch::try_picks(const Picks& picks) {
  ran_out_of_time |= watch_.elapsed_ms() > limit_ms_;
  study_.monitor.progress(std::min(watch_.elapsed_ms() / limit_ms_, 1.0));
  return ran_out_of_time ? HUGE_VAL
                         : ms_of(study_.monitor.make_aside([&] { return drafts_.derive(picks); }));
}

void FixSearch::try_groups(const Picks& start) {
  if (ran_out_of_time) return;
  std::vector<Pick> options =
      study_.monitor.make_aside([&] { return drafts_.options(start, Rewrite::Stage::groups); });
  std::ranges::stable_sort(options, {}, [&](const Pick& pick) {
    const std::vector<std::string_view> causes = split(pick.rewrite->causes, ' ');
    return std::pair(pick.rewrite->is_modest,
                     std::ranges::find_first_of(causes, suspected_) == causes.end());
  });
  const double start_ms = try_picks(start);
  std::map<const Rewrite*, std::vector<double>> times;
  for (const Pick& pick : options) {
    std::vector<double>& own = times[pick.rewrite];
    const double best_ms = ms_of(fastest());
    const bool is_hopeless = own.empty() ? start_ms > (pick.rewrite->is_modest ? 3 : 300) * best_ms
                                         : own.size() >= 3 && !pick.rewrite->is_modest &&
                                               std::ranges::min(own) > 2 * best_ms;
    if (is_thorough_ || !is_hopeless)
      own.push_back(try_picks(with_pick(start, Rewrite::Stage::groups, pick)));
  }
}

void FixSearch::try_finishes(Picks picks) {
  for (const Rewrite::Stage stage :
       {Rewrite::Stage::padding, Rewrite::Stage::fast_path, Rewrite::Stage::loops}) {
    const Picks start = picks;
    double best_ms = try_picks(start);
    for (const Pick& pick : ran_out_of_time ? std::vector<Pick>() : study_.monitor.make_aside([&] {
           return drafts_.options(start, stage);
         })) {
      const double ms = try_picks(with_pick(start, stage, pick));
      if (1.02 * ms < best_ms)
        std::tie(picks, best_ms) = std::pair(with_pick(start, stage, pick), ms);
    }
  }
}

void FixSearch::explore(double seconds, bool is_thorough) {
  std::tie(watch_, limit_ms_, is_thorough_, ran_out_of_time) =
      std::tuple(Stopwatch(), 1000 * seconds, is_thorough, false);
  ms_of(&drafts_.original());
  const Picks start = first_picks();
  ms_of(drafts_.derive(start));
  for (const Pick& pick : drafts_.options(start, Rewrite::Stage::range))
    try_groups(with_pick(start, Rewrite::Stage::range, pick));
  try_groups(start);

  // Unrolling may favour other groups than those that were the best without it.
  std::vector<TimedDraft> ranked = timed_;
  std::ranges::stable_sort(ranked, {}, &TimedDraft::ms);
  const double best_ms = ms_of(fastest());
  for (size_t rank = 0; rank < ranked.size(); ++rank) {
    const Picks& picks = ranked[rank].draft->picks;
    Picks whole = with_pick(
        with_pick(start, Rewrite::Stage::range, picks[static_cast<size_t>(Rewrite::Stage::range)]),
        Rewrite::Stage::groups, picks[static_cast<size_t>(Rewrite::Stage::groups)]);
    if (rank == 0 || is_thorough) {
      try_finishes(whole);
    } else if (rank < 4 && ranked[rank].ms < 1.5 * best_ms) {
      for (const Rewrite::Stage stage :
           {Rewrite::Stage::padding, Rewrite::Stage::fast_path, Rewrite::Stage::loops})
        whole = with_pick(whole, stage, fastest()->picks.at(static_cast<size_t>(stage)));
      try_picks(whole);
    }
  }
}

const Draft* FixSearch::pruned(const Draft* draft) {
  for (size_t stage = Rewrite::stages; stage-- > 0;) {
    if (draft->picks.at(stage).rewrite == nullptr) continue;
    const Draft* without =
        drafts_.derive(with_pick(draft->picks, static_cast<Rewrite::Stage>(stage), {}));
    // Rounding adds up over a program's many launches, so results that are bit for bit are worth
    // some time.
    const bool rounds_less = without != nullptr && without->precision < draft->precision;
    if (ms_of(without) < (rounds_less ? least_gain_for_rounding : least_gain()) * ms_of(draft))
      draft = without;
  }
  return draft;
}

std::vector<TimedDraft> FixSearch::settle() {
  std::vector<TimedDraft> path{{&drafts_.original(), ms_of(&drafts_.original())}};
  ms_of(drafts_.derive(first_picks()));  // even if the search was stopped at once
  for (const Draft* step : pruned(fastest())->steps()) {
    if (std::isfinite(ms_of(step))) path.push_back({step, ms_of(step)});
  }
  // The best of many times is too good, so they are taken anew, side by side.
  std::vector<Case> cases;
  for (const TimedDraft& own : path) {
    if (own.ms < long_launch_ms) cases.push_back(case_of(*own.draft));
  }
  const std::vector<Result> results = race(cases,
                                           {.warm_up_ms = 10,
                                            .sampling_ms = study_.on_cpu() ? 800.0 : 250.0,
                                            .min_samples = path.front().ms > 20 ? 3U : 9U,
                                            .precision = 0.005},
                                           study_.monitor);
  std::vector<Stats> times;
  auto result = results.begin();
  for (TimedDraft& own : path) {
    times.push_back(own.ms < long_launch_ms ? (result++)->ms : summarise({own.ms}));
    own.ms = times.back().count > 0 ? times.back().median : HUGE_VAL;
  }
  const auto last_gains = [&] {
    const double before =
        std::ranges::min(std::span(path).first(path.size() - 1), {}, &TimedDraft::ms).ms;
    return before >= least_gain() * path.back().ms &&
           (path.front().ms > long_launch_ms ||
            clearly_slower(times.front(), times[path.size() - 1], 1));
  };
  while (path.size() > 1 && !last_gains()) path.pop_back();
  return path;
}

std::map<const Rewrite*, double> FixSearch::best_gains() const {
  std::map<const Rewrite*, double> gains;
  const double own_ms = std::ranges::find(timed_, &drafts_.original(), &TimedDraft::draft)->ms;
  for (const auto& [draft, ms] : timed_) {
    for (const Draft* step : draft->steps()) {
      if (!is_banned(*draft) || drafts_.banned.contains(step->rewrite))
        gains[step->rewrite] = std::max(gains[step->rewrite], own_ms / ms);
    }
  }
  return gains;
}

}  // namespace embers
