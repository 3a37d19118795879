#pragma once

#include "kernel/equality/reference.hpp"

namespace embers {

// The worker's side of the check of equality, one input at a time. Its functions throw Loss.
class OutputCheck {
 public:
  explicit OutputCheck(JobRunner& runner) : runner_(runner) {}

  // On the given input, where it must also match any output that the job expects.
  ReferenceFacts take_reference(const JobLaunch& launch);

  // On its input. A Loss shows that the reference cannot take that one.
  void try_reference(const JobLaunch& launch) { reference_for(launch); }

  // Both on the input of `reference`.
  Match compare(const JobLaunch& reference, const JobLaunch& candidate, bool is_brief) {
    return reference_for(reference).compare(candidate, is_brief);
  }

  // Each of `files` is NAME=PATH.
  void save(const JobLaunch& launch, const Job::List& files);

  // Throws InputError unless each is NAME=PATH for an output.
  void require_outputs(const Job::List& files) const;

 private:
  Reference& reference_for(const JobLaunch& launch);
  const Contents& poison_for(const JobLaunch& launch);
  const ArgumentSpec& output_named(const std::string& name) const;

  JobRunner& runner_;
  // Those that every candidate meets stay, and only the latest of the others.
  std::optional<Reference> given_, poisoned_, other_;
  std::optional<std::pair<std::set<size_t>, Contents>> poison_;  // by the places that it spares
};

}  // namespace embers
