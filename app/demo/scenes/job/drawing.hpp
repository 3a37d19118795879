// Which numbers of a job's arguments are drawn, from --draw, --heat and --colour.
#pragma once

#include "kernel/steps/step_memory.hpp"

namespace embers {

// One number of each element of an argument.
struct DrawnNumber {
  size_t place = 0;
  size_t offset = 0;
  size_t stride = 0;
  Scalar scalar;
};
using DrawnNumbers = std::vector<DrawnNumber>;

struct Drawing {
  DrawnNumbers position;  // two or three; none for a picture
  DrawnNumbers tint;      // a heat, a vector whose length is that, or a colour; may be none
  bool is_coloured = false;
  std::optional<std::array<double, 2>> range;  // of the tint, unless it is to be fitted
  uint64_t count = 0;
  Size picture;
  std::string name;  // of what is drawn

  bool is_picture() const { return position.empty(); }
  // Of the arguments that it reads, in the order of SOURCES in kernels/job/numbers.cl.
  std::vector<size_t> places() const;
  Defines macros() const;
};

// Throws InputError.
Drawing drawing_of(const StepProgram& program, const KernelArguments& memory);

}  // namespace embers
