// The one measuring pipeline: verify, warm up, sample, summarise.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "measure/monitor.hpp"
#include "measure/stats.hpp"

namespace embers {

// One thing to time.
struct Case {
  std::string name;
  std::function<double()> run;   // does the work once and returns its time in ms
  std::function<bool()> verify;  // called after the first run; may be empty
};

struct Budget {
  double warm_up_ms = 100;
  double sampling_ms = 500;  // for all cases together
  size_t min_samples = 5;
  size_t max_samples = 1000;
  double precision = 0;            // a case is done once its median is known to within this share
  bool spares_slow_cases = false;  // a case is done once it has had its share of the time
  bool drops_losers = false;       // a case is done once it is far behind the fastest
};

enum class CaseStatus { ok, skipped, failed };
constexpr auto names_of(CaseStatus /*kind*/) { return name_list("ok", "skipped", "failed"); }

// Why a case has no time. The reason in words is for people alone.
enum class Failure { other, refused, differs, varies, overrun, crash, timeout, memory_error };

struct Result {
  std::string name;
  CaseStatus status = CaseStatus::ok;
  std::string reason;
  Stats ms;
  Failure failure = Failure::other;

  bool timed() const { return status == CaseStatus::ok && ms.count > 0; }
};

// A case throws this to leave the race.
struct NotTimed : Error {
  NotTimed(CaseStatus outcome, std::string_view reason, Failure why = Failure::other)
      : Error("{}", reason), status(outcome), failure(why) {}
  Result result(std::string name = "") const {
    return {std::move(name), status, what(), {}, failure};
  }

  CaseStatus status;
  Failure failure;
};

using ShowResults = std::function<void(const std::vector<Result>&)>;

// Samples the cases in rounds, each in a new order, so that drift favours none. A wrong result gets
// no timing. `show` sees the results as they grow.
std::vector<Result> race(std::span<const Case> cases, const Budget& budget, Monitor& monitor,
                         const ShowResults& show = {});

// One case alone. Throws Error if it gets no timing.
Stats measure(const Case& subject, const Budget& budget, Monitor& monitor);

}  // namespace embers
