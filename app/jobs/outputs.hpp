// Whether two outputs of a kernel are the same.
#pragma once

#include "core/settings_fields.hpp"
#include "jobs/argument_spec.hpp"

namespace embers {

// The first difference beyond rounding, how many there are and the largest, in words. Empty if
// there is none. Both have the same size.
std::string output_difference(const ArgumentSpec& spec, std::string_view expected,
                              std::string_view found, double tolerance);

// A summary for reports, by which diagnose/comparison.cpp tells outputs apart.
Json fingerprint(const ArgumentSpec& spec, std::string_view content);

}  // namespace embers
