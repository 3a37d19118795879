// A reason why a kernel may be slow: how it is seen, its words, and its experiment. Each has a file
// here, and a line in built_in_causes().
#pragma once

#include "kernel/counting/prices.hpp"
#include "kernel/explain/contest.hpp"

namespace embers {

struct Cause : CauseInfo {
  explicit Cause(CauseInfo info) : CauseInfo(info) {}
  virtual ~Cause() = default;

  // Times the kernel without it, and tells the contest of a clear gain.
  virtual void measure(Contest& contest) const = 0;
};

using Sites = std::span<const Site>;

// One that is counted on lines of the source, and timed with those lines altered.
struct LineCause : Cause {
  struct Rules {
    double least_share = 0.08;      // of the kernel's cost, at which it is suspected
    bool adds_cost = true;          // else it is in the cost of other instructions already
    bool is_by_array = false;       // one pattern for each array, and not for each line
    bool alters_all_lines = false;  // so that no single one can be timed
  };

  explicit LineCause(CauseInfo info) : Cause(info) {}
  void measure(Contest& contest) const final;

  // What it costs at this site, in the slots of kernel/counting/prices.hpp.
  virtual double cost(const Site& site, const Counts& counts) const = 0;

  // Gives the pattern its text and its remedy, with the figures and names of its leading site.
  virtual void describe(Pattern& pattern, const Site& leader, const Counts& counts,
                        WarpShape warp) const = 0;

  // Ways to take it from these sites, the best first. A later one is for when an earlier one does
  // not build or run.
  virtual std::vector<Alteration> alterations(const Contest& contest, Sites sites) const = 0;

  // Whether a site leads its pattern whatever it costs.
  virtual bool leads(const Site&) const { return false; }
  // Below which no remedy could go, where the experiment takes away more than the cause.
  virtual double least_ms(const Contest&, Sites, double /*before_ms*/) const { return 0; }
  // Another change, which may be safe where the experiment is not.
  virtual std::optional<SafeRemedy> safe_remedy(Contest&, Sites) const { return std::nullopt; }

  Rules rules;
};

template <class Kind>
const Cause* the_cause() {
  static const Kind cause;
  return &cause;
}

}  // namespace embers
