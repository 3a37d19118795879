#pragma once

#include <array>

namespace embers {

// The ways in which a host may fold partial results into one, and whether each gives the same for
// two launches. One and the same must do so on every input.
struct Folds {
  bool sum = true;
  std::array<bool, 2> extremes{true, true};  // the maximum, and the minimum
  std::array<bool, 2> are_telling{};         // on some input that extreme was neither 0 nor common

  void add(const Folds& more) {
    sum &= more.sum;
    for (const int way : {0, 1}) {
      extremes.at(way) &= more.extremes.at(way);
      are_telling.at(way) |= more.are_telling.at(way);
    }
  }
  bool agree() const {
    return sum || (extremes[0] && are_telling[0]) || (extremes[1] && are_telling[1]);
  }
};

}  // namespace embers
