#include "measure/sweep.hpp"

#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/numbers.hpp"

namespace embers {
namespace {

constexpr double tie_margin = 1.01;

constexpr size_t most_shapes = 48;

// Powers of two always. Other divisors fill the gaps, for ranges such as 1000 or 1080.
std::vector<size_t> divisors(size_t length, size_t limit, size_t multiple, double spacing) {
  std::vector<size_t> found;
  for (size_t size = 1; size <= std::min(length, limit); ++size) {
    if (length % size != 0) continue;
    const size_t next_power = std::bit_ceil(size);
    const bool power_follows = length % next_power == 0 && next_power <= limit;
    const bool wanted = spacing <= 1 || !power_follows || (multiple > 1 && size % multiple == 0);
    if (size == next_power ||
        (wanted && static_cast<double>(size) >= spacing * static_cast<double>(found.back()))) {
      found.push_back(size);
    }
  }
  return found;
}

// Halving the size can more than double the time, and a launch of seconds freezes a desktop.
bool hopeless_below(double ms, double fastest_ms) {
  return ms > std::max(200.0, 2 * fastest_ms) || ms > std::max(15.0, 20 * fastest_ms);
}

auto order_of(LocalSize size) { return std::tuple(size.total(), size.x, size.y); }

}  // namespace

std::string Candidate::name() const {
  std::string text;
  for (const auto& [macro, value] : defines) text += fmt::format("{}={} ", macro, value);
  return text.empty() ? size.name() : text + "at " + size.name();
}

const Candidate* KernelSweep::find(LocalSize size) const {
  const auto found = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
    return candidate.size == size && (!winner || candidate.defines == best()->defines);
  });
  return found != candidates.end() && found->result.timed() ? &*found : nullptr;
}

void KernelSweep::rank() {
  winner.reset();
  // One that was dropped after a sample or two does not beat those that went the distance.
  size_t enough = 1;
  for (const Candidate& candidate : candidates) {
    if (!candidate.is_doubted)
      enough = std::max(enough, std::min<size_t>(candidate.result.ms.count, 5));
  }
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Result& result = candidates[i].result;
    if (!result.timed() || candidates[i].is_doubted || result.ms.count < enough ||
        result.ms.median <= 0 || (candidates[i].size.by_driver() && !is_tuned()))
      continue;
    if (!winner || result.ms.median < best()->result.ms.median) winner = i;
  }
  for (Candidate& candidate : candidates) {
    candidate.ties = winner && &candidate != best() && candidate.result.timed() &&
                     !candidate.is_doubted &&
                     !clearly_slower(candidate.result.ms, best()->result.ms, tie_margin) &&
                     !clearly_slower(best()->result.ms, candidate.result.ms, tie_margin);
  }
}

const Candidate* KernelSweep::fastest() const {
  const Candidate* found = best();
  for (const Candidate& candidate : candidates) {
    if (candidate.is_doubted && (is_tuned() || !candidate.size.by_driver()) &&
        (found == nullptr || candidate.result.ms.median < found->result.ms.median))
      found = &candidate;
  }
  return found;
}

void KernelSweep::doubt_all(const std::string& reason) {
  for (Candidate& candidate : candidates) {
    if (candidate.result.timed())
      std::tie(candidate.is_doubted, candidate.result.reason) = std::pair(true, reason);
  }
  rank();
}

void KernelSweep::withhold_winner() {
  winner.reset();
  for (Candidate& candidate : candidates) candidate.ties = false;
}

std::vector<const Candidate*> KernelSweep::failures() const {
  std::vector<const Candidate*> failed;
  for (const Candidate& candidate : candidates) {
    if (candidate.result.status == CaseStatus::failed) failed.push_back(&candidate);
  }
  return failed;
}

void require_winner(const KernelSweep& sweep) {
  if (sweep.fastest() != nullptr) return;
  // The reason of a size that was tried says most.
  const auto tried = std::ranges::find_if(sweep.candidates, [](const Candidate& candidate) {
    return candidate.result.failure > Failure::refused;
  });
  const Result& result =
      (tried != sweep.candidates.end() ? *tried : sweep.candidates.back()).result;
  throw Error("no {} of {} could be timed: {}", sweep.is_tuned() ? "combination" : "local size",
              sweep.kernel, result.timed() ? "the device's clock gives no time." : result.reason);
}

Budget SweepEffort::budget(double usual_seconds) const {
  return {.warm_up_ms = 30,
          .sampling_ms = 1000 * seconds.value_or(exhaustive ? 20 * usual_seconds : usual_seconds),
          .max_samples = 100'000,
          .precision = exhaustive ? 0 : 0.003,
          .drops_losers = !exhaustive};
}

KernelSweep run_sweep(SweepPlan plan, Monitor& monitor, const ShowSweep& show) {
  monitor.begin_stage("Sweeping " + plan.kernel);
  std::ranges::sort(plan.sizes, {}, order_of);
  KernelSweep sweep{plan.kernel, plan.preferred_multiple};
  for (const LocalSize size : plan.sizes) sweep.candidates.push_back({size});

  // The driver's choice comes first, as the reference; then from the largest down, so that the
  // small sizes can be given up once they are hopeless.
  std::vector<Candidate*> order;
  for (Candidate& candidate : sweep.candidates) order.push_back(&candidate);
  std::reverse(order.begin() + (plan.sizes.front().by_driver() ? 1 : 0), order.end());
  double fastest_ms = HUGE_VAL;
  double previous_ms = 0;
  std::vector<Case> cases;
  for (const Candidate* candidate : order) {
    Case subject = plan.case_for(candidate->size);
    const bool small = candidate->size.total() < plan.preferred_multiple;
    subject.run = [&, run = subject.run, small, first = true]() mutable {
      if (!std::exchange(first, false)) return run();
      if (small && hopeless_below(previous_ms, fastest_ms)) {
        throw NotTimed(CaseStatus::skipped,
                       "a larger size already took " + format_duration(previous_ms) + ".");
      }
      previous_ms = run();
      fastest_ms = std::min(fastest_ms, previous_ms);
      return previous_ms;
    };
    cases.push_back(std::move(subject));
  }
  race(cases, plan.budget, monitor, [&](const std::vector<Result>& results) {
    for (size_t i = 0; i < order.size(); ++i) order[i]->result = results[i];
    sweep.rank();
    if (show) show(sweep);
  });
  return sweep;
}

void explain_sizes(KernelSweep& sweep, const std::function<EmptiedLaunch(LocalSize)>& emptied,
                   Monitor& monitor) {
  const Candidate* lead = sweep.lead();
  if (lead == nullptr) return;
  monitor.begin_stage("Timing an empty kernel at each size");
  std::vector<Candidate*> timed;
  for (Candidate& candidate : sweep.candidates) {
    if (candidate.result.timed() && candidate.defines == lead->defines) timed.push_back(&candidate);
  }
  std::vector<Case> cases;
  for (Candidate* candidate : timed) {
    monitor.checkpoint();
    EmptiedLaunch launch = monitor.make_aside([&] { return emptied(candidate->size); });
    candidate->resources = launch.resources;
    cases.push_back(std::move(launch.empty));
  }
  const std::vector<Result> empties = race(
      cases, {.warm_up_ms = 5, .sampling_ms = 30, .min_samples = 3, .max_samples = 15}, monitor);

  const auto run_of = [](const Candidate& candidate) {
    return SizedRun{candidate.resources.value_or(Resources()), candidate.result.ms,
                    candidate.empty};
  };
  std::vector<SizedRun> runs;
  for (size_t i = 0; i < timed.size(); ++i) {
    timed[i]->empty = empties[i].ms;
    if (run_of(*timed[i]).resources.groups > 0) runs.push_back(run_of(*timed[i]));
  }
  for (Candidate* candidate : timed)
    candidate->slowed_by = why_slower(run_of(*candidate), run_of(*lead), runs);
}

std::vector<SlowSizes> slow_sizes(const KernelSweep& sweep, LocalSize example) {
  const Candidate* lead = sweep.lead();
  if (lead == nullptr) return {};
  const auto handicap_of = [](const Candidate* candidate) {
    return candidate->slowed_by ? std::optional(candidate->slowed_by->handicap) : std::nullopt;
  };
  // Shapes of one size are not neighbours, so those go together by their reason alone.
  const bool is_flat = lead->size.y == 0;
  std::vector<std::vector<const Candidate*>> groups;
  bool follows_slow = false;
  for (const Candidate& candidate : sweep.candidates) {
    if (candidate.size.by_driver() || candidate.empty.count == 0) continue;
    const bool is_slow = is_slow_size(candidate.result.ms, lead->result.ms);
    const bool may_join = std::exchange(follows_slow, is_slow) || !is_flat;
    if (!is_slow) continue;
    const auto alike = std::ranges::find_if(groups, [&](const auto& group) {
      return (!candidate.slowed_by || (may_join && (!is_flat || &group == &groups.back()))) &&
             handicap_of(group.front()) == handicap_of(&candidate);
    });
    (alike == groups.end() ? groups.emplace_back() : *alike).push_back(&candidate);
  }

  std::vector<SlowSizes> reasons;
  for (const auto& group : groups) {
    const auto asked = std::ranges::find(group, example, &Candidate::size);
    const Candidate* typical = *std::ranges::max_element(group, {}, [&](const Candidate* one) {
      return one->slowed_by && one->slowed_by->handicap == Handicap::idle_lanes
                 ? -one->result.ms.median
                 : one->result.ms.median;
    });
    if (asked != group.end()) typical = *asked;
    std::string sizes = group.front()->size.name();
    if (group.size() > 1)
      sizes += is_flat && typical->slowed_by
                   ? " to " + group.back()->size.name()
                   : fmt::format(" and {}", counted(group.size() - 1, "other size"));
    const std::optional<Slowdown>& reason = typical->slowed_by;
    reasons.push_back(
        {handicap_of(typical),
         fmt::format("{}: {}", sizes, reason ? title_of(reason->handicap) : "no reason found"),
         !reason             ? "Neither lanes, launches, warps nor the last round accounts for it."
         : group.size() == 1 ? reason->text
                             : fmt::format("At {}: {}", typical->size.name(), reason->text)});
  }
  return reasons;
}

std::vector<LocalSize> padded_sizes(size_t limit, size_t preferred_multiple, bool exhaustive) {
  std::vector<LocalSize> sizes;
  if (limit >= preferred_multiple) sizes.emplace_back();  // else PoCL aborts in choosing
  for (size_t size = 1; size <= limit; ++size) {
    const bool halfway = size % 3 == 0 && std::has_single_bit(size / 3);
    // A driver that compiles for each size would take minutes over thousands of them.
    const bool on_grid = size % std::max(preferred_multiple, limit / 64) == 0;
    if (std::has_single_bit(size) || (halfway && size % preferred_multiple == 0) ||
        (exhaustive && on_grid))
      sizes.push_back({size});
  }
  return sizes;
}

std::vector<LocalSize> dividing_sizes(Range range, size_t limit, size_t preferred_multiple,
                                      bool exhaustive) {
  std::vector<LocalSize> sizes;
  if (range.height == 0) {
    for (const size_t x : divisors(range.width, limit, preferred_multiple, exhaustive ? 1 : 1.2))
      sizes.push_back({x});
  } else {
    const double spacing = exhaustive ? 1.2 : 1.6;
    for (const size_t x : divisors(range.width, limit, 1, spacing)) {
      for (const size_t y : divisors(range.height, limit / x, 1, spacing)) {
        if (range.depth == 0) sizes.push_back({x, y});
        for (const size_t z : divisors(range.depth, limit / x / y, 1, spacing))
          sizes.push_back({x, y, z});
      }
    }
  }
  if (range.height != 0 && !exhaustive && sizes.size() > most_shapes) {
    // The first to go are tiny groups, huge ones, and columns, whose rows are apart in memory.
    const auto oddness = [](LocalSize size) {
      const auto octaves = [](size_t value) { return std::log2(static_cast<double>(value)); };
      return std::abs(octaves(size.total()) - 7.5) +
             0.3 * std::max(octaves(size.total() / size.x) - octaves(size.x), 0.0);
    };
    std::ranges::stable_sort(sizes, {}, oddness);
    sizes.resize(most_shapes);
  }
  if (limit >= preferred_multiple) sizes.emplace_back();
  return sizes;
}

LocalSize nearest_size(const std::vector<LocalSize>& sizes, Range wanted) {
  return std::ranges::min(sizes, {}, [&](LocalSize size) {
    double octaves = size.by_driver() ? HUGE_VAL : 0;
    for (size_t d = 0; d < 3 && !size.by_driver(); ++d)
      octaves += std::abs(std::log2(static_cast<double>(size.range().sides().at(d)) /
                                    static_cast<double>(wanted.sides().at(d))));
    return octaves;
  });
}

std::vector<LocalSize> usual_sizes(const std::vector<LocalSize>& sizes, bool more) {
  const bool flat = std::ranges::all_of(sizes, [](LocalSize size) { return size.y == 0; });
  std::vector<LocalSize> chosen;
  std::vector<Range> usuals =
      flat ? std::vector<Range>{{64}, {256}, {128}, {512}, {1024}}
           : std::vector<Range>{{8, 8}, {16, 16}, {32, 8}, {64, 2}, {256, 1}, {8, 32}, {32, 32}};
  if (!more) usuals.resize(4);
  for (const Range usual : usuals) {
    const LocalSize nearest = nearest_size(sizes, usual);
    if (std::ranges::count(chosen, nearest) == 0) chosen.push_back(nearest);
  }
  return chosen;
}

}  // namespace embers
