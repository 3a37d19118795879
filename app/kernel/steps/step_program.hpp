// A job's steps, built. They share their arguments by name.
#pragma once

#include "kernel/job/declared.hpp"
#include "kernel/job/step.hpp"
#include "kernel/worker/job_builds.hpp"

namespace embers {

struct BuiltStep : Step {
  const JobBuild* build = nullptr;  // whose arguments have their places among all the job's
  std::string function;             // as the driver spells it
  std::vector<std::array<size_t, 2>> swapped;
  std::map<size_t, size_t> sliders;    // for a parameter's place, its slider's
  std::map<size_t, LocalSize> shapes;  // one for each number of work-items that a group can have
  size_t usual_size = 0;               // one of those

  const std::string& name() const { return build->signature.entry; }

  // Throws InputError, with the nearest sizes that it can have.
  LocalSize shape(size_t work_items) const;
};

class StepProgram {
 public:
  // Throws InputError if it does not build, or the arguments do not fit.
  StepProgram(ClContext on, Job given);
  StepProgram(const StepProgram&) = delete;
  StepProgram& operator=(const StepProgram&) = delete;

  // Throws InputError.
  const ArgumentSpec& argument(std::string_view name) const;
  std::span<const BuiltStep> frame_steps() const;
  // That argument's place, and those of all that it is ever swapped with.
  std::set<size_t> swapped_with(size_t place) const;
  // Whether it can go on from the other's memory.
  bool has_memory_of(const StepProgram& other) const;

  const ClContext context;
  const Job job;
  const uint64_t repeats = repeats_of(job);
  JobBuilds builds{context};  // with a version for each step
  std::vector<BuiltStep> steps;
  Signature signature;  // with the parameters of all of them
  std::vector<ArgumentSpec> arguments;

 private:
  std::vector<std::string> add_parameters(size_t index, Job::List& texts);
  void match(size_t index, std::span<const std::string> names);
  void choose_shapes(size_t index);
};

}  // namespace embers
