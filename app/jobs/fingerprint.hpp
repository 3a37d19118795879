#pragma once

#include "core/settings_fields.hpp"
#include "jobs/argument_spec.hpp"

namespace embers {

// A summary of an output for reports, by which diagnose/comparison.cpp tells two apart.
Json fingerprint(const ArgumentSpec& spec, std::string_view content);

}  // namespace embers
