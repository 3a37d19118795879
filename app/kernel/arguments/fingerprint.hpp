#pragma once

#include "base/files/json.hpp"
#include "kernel/arguments/argument_spec.hpp"

namespace embers {

// A summary of an output for reports, by which report/comparison.cpp tells two apart.
Json fingerprint(const ArgumentSpec& spec, std::string_view content);

}  // namespace embers
