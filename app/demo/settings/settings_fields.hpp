// The one table of settings. Flags, help, files, validation and the graph's marks come from it.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files/json.hpp"
#include "demo/settings/settings.hpp"

namespace embers {

struct FieldAccess {
  void (*parse)(Settings&, std::string_view text);  // throws InputError
  Json (*save)(const Settings&);
  void (*copy)(Settings& to, const Settings& from);
};

struct Field : FieldAccess {
  std::string_view key;
  std::string_view values;
  std::string_view help;
  unsigned traits = 0;

  std::string flag() const;
};

std::span<const Field> settings_fields();

// Throws InputError, naming the nearest key.
const Field& find_field(std::string_view key);

Json to_json(const Settings& settings);

struct SettingChange {
  std::string what;
  std::string from;
  std::string to;
  enum class Kind { other, local_size, incidental, pause, scene } kind = Kind::other;
};

// The differences that make timings before and after incomparable.
std::vector<SettingChange> timing_changes(const Settings& before, const Settings& after);

// Reads a settings object, or the one inside a report, over `settings`. Throws InputError.
Settings parse_settings(std::string_view json, Settings settings = Settings());

// The same from a file, which may also be a screenshot.
// If it is the report of a run with the user's own kernel, `kernel_name` gets that file's name.
Settings load_settings(const std::filesystem::path& path, std::string* kernel_name = nullptr,
                       const Settings& defaults = Settings());

}  // namespace embers
