#pragma once

#include "kernel/job/job.hpp"

namespace embers {

// The combinations of the values of --tune that pass each --restrict. With none, there is one.
struct TuningSpace {
  static constexpr size_t most_combinations = 200'000;
  static constexpr size_t most_points = 20'000;

  // Throws InputError.
  explicit TuningSpace(const Job& job);

  Defines defines(const std::vector<size_t>& point) const;

  // The first combination, which is usually the plainest, then a few from all over the space.
  std::vector<Defines> first_tries() const;

  std::vector<std::pair<std::string, Job::List>> parameters;
  std::vector<std::vector<size_t>> points;  // the place of each parameter's value
};

}  // namespace embers
