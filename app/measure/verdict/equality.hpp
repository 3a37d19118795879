#pragma once

#include <algorithm>
#include <optional>
#include <string>

namespace embers {

// How far outputs that count as the same are from being so bit for bit.
struct Deviation {
  bool is_any = false;
  double largest = 0;  // as a share of the largest number in its output

  void add(const Deviation& more) {
    is_any |= more.is_any;
    largest = std::max(largest, more.largest);
  }
};

// Whether a launch computes what another does. Only `same` is called safe, or crowned.
struct Equality {
  enum class Answer { not_compared, same, differs };
  enum class Blame { neither, reference, candidate };  // for a race, say, that stopped the check

  Answer answer = Answer::not_compared;
  std::string text;  // how it was checked, where it differs, or why it was not compared
  Blame blame = Blame::neither;
  bool rests_on_totals = false;  // of scratch, whose elements are not those of the reference
  Deviation deviation;

  bool is_same() const { return answer == Answer::same; }
  bool differs() const { return answer == Answer::differs; }
  std::optional<bool> same_output() const {
    return answer == Answer::not_compared ? std::nullopt : std::optional(is_same());
  }
};

}  // namespace embers
