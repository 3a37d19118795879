// The rewrites of a kernel as a GPU would be offered them, run on whatever device there is.
#pragma once

#include "kernel/fix/drafts.hpp"
#include "kernel/sweep/study.hpp"

namespace embers::test {

// From flags that are split at spaces.
Job job_from(const std::string& flags);

// The names of the kernels in a file of tests/fixtures/kernels that have their launch in a comment,
// and one's job.
std::vector<std::string> launched_kernels(const std::string& file);
Job launched_job(const std::string& file, const std::string& kernel);

class Drafting {
 public:
  explicit Drafting(const Job& job, Precision loosest = Precision::rounding);

  // With each kind of offer, alone and after the others that lead to it.
  std::vector<const Draft*> samples();
  // The ids of the rewrites in those.
  std::set<std::string> offered();
  // What the check finds against a draft, with its text; empty if it is the same.
  std::string fault_of(const Draft& draft, bool is_thorough);

  const Device device = list_devices().at(0);
  Monitor monitor;
  Study study;
  const KernelFacts facts;
  Drafts drafts;

 private:
  bool has_reference_ = false;
};

}  // namespace embers::test
