#pragma once

#include "kernel/equality/unordered.hpp"
#include "kernel/worker/job_runner.hpp"

namespace embers {

// What one launch writes from one input, held in the worker so that others can be set against it.
// It runs that launch again wherever a difference might be rounding or a matter of order. Its
// functions throw Loss.
class Reference {
 public:
  // `given` is the same launch on the given input, if this is another. It must outlive this.
  Reference(JobRunner& runner, JobLaunch launch, Contents contents,
            const Reference* given = nullptr);

  // These numbers are the right ones from now on. Returns where the launch's own differ, if they
  // do.
  std::string expect(size_t place, std::string right);

  // Runs it once more, and finds the outputs that vary.
  ReferenceFacts check_steadiness();

  // With `is_brief` it finds every difference, but may overrate an agreement.
  Match compare(const JobLaunch& candidate, bool is_brief);

  // The outputs that have data of their own, with the numbers that the launch overwrites changed.
  Contents overwritten_poisoned(const std::set<size_t>& spared);

  const JobLaunch& launch() const { return launch_; }

 private:
  struct Output {
    ArgumentSpec spec;
    std::string right;
    std::string own;    // what the launch wrote, if `right` is from a file
    std::string start;  // only of scratch
    Match::Outcome worth = Match::Outcome::unwritten;  // of agreeing with it
    size_t base = 0;                                   // the place of what it is a step away from
    std::optional<Yardstick> yardstick;
    size_t record_width = 0;  // unless its order is fixed
    Lists lists;
    unsigned orders_seen = 0;  // by `lists`
    std::string variation;
    bool follows_order = false;
  };

  Contents run(const JobLaunch& launch, const Contents& contents);
  std::string start_of(size_t place) const;
  void make_yardsticks();
  void jitter();
  void shake();
  void probe_order();
  Difference measure(Output& output, std::string_view found, bool allows_tremor = false);
  std::optional<Contents> run_in_order(unsigned order);
  std::optional<Moves> moves_to(const Contents& found, const Output& output,
                                Lists* lists = nullptr) const;
  bool keeps_lists(Output& output, const Contents& found);
  std::string difference(Output& output, const Contents& found);
  bool has_own_shape(const JobLaunch& candidate);

  JobRunner& runner_;
  JobLaunch launch_;
  Contents contents_;
  const Reference* given_;
  Tolerance tolerance_;
  std::map<size_t, Output> outputs_;
  std::map<size_t, std::pair<ElementType, std::string>> reals_;  // the start of each that has some
  bool has_yardsticks_ = false;
  size_t jitters_ = 0;
  size_t shakes_ = 0;
  bool knows_order_ = false;
  bool lists_are_joined_ = false;  // their n-th records belong together
};

}  // namespace embers
