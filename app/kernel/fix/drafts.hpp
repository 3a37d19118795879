// The versions of a kernel that rewrites lead to. Nothing here runs one.
#pragma once

#include "kernel/job/job.hpp"
#include "kernel/rewrites/rewrite.hpp"
#include "kernel/worker/messages.hpp"

namespace embers {

struct Choice {
  const Rewrite* rewrite = nullptr;
  std::string variant;
};
using Choices = std::array<Choice, Rewrite::stages>;

struct Draft {
  const Draft* parent = nullptr;  // null for the user's own
  Choices choices;                // that lead to it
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
  // Null if a choice cannot be made after those before it. One that seldom harms is then left out.
  const Draft* derive(const Choices& choices);
  // Those that `choices` could have in this stage.
  std::vector<Choice> options(Choices choices, Rewrite::Stage stage);

  const Nest& nest_of(const Draft& draft);
  // Its text, with its launch and what it assumes in a comment before the kernel.
  std::string commented(const Draft& draft);

  std::set<const Rewrite*> banned;

 private:
  const std::vector<const Draft*>& children(const Draft& parent, const Rewrite& rewrite);

  Job job_;
  KernelFacts facts_;
  DeviceFacts device_;
  DraftRules rules_;
  std::string macros_;
  std::vector<std::string> options_;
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
