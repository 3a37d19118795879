#pragma once

#include <filesystem>
#include <string_view>

#include "core/settings_fields.hpp"

namespace embers {

constexpr int report_format = 1;

// With comments, and with limits on depth and keys. Throws InputError, also for a repeated key.
Json parse_json(std::string_view text);

// Reads a settings object, or the one inside a report, over `settings`. Throws InputError.
Settings parse_settings(std::string_view json, Settings settings = Settings());

// The same from a file, which may also be a screenshot.
// If it is the report of a run with the user's own kernel, `kernel_name` gets that file's name.
Settings load_settings(const std::filesystem::path& path, std::string* kernel_name = nullptr,
                       const Settings& defaults = Settings());

// A whole report, from its own file or a screenshot. Throws InputError.
Json load_report(const std::filesystem::path& path);

// A value as it would be typed after its flag, so that files and flags share one parser.
std::string as_flag_text(const Json& value);

}  // namespace embers
