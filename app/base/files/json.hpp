// JSON as users write it, and the reports that Embers saves.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

namespace embers {

using Json = nlohmann::ordered_json;

constexpr int report_format = 1;

// With comments, and with limits on depth and keys. Throws InputError, also for a repeated key.
Json parse_json(std::string_view text);

// The text of a file, or the report inside a screenshot. These two throw InputError.
std::string json_in_file(const std::filesystem::path& path);
void require_known_format(const Json& report);

// A whole report, from its own file or a screenshot. Throws InputError.
Json load_report(const std::filesystem::path& path);

// A value as it would be typed after its flag, so that files and flags share one parser.
std::string as_flag_text(const Json& value);

std::string report_text(const Json& report);

}  // namespace embers
