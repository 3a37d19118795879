#pragma once

#include <string>
#include <string_view>

#include "measure/device/context.hpp"

namespace embers {

struct Program {
  cl::Program handle;
  BuildFacts facts;
};

// A kernel file, marked so that the compiler's messages give its own name and lines. With no `text`
// it is an embedded one.
std::string kernel_source(std::string_view path, std::string_view text = "");

// NVIDIA's compiler ignores #line, and counts from the top of a file that it calls <kernel>.
std::string with_source_places(std::string log, std::string_view source);

// Throws Error with the compiler's log. If the `options` or `users_file` may be to blame, it is an
// InputError. With `is_unit` it is only compiled, for `link_units`.
Program build_program(const ClContext& context, const std::string& source,
                      Build build = Build::release, std::string_view options = "",
                      std::string_view users_file = "", std::string_view own_options = "",
                      bool is_unit = false);

// Throws InputError, with the linker's log.
cl::Program link_units(const ClContext& context, std::span<const cl::Program> units,
                       std::string_view users_file);

// A line on each optional feature that a failed build's log complains of, and that the device lacks
// or the options leave off. Empty if there is none.
std::string missing_features(const Device& device, std::string_view source,
                             std::string_view options, std::string_view log);

}  // namespace embers
