#pragma once

#include <string_view>

namespace embers {

std::string_view version();

// True when the host code was compiled without optimisation.
bool host_is_debug_build();

}  // namespace embers
