// The experiments on a job in the window. Each step is captured with its data, and then studied as
// any kernel is, in a worker.
#pragma once

#include "demo/scenes/job/job_simulation.hpp"
#include "demo/status/mark.hpp"
#include "kernel/explain/explain.hpp"
#include "kernel/fix/fix.hpp"
#include "measure/verdict/kernel_verdict.hpp"

namespace embers {

class JobInquiry {
 public:
  // It copies the memory, which must not be in the outputs.
  JobInquiry(const JobSimulation& run, const Summary& summary);

  // Every step at each of its sizes, or else the slowest at the sizes beside its own.
  void sweep(bool is_whole, Measurements& measured, Monitor& monitor) const;
  // The slowest, and the next if that takes a fifth of their time.
  void explain(Measurements& measured, std::vector<Explanation>& explanations,
               Monitor& monitor) const;
  FixOutcome fix(const std::string& kernel, Monitor& monitor) const;

 private:
  std::map<size_t, Job> capture(const std::set<size_t>& rows, const std::filesystem::path& folder,
                                Monitor& monitor) const;

  std::shared_ptr<const StepProgram> program_;
  StepMemory::Snapshot memory_;
  Feeds feeds_;
  std::vector<size_t> sizes_;
  std::vector<std::string> names_;
  std::vector<size_t> slow_rows_;
};

}  // namespace embers
