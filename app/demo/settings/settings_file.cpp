#include "base/error.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {
namespace {

const Json& settings_object(const Json& document) {
  if (!document.contains("format")) return document;
  require_known_format(document);
  if (!document.contains("settings")) throw InputError("this report holds no settings.");
  return document["settings"];
}

}  // namespace

Settings parse_settings(std::string_view json, Settings settings) {
  const Json document = parse_json(json);
  const Json& object = settings_object(document);
  if (!object.is_object()) {
    throw InputError(R"(settings are one JSON object, such as {{"local_size": 64}}.)");
  }
  for (const auto& entry : object.items()) {
    const Field& field = find_field(entry.key());
    try {
      field.parse(settings, as_flag_text(entry.value()));
    } catch (const InputError& error) {
      throw InputError("{}: {}", field.key, error.what());
    }
  }
  // Files of format 1 may name this kernel, whose work the scene's main one now does.
  if (settings.scene == "collide") settings.named_local_sizes.erase("integrate");
  return settings;
}

Settings load_settings(const std::filesystem::path& path, std::string* kernel_name,
                       const Settings& defaults) {
  try {
    const std::string json = json_in_file(path);
    Settings settings = parse_settings(json, defaults);
    const Json kernel = parse_json(json).value("kernel_file", Json());
    if (kernel_name != nullptr && kernel.contains("name") && kernel["name"].is_string())
      *kernel_name = kernel["name"];
    return settings;
  } catch (const InputError& error) {
    throw InputError("cannot take settings from {}: {}", path.string(), error.what());
  }
}

}  // namespace embers
