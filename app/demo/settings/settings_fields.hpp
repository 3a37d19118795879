// The one table of settings. Flags, help, files, validation and the graph's marks come from it.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files/json.hpp"
#include "demo/settings/settings.hpp"

namespace embers {

struct Field {
  std::string_view key;
  std::string_view values;
  std::string_view help;
  void (*parse)(Settings&, std::string_view text);  // throws InputError
  Json (*save)(const Settings&);
  bool affects_timing = true;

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
};

// The differences that make timings before and after incomparable.
std::vector<SettingChange> timing_changes(const Settings& before, const Settings& after);

}  // namespace embers
