// Why a kernel is slow, line by line.
#pragma once

#include "kernel/counting/site.hpp"
#include "kernel/probes/probed.hpp"
#include "measure/verdict/finding.hpp"
#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

// What the rest of Embers knows of a cause. kernel/causes/ has a file for each.
struct CauseInfo {
  std::string_view id;
  std::string_view title;
  Work::Lean wastes = Work::Lean::none;
  bool is_for_gpus = false;  // a CPU has no banks or warps, and its cache makes tiles of its own
  bool wastes_on_cpus = !is_for_gpus;
  bool follows_shape = false;  // of the work-group, so that another local size may mend it
};

// Something counted that may cost on a GPU.
struct Pattern {
  const CauseInfo* cause;
  Place place;
  std::string text;
  std::string remedy;
  double share = 0;  // of the kernel's cost, by kernel/counting/prices.hpp
  std::vector<Site> sites;
  std::optional<double> gain;  // measured here, with every line of its cause altered
};

struct CostedLine {
  Place place;
  std::string text;
  double share = 0;
};

// One cause can hide another, so their experiments are also made all at once.
struct Together {
  std::vector<const CauseInfo*> causes;
  Gain gain;
};

enum class Counted { none, partial, whole };
constexpr auto names_of(Counted /*kind*/) { return name_list("none", "partial", "whole"); }

struct Explanation {
  std::string kernel;
  std::string launch;  // in words
  Counted counted = Counted::none;
  std::vector<KernelError> errors;
  std::vector<Finding> findings;       // by falling gain
  std::vector<Pattern> patterns;       // by falling share
  std::vector<CostedLine> lines;       // of the files in which it spends its time
  std::optional<Evidence> evidence;    // empty if it was not timed
  std::optional<Together> together;    // if that gains clearly more than any one
  bool has_failed_experiment = false;  // one did not build or run
  bool is_brief = false;               // it takes little longer than a launch
  bool is_finished = false;            // every experiment has been run
  bool has_lost_findings = false;      // that did not hold for the other launches of a profile
  Verdict verdict;
  std::vector<Warning> warnings;

  std::string_view source_at(const Place& place) const {
    const auto found = std::ranges::find(lines, place, &CostedLine::place);
    return found == lines.end() ? std::string_view() : found->text;
  }
};

// What is said in place of findings, if there are none.
std::string health_text(const Explanation& explanation);
// Empty if causes gain no more together than alone.
std::string together_text(const Explanation& explanation);

}  // namespace embers
