// Looks for the fastest of a kernel's drafts on the device. It checks no output.
#pragma once

#include "kernel/fix/drafts.hpp"
#include "kernel/sweep/study.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

// A draft on the way to a fix, and its time in one race with the others.
struct TimedDraft {
  const Draft* draft;
  double ms;
};

class FixSearch {
 public:
  // The study must have its reference. The rewrites that mend the `suspected` causes go first.
  FixSearch(Study& study, const KernelFacts& facts, Drafts& drafts,
            std::vector<std::string_view> suspected);

  // With `is_thorough` it also tries what seems hopeless. What it has found stays if it is
  // cancelled.
  void explore(double seconds, bool is_thorough);

  // From the user's own kernel to the best draft, without the steps that gain too little. It has
  // only that first one if nothing gains clearly.
  std::vector<TimedDraft> settle();

  // The most that any draft with each rewrite gained; 0 if none ran.
  std::map<const Rewrite*, double> best_gains() const;
  double least_gain() const { return study_.on_cpu() ? 1.1 : 1.05; }
  bool ran_out_of_time = false;

 private:
  double ms_of(const Draft* draft);  // infinite if it is null, or does not run
  double try_picks(const Picks& picks);
  void try_groups(const Picks& start);
  void try_finishes(Picks picks);
  bool is_banned(const Draft& draft) const;
  const Draft* fastest() const;
  const Draft* pruned(const Draft* draft);
  Case case_of(const Draft& draft);

  Study& study_;
  SymbolValues values_;
  Drafts& drafts_;
  std::vector<std::string_view> suspected_;
  Stopwatch watch_;
  double limit_ms_ = 0;
  bool is_thorough_ = false;
  std::map<const Draft*, JobLaunch> launches_;
  std::vector<TimedDraft> timed_;  // in the order in which they were tried
};

}  // namespace embers
