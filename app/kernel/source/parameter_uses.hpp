#pragma once

#include "kernel/arguments/element_type.hpp"
#include "kernel/source/syntax.hpp"

namespace embers {

// What a kernel does with one of its buffers or images.
struct ParameterUse {
  bool is_counter = false;   // an atomic changes it
  bool is_by_group = false;  // it is written at the number of the work-group
  uint64_t widest = 1;       // the N of a vloadN or a vstoreN
  std::set<Scalar::Kind> pixels;
};

ParameterUse use_of(const Source& source, std::string_view kernel, std::string_view parameter);

}  // namespace embers
