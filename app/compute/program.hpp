#pragma once

#include <string>
#include <string_view>

#include "compute/context.hpp"

namespace embers {

struct Program {
  cl::Program handle;
  BuildFacts facts;
};

// An embedded kernel file, marked so that the compiler's messages give its own name and lines.
std::string kernel_source(std::string_view path);

// Throws Error with the compiler's log, or InputError if the driver refuses `options`.
Program build_program(const ClContext& context, const std::string& source,
                      Build build = Build::release, std::string_view options = "");

}  // namespace embers
