// What a kernel's typedefs and structs are. A driver gives only their names, so its compiler is
// asked, by a kernel that is added to the source.
#pragma once

#include <functional>

#include "kernel/arguments/element_type.hpp"
#include "kernel/source/syntax.hpp"
#include "measure/device/program.hpp"

namespace embers {

// `build` builds the kernel's source with more after it. With no `source`, a struct is given as
// bytes.
OwnTypes probe_types(const ClContext& context, const Source* source,
                     const std::vector<std::string>& names,
                     const std::function<Program(const std::string&)>& build);

}  // namespace embers
