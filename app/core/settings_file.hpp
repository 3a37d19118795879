#pragma once

#include <filesystem>
#include <string_view>

#include "core/settings.hpp"

namespace embers {

constexpr int report_format = 1;

// Reads a settings object, or the one inside a report. Throws InputError.
Settings parse_settings(std::string_view json);

// The same from a file, which may also be a screenshot.
Settings load_settings(const std::filesystem::path& path);

}  // namespace embers
