// A faster kernel, or why there is none, as plain data.
#pragma once

#include "kernel/fix/patch.hpp"
#include "kernel/job/job.hpp"
#include "kernel/nest/launch_plan.hpp"

namespace embers {

struct FixStep {
  std::string id;
  Place place;
  std::string text;
  double gain = 1;  // over the steps before it
};

struct Fix {
  Gain gain;
  std::vector<FixStep> steps;
  Job job;  // with the fixed source and its launch
  LaunchPlan plan;
  Patch patch;
  std::string launch;  // how the host must change, as a formula; empty if it need not
  std::vector<std::string> assumes;
  bool is_exact = false;
  bool is_lossy = false;
  double error = 0;   // the largest difference, as a share of its output's largest number
  std::string check;  // on what the outputs were compared
};

struct FixOutcome {
  struct Tried {
    std::string_view id, title;
    double gain = 0;        // of the best draft that had it; 0 if none ran
    std::string rejection;  // by the check of its output
  };

  std::string kernel;
  std::optional<double> ms;
  std::optional<Fix> fix;
  std::string obstacle;  // why no fix could be looked for, or be checked
  std::vector<Tried> tried;
  std::vector<Warning> warnings;
};

// Whether the results are bit for bit, and how that was checked.
std::string results_text(const Fix& fix);
// Why it has no fix, and what was tried.
std::string no_fix_text(const FixOutcome& outcome);

// For this plan, in a formula and in clauses that follow "It assumes that".
std::string launch_formula(const LaunchPlan& plan);
std::vector<std::string> assumptions_of(const LaunchPlan& plan);

}  // namespace embers
