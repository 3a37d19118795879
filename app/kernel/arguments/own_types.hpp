// What a kernel's typedefs and structs are. A driver gives only their names, so its compiler is
// asked, by a kernel that is added to the source.
#pragma once

#include <functional>

#include "kernel/arguments/element_type.hpp"
#include "measure/device/program.hpp"

namespace embers {

// `build` builds the kernel's source with more after it. A struct whose members cannot be found is
// given as bytes.
OwnTypes probe_types(const ClContext& context, std::string_view code,
                     const std::vector<std::string>& names,
                     const std::function<Program(const std::string&)>& build);

}  // namespace embers
