// Tells rounding from a real difference, in one output.
#pragma once

#include "kernel/arguments/argument_spec.hpp"

namespace embers {

struct Tolerance {
  std::optional<double> given;  // by --tolerance
  bool stores_bits = false;     // the source puts the bits of whole numbers into reals

  // By which two reals of this size may differ.
  double share(size_t bytes) const;
};

struct Difference {
  size_t count = 0;
  bool is_in_wholes = false;  // among others
  std::string text;           // the first, how many, and the largest
};

// How far a real may be off follows from that number alone: from its size, from how far the kernel
// moved it, and from how it responds when the inputs are jittered, which shows the size of terms
// that cancel. Each response that is added can only excuse more.
class Yardstick {
 public:
  // Arrays of the output's own shape. Each may be empty.
  struct Beside {
    std::string_view base;   // what the output is a step away from
    std::string_view tame;   // if the input is made up: what it holds on the given one,
    std::string_view input;  // and an argument that was made up
  };

  // All must outlive this.
  Yardstick(const ArgumentSpec& spec, std::string_view right, Beside beside, Tolerance tolerance);

  // From a run of the reference whose inputs were jittered by `share`.
  void add_response(std::string_view before, std::string_view after, std::string_view new_base,
                    double share);

  // From one whose inputs were only shaken. It excuses any number that rounding alone can throw.
  void add_tremor(std::string_view after);

  // With `only_finite`, numbers for which the reference has none are not judged.
  Difference difference(std::string_view found, bool only_finite) const;

 private:
  template <class Number>
  bool is_rounding(std::string_view found, size_t at) const;
  template <class Number>
  bool errs_like_neighbours(std::string_view found, size_t at, size_t step) const;
  float figure(const std::vector<float>& figures, size_t at) const {
    return figures.empty() ? 0 : figures[at / unit_];
  }

  const ArgumentSpec& spec_;
  std::string_view right_;
  std::string_view base_, tame_, input_;
  Tolerance tolerance_;
  size_t unit_ = 8;  // the smallest number's bytes
  std::vector<float> response_, step_response_, tremor_;
};

// How many of a sample of the output's reals are a small step away from those of `base`.
size_t small_steps(const ElementType& type, std::string_view output, std::string_view base);

}  // namespace embers
