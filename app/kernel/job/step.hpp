// One of the launches that make up a job's frame, as --step and --start spell it.
#pragma once

#include "kernel/job/job.hpp"

namespace embers {

constexpr size_t max_steps = 10;
constexpr uint64_t max_launches_in_frame = 4096;

struct Step {
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  std::string entry;
  std::string global, local;  // empty where they are the job's
  uint64_t times = 1;
  Pairs bindings;  // a parameter, and the argument or the value that it gets in this step
  Pairs swaps;     // after each launch
  bool is_start = false;
};

// These throw InputError.
Step parse_step(std::string_view text, const Names& names);
// Those of a frame, and then those of the start. A job without --step has one, of its own launch.
std::vector<Step> steps_of(const Job& job, const Defines& tuning = {});
uint64_t repeats_of(const Job& job, const Defines& tuning = {});

// The job with this step's kernel and sizes, and no others.
Job launch_of(Job job, const Step& step);

}  // namespace embers
