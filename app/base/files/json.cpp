#include "base/files/json.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/error.hpp"
#include "base/files/input_file.hpp"
#include "base/files/png.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

constexpr size_t max_file_bytes = mebi;
constexpr int max_depth = 16;

}  // namespace

void require_known_format(const Json& report) {
  if (report["format"] != report_format) {
    throw InputError("it has format {}, and this Embers reads format {}. Use a newer Embers.",
                     one_line(report["format"].dump()), report_format);
  }
}

// A screenshot's report stands before its pixels, so the start of any file is enough.
std::string json_in_file(const std::filesystem::path& path) {
  std::string start = read_start(path, max_file_bytes);
  if (is_png(start)) return report_in_png(start);
  if (start.starts_with("\xFF\xD8"))
    throw InputError("it is a JPEG. Use the PNG that Embers saved.");
  if (start.size() > max_file_bytes) {
    throw InputError("it is over {}, the limit for settings and reports.",
                     format_bytes(max_file_bytes));
  }
  return start;
}

Json parse_json(std::string_view text) {
  std::vector<std::set<std::string>> open_objects;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > max_depth) throw InputError("it is nested more than {} deep.", max_depth);
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key) {
      const auto key = value.get<std::string>();
      if (open_objects.back().size() >= 1000) throw InputError("an object has over 1,000 keys.");
      if (!open_objects.back().insert(canonical_name(key)).second) {
        throw InputError("'{}' is given twice. Keep one.", one_line(key));
      }
    }
    return true;
  };
  try {
    return Json::parse(text, check, true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    const bool ends_early = what.find("unexpected '}'") != std::string_view::npos ||
                            what.find("unexpected ']'") != std::string_view::npos;
    throw InputError("it is not JSON in UTF-8: {}{}", one_line(what.substr(what.find(']') + 1)),
                     ends_early ? ". Look for a comma before that bracket." : "");
  }
}

std::string as_flag_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_null()) throw InputError("null is not a value. Give one, or leave the key out.");
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& entry : value.items()) {
    parts.push_back((value.is_object() ? entry.key() + "=" : "") + as_flag_text(entry.value()));
  }
  return fmt::format("{}", fmt::join(parts, ","));
}

Json load_report(const std::filesystem::path& path) {
  try {
    Json report = parse_json(json_in_file(path));
    if (!report.contains("format"))
      throw InputError("it is not one. Give a file from --json, or a screenshot.");
    require_known_format(report);
    return report;
  } catch (const InputError& error) {
    throw InputError("cannot read a report from {}: {}", path.string(), error.what());
  }
}

std::string report_text(const Json& report) {
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace embers
