// A kernel's parameters, as its driver tells them, and whether the user's arguments fit.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compute/opencl.hpp"
#include "experiments/argument_spec.hpp"

namespace embers {

struct KernelParameter {
  std::string name;
  std::string type;  // without the star of a pointer
  ArgumentSpec::Kind kind = ArgumentSpec::Kind::value;
  bool read_only = false;

  std::string declaration() const;
};

// The kernel must have been built with -cl-kernel-arg-info.
std::vector<KernelParameter> parameters_of(const cl::Kernel& kernel);

// The arguments in the parameters' order. Throws InputError, naming the parameter that does not
// fit.
std::vector<ArgumentSpec> match_arguments(std::string_view entry,
                                          std::span<const KernelParameter> parameters,
                                          std::span<const ArgumentSpec> given, Range global);

}  // namespace embers
