// Something that slows a kernel or its host, with what that was measured to cost.
#pragma once

#include <functional>

#include "measure/sweep.hpp"
#include "measure/verdict/equality.hpp"

namespace embers {

struct Place {
  std::string file;
  int line = 0;  // 0 for a cause that has none

  std::string name() const { return fmt::format("{}:{}", file, line); }
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 of the comparison
  auto operator<=>(const Place&) const = default;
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

// How a change did on another launch of the kernel.
struct Rematch {
  double factor = 1;
  Equality output{Equality::Answer::same};  // as it is, where the change does not apply
};

class Contest;

struct TimedChange {
  Gain gain;
  Equality output{Equality::Answer::differs};  // most experiments are wrong by design
  std::function<Rematch(Contest&, const TimedChange&)> again;
  LocalSize size;                // for those that name one
  Range must_divide;             // every range that the kernel is launched with
  bool stands_if_wrong = false;  // it still shows what there is to gain
  std::optional<RunSaving> saving;

  bool is_safe() const { return output.is_same(); }
};

// Another change than a finding's own, which is safe.
struct SafeRemedy {
  std::string text;
  TimedChange change;
};

struct Finding {
  std::string_view id;
  std::string_view title;
  std::string text;
  std::string remedy;

  // Of a host's mistake.
  uint64_t count = 0;
  std::optional<double> cost_ms;  // empty if it could not be measured
  double run_ms = 0;

  // Of a kernel's cause.
  std::string experiment;  // what was timed, to follow "Measured"
  TimedChange change;
  Place place;
  std::vector<Place> other_places;
  std::optional<SafeRemedy> safe_remedy;

  bool is_of_host() const { return experiment.empty(); }
  double factor() const { return change.gain.factor(); }
};

// "5.2 times faster without it (1.10 ms to 212 µs)", or what it costs the run.
std::string gain_text(const Finding& finding);

// How its gain was measured, and whether the results stayed the same.
std::string method_text(const Finding& finding);

// With what it gains; empty if it has none.
std::string safe_remedy_text(const Finding& finding);

}  // namespace embers
