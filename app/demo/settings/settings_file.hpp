#pragma once

#include <filesystem>
#include <string_view>

#include "demo/settings/settings_fields.hpp"

namespace embers {

// Reads a settings object, or the one inside a report, over `settings`. Throws InputError.
Settings parse_settings(std::string_view json, Settings settings = Settings());

// The same from a file, which may also be a screenshot.
// If it is the report of a run with the user's own kernel, `kernel_name` gets that file's name.
Settings load_settings(const std::filesystem::path& path, std::string* kernel_name = nullptr,
                       const Settings& defaults = Settings());

}  // namespace embers
