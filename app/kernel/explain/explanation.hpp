// Why a kernel is slow, line by line.
#pragma once

#include "kernel/counting/site.hpp"
#include "measure/verdict/equality.hpp"
#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

enum class Cause {
  uncoalesced,
  bank_conflicts,
  atomics,
  divergence,
  private_memory,
  doubles,
  slow_math,
  repeated_loads,
  too_few_items,
  global_size,
  local_size,
  spills
};
constexpr auto names_of(Cause /*kind*/) {
  return name_list("uncoalesced", "bank-conflicts", "atomics", "divergence", "private-memory",
                   "double", "slow-math", "repeated-loads", "too-few-items", "global-size",
                   "local-size", "spills");
}

constexpr std::string_view title_of(Cause cause) {
  return name_list("Uncoalesced access", "Bank conflicts", "Atomics that collide", "Divergence",
                   "A private array in memory", "Double precision", "Costly arithmetic",
                   "Repeated loads", "Too few work-items", "An awkward global size",
                   "A poor local size", "Registers that spill")
      .at(static_cast<size_t>(cause));
}

// A CPU has no banks or warps, and its cache makes tiles of its own.
constexpr bool is_for_gpus(Cause cause) {
  return cause == Cause::bank_conflicts || cause == Cause::divergence ||
         cause == Cause::repeated_loads;
}

struct Place {
  std::string file;
  int line = 0;  // 0 for a cause that has none

  std::string name() const { return fmt::format("{}:{}", file, line); }
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 of the comparison
  auto operator<=>(const Place&) const = default;
};

// Something counted that may cost on a GPU.
struct Pattern {
  Cause cause;
  Place place;
  std::string text;
  std::string remedy;
  double share = 0;  // of the kernel's cost, by kernel/counting/prices.hpp
  std::vector<Site> sites;
  std::optional<double> gain;  // measured here, with every line of its cause altered
};

// A launch and a changed one, from one race.
struct Gain {
  double before_ms = 1;
  double after_ms = 1;
  bool is_clear = false;  // beyond the noise, and large enough to tell of

  double factor() const { return before_ms / after_ms; }
};

// What a change would save in a profiled run, over all the kernel's launches.
struct RunSaving {
  double ms = 0;
  size_t launches = 1;  // that it was measured on
};

// A change that was timed, in a form that can be tried on another launch of the kernel.
struct TimedChange {
  enum class Kind { lines, fast_maths, size, padded, swapped, widened, copies, registers };

  Kind kind = Kind::lines;
  Gain gain;
  LocalSize size;                              // for those that name one
  size_t multiple = 1;                         // of the work-items, for a widened range
  Equality output{Equality::Answer::differs};  // most experiments are wrong by design
  std::optional<RunSaving> saving;

  bool is_safe() const { return output.is_same(); }
};

// Another change than a finding's own, which is safe.
struct SafeRemedy {
  std::string text;
  TimedChange change;
};

// A cause whose removal was measured to help.
struct Finding {
  Cause cause;
  Place place;
  std::string text;
  std::string remedy;
  TimedChange change;
  std::string experiment;  // what was timed, to follow "Measured"
  std::optional<SafeRemedy> safe_remedy;
  std::vector<Place> other_places;

  double factor() const { return change.gain.factor(); }
};

struct KernelError {
  std::string id;
  Place place;
  std::string text;
};

struct CostedLine {
  Place place;
  std::string text;
  double share = 0;
};

enum class Counted { none, partial, whole };
constexpr auto names_of(Counted /*kind*/) { return name_list("none", "partial", "whole"); }

struct Explanation {
  std::string kernel;
  std::string launch;  // in words
  Counted counted = Counted::none;
  std::vector<KernelError> errors;
  std::vector<Finding> findings;     // by falling gain
  std::vector<Pattern> patterns;     // by falling share
  std::vector<CostedLine> lines;     // of the files in which it spends its time
  std::optional<Evidence> evidence;  // empty if it was not timed
  bool is_brief = false;             // it takes little longer than a launch
  bool is_finished = false;          // every experiment has been run
  bool has_lost_findings = false;    // that did not hold for the other launches of a profile
  Verdict verdict;
  std::vector<Warning> warnings;

  std::string_view source_at(const Place& place) const {
    const auto found = std::ranges::find(lines, place, &CostedLine::place);
    return found == lines.end() ? std::string_view() : found->text;
  }
};

// "5.2 times faster without it (1.10 ms to 212 µs)", or "up to" that.
std::string gain_text(const Finding& finding);

// How its gain was measured, and whether the results stayed the same.
std::string method_text(const Finding& finding);

// With what it gains; empty if it has none.
std::string safe_remedy_text(const Finding& finding);

// What is said in place of findings, if there are none.
std::string health_text(const Explanation& explanation);

}  // namespace embers
