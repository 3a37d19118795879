// The versions of a kernel that rewrites lead to. Nothing here runs one.
#pragma once

#include "kernel/job/job.hpp"
#include "kernel/rewrites/rewrite.hpp"
#include "kernel/worker/messages.hpp"

namespace embers {

struct Pick {
  const Rewrite* rewrite = nullptr;
  std::string variant;
};
using Picks = std::array<Pick, Rewrite::stages>;

struct Draft {
  const Draft* parent = nullptr;  // null for the user's own
  Picks picks;                    // that lead to it
  const Rewrite* rewrite = nullptr;
  std::string step_text;
  size_t step_line = 0;  // in the parent's text, from 0
  std::string text;
  LaunchPlan plan;
  Precision precision = Precision::exact;  // the loosest of its steps

  std::vector<const Draft*> steps() const;  // from the first to itself
};

struct DraftRules {
  Precision loosest = Precision::rounding;
  bool may_change_launch = true;
  std::set<std::string> files;  // the names of those that may be edited; empty for all
};

class Drafts {
 public:
  // `read` is the job's source after the preprocessor. Throws Error if Clang cannot read it as
  // written.
  Drafts(Job job, const KernelFacts& facts, DeviceFacts device, const Preprocessed& read,
         DraftRules rules);

  const Draft& original() const { return all_.front(); }
  // Null if a pick cannot be made after those before it. One that seldom harms is then left out.
  const Draft* derive(const Picks& picks);
  // Those that `picks` could have in this stage.
  std::vector<Pick> options(Picks picks, Rewrite::Stage stage);

  const Nest& nest_of(const Draft& draft);
  // As clauses that follow "It assumes that".
  std::vector<std::string> assumptions(const Draft& draft);
  // Its whole text, with its launch and what it assumes in a comment before the kernel.
  std::string commented(const Draft& draft);

  // With the file's other kernels, which a draft's own text lacks.
  std::string with_others(std::string text) const;

  std::set<const Rewrite*> banned;

 private:
  void set_others_aside(Draft& own);
  const std::vector<const Draft*>& children(const Draft& parent, const Rewrite& rewrite);

  Job job_;
  KernelFacts facts_;
  DeviceFacts device_;
  DraftRules rules_;
  std::string macros_;
  std::vector<std::string> options_;
  std::vector<std::pair<std::string, std::string>> set_aside_;  // each after what stands in for it
  std::deque<Draft> all_;
  std::map<const Draft*, std::unique_ptr<Nest>> nests_;
  std::map<std::pair<const Draft*, const Rewrite*>, std::vector<const Draft*>> children_;
};

// The symbols of a job's launch.
SymbolValues launch_values(const Job& job, const KernelFacts& facts);

// The job with another source, and the launch that a plan gives; empty if the plan does not hold
// for it.
std::optional<Job> planned_job(Job job, const SymbolValues& values, std::string text,
                               const LaunchPlan& plan);

}  // namespace embers
