#pragma once

#include "jobs/worker/job_runner.hpp"

namespace embers {

// Holds the outputs of one launch, and checks those of others against them. Each function runs the
// launch that it is given, and throws Loss if that overruns a buffer or gives other outputs.
class OutputCheck {
 public:
  explicit OutputCheck(JobRunner& runner) : runner_(runner) {}

  // Where the job has an expected output, the launch must match that first.
  ReferenceFacts take_reference(const JobLaunch& launch);

  double check(const JobLaunch& launch);

  // Each of `files` is NAME=PATH.
  void save(const JobLaunch& launch, const Job::List& files);

  // Throws InputError unless each is NAME=PATH for an output.
  void require_outputs(const Job::List& files) const;

 private:
  double run_guarded(const JobLaunch& launch);
  const ArgumentSpec& output_named(const std::string& name) const;
  std::string difference(const ArgumentSpec& output, std::string_view right) const;

  JobRunner& runner_;
  std::map<size_t, std::string> reference_;  // by the argument's place
};

}  // namespace embers
