#include "demo/settings/settings_fields.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files/kernel_file.hpp"
#include "base/text.hpp"
#include "demo/settings/palette.hpp"
#include "measure/resources.hpp"

namespace embers {
namespace {

using Text = std::string_view;

bool is_word(Text text, Text word) { return canonical_name(text) == canonical_name(word); }

template <auto... Members>
constexpr FieldAccess held_in(void (*parse)(Settings&, Text), Json (*save)(const Settings&)) {
  return {parse, save,
          [](Settings& to, const Settings& from) { ((to.*Members = from.*Members), ...); }};
}

// Saved as it is held. No value is "auto".
template <auto Member>
constexpr FieldAccess plain(void (*parse)(Settings&, Text)) {
  return held_in<Member>(parse, [](const Settings& s) -> Json {
    if constexpr (requires { (s.*Member).has_value(); }) {
      return s.*Member ? Json(*(s.*Member)) : Json("auto");
    } else {
      return s.*Member;
    }
  });
}

template <auto Member>
constexpr FieldAccess name_or_auto(void (*parse)(Settings&, Text)) {
  return held_in<Member>(
      parse, [](const Settings& s) { return Json((s.*Member).empty() ? "auto" : s.*Member); });
}

template <auto Member>
constexpr FieldAccess choice = held_in<Member>(
    [](Settings& s, Text text) { s.*Member = parse_name<std::decay_t<decltype(s.*Member)>>(text); },
    [](const Settings& s) { return Json(name_of(s.*Member)); });

template <auto Member, const Parameter& Limits>
constexpr FieldAccess amount = plain<Member>([](Settings& s, Text text) {
  s.*Member = parse_real(text, Limits.min, Limits.max);
});

template <auto Member, const Parameter& Limits>
constexpr FieldAccess amount_or_auto = plain<Member>([](Settings& s, Text text) {
  s.*Member = is_word(text, "auto") ? std::nullopt
                                    : std::optional(parse_real(text, Limits.min, Limits.max));
});

template <auto Member>
constexpr FieldAccess on_off =
    held_in<Member>([](Settings& s, Text text) { s.*Member = parse_switch(text); },
                    [](const Settings& s) { return Json(s.*Member ? "on" : "off"); });

template <class Number>
std::optional<Number> count_unless(Text word, Text text, uint64_t max) {
  if (is_word(text, word)) return std::nullopt;
  return static_cast<Number>(parse_count(text, 1, max));
}

std::optional<size_t> one_local_size(Text text) {
  try {
    return is_word(text, "driver") ? driver_local_size : count_unless<size_t>("auto", text, mebi);
  } catch (const InputError&) {
    throw InputError(
        "'{}' is not a local size. Give a whole number from 1 to the device's limit, 'driver' or "
        "'auto'.",
        one_line(text));
  }
}

// Saved files call the main kernel of every scene this.
constexpr Text main_kernel_key = "step";

// N, or KERNEL=N for one or more kernels. A comma may also group the digits of an N.
void parse_local_size(Settings& settings, Text text) {
  if (text.find('=') == Text::npos) settings.local_size = one_local_size(text);
  for (size_t equals = text.find('='); equals != Text::npos; equals = text.find('=')) {
    const std::string kernel = canonical_name(text.substr(0, equals));
    text.remove_prefix(equals + 1);
    const size_t next = text.find('=');
    const size_t end = next == Text::npos ? next : text.rfind(',', next);
    (kernel == main_kernel_key ? settings.local_size : settings.named_local_sizes[kernel]) =
        one_local_size(text.substr(0, end));
    text = end == Text::npos ? "" : text.substr(end + 1);
  }
}

Json save_local_size(const Settings& settings) {
  const auto name = [](std::optional<size_t> size) {
    return size ? local_size_name(*size) : "auto";
  };
  if (settings.named_local_sizes.empty()) {
    return settings.local_size.value_or(driver_local_size) == driver_local_size
               ? Json(name(settings.local_size))
               : Json(*settings.local_size);
  }
  std::string list = fmt::format("{}={}", main_kernel_key, name(settings.local_size));
  for (const auto& [kernel, size] : settings.named_local_sizes)
    list += fmt::format(",{}={}", kernel, name(size));
  return list;
}

void parse_parameters(Settings& settings, Text text) {
  if (trim(text).empty()) return;
  for (const Text assignment : split(text, ',')) {
    const auto pair = split(assignment, '=');
    if (pair.size() != 2) {
      throw InputError("'{}' is not NAME=VALUE. 'embers --help' lists the names.", one_line(text));
    }
    const std::string name = canonical_name(pair[0]);
    if (!pair[1].empty() && std::isalpha(static_cast<unsigned char>(pair[1].front())) != 0) {
      settings.choices[name] = canonical_name(pair[1]);
      settings.parameters.erase(name);
    } else {
      settings.parameters[name] = parse_real(pair[1], -1e9, 1e9);
      settings.choices.erase(name);
    }
  }
}

Json save_parameters(const Settings& settings) {
  Json all = settings.parameters;
  all.update(settings.choices);
  return all;
}

void parse_wells(Settings& settings, Text text) {
  std::vector<Well> wells;
  if (!is_word(text, "none") && !trim(text).empty()) {
    const auto parts = split(text, ',');
    if (parts.size() % 4 != 0 || parts.size() > 4 * max_wells) {
      throw InputError("'{}' is not X,Y,Z,MASS for each of up to {} wells, such as 3,0,0,1.",
                       one_line(text), max_wells);
    }
    wells.resize(parts.size() / 4);
    for (size_t i = 0; i < parts.size(); ++i) {
      const double limit = i % 4 == 3 ? 10 : max_well_coordinate;
      wells[i / 4][i % 4] = parse_real(parts[i], -limit, limit);
    }
  }
  std::erase_if(wells, [](const Well& well) { return well[3] == 0; });
  settings.wells = wells;
}

Json save_wells(const Settings& settings) {
  return settings.wells.empty() ? Json("none") : Json(settings.wells);
}

void parse_camera(Settings& settings, Text text) {
  if (is_word(text, "auto")) {
    settings.camera.reset();
    return;
  }
  const auto parts = split(text, ',');
  if (parts.size() != 6) {
    throw InputError("'{}' is not YAW,PITCH,DISTANCE,X,Y,Z, such as 30,15,12,0,3,0.",
                     one_line(text));
  }
  constexpr double farthest = CameraPose::max_distance * CameraPose::widest_scale;
  const auto coordinate = [](Text part) { return parse_real(part, -farthest, farthest); };
  settings.camera = CameraPose{
      parse_real(parts[0], -360, 360),
      parse_real(parts[1], -CameraPose::max_pitch_degrees, CameraPose::max_pitch_degrees),
      parse_real(parts[2], CameraPose::min_distance / CameraPose::widest_scale, farthest),
      {coordinate(parts[3]), coordinate(parts[4]), coordinate(parts[5])}};
}

Json save_camera(const Settings& settings) {
  if (!settings.camera) return "auto";
  const auto& [yaw, pitch, distance, target] = *settings.camera;
  return {yaw, pitch, distance, target[0], target[1], target[2]};
}

void parse_sun(Settings& settings, Text text) {
  if (is_word(text, "auto")) return settings.sun.reset();
  const auto parts = split(text, ',');
  if (parts.size() != 2) throw InputError("'{}' is not YAW,PITCH, such as -50,45.", one_line(text));
  settings.sun = Sun{parse_real(parts[0], -360, 360), parse_real(parts[1], 0, 90)};
}

Json save_sun(const Settings& settings) {
  if (!settings.sun) return "auto";
  return {settings.sun->yaw_degrees, settings.sun->pitch_degrees};
}

Size parse_size(Text text) {
  const std::string lower = lower_case(text);
  const auto sides = split(lower, 'x');
  if (sides.size() != 2) throw InputError("'{}' is not WxH, such as 1920x1080.", one_line(text));
  return {static_cast<int>(parse_count(sides[0], 1, max_window_side)),
          static_cast<int>(parse_count(sides[1], 1, max_window_side))};
}

Json save_size(Size size) { return fmt::format("{}x{}", size.width, size.height); }

void parse_screenshot_size(Settings& settings, Text text) {
  settings.screenshot_size = is_word(text, "auto") ? std::nullopt : std::optional(parse_size(text));
}

Json save_screenshot_size(const Settings& settings) {
  return settings.screenshot_size ? save_size(*settings.screenshot_size) : "auto";
}

void parse_palette_setting(Settings& settings, Text text) {
  const bool automatic = is_word(text, "auto");
  if (!automatic) parse_palette(text);
  settings.palette = automatic ? "" : lower_case(trim(text));
}

void parse_fps_limit(Settings& settings, Text text) {
  settings.fps_limit =
      is_word(text, "auto") ? monitor_rate : count_unless<uint32_t>("off", text, 1000);
}

Json save_fps_limit(const Settings& settings) {
  if (!settings.fps_limit) return "off";
  return settings.fps_limit == monitor_rate ? Json("auto") : Json(*settings.fps_limit);
}

// It also takes the titles that the panel shows.
void parse_tab(Settings& settings, Text text) {
  constexpr std::array<std::pair<Text, Text>, 4> titles{
      {{"verdict", "why"}, {"particles", "scene"}, {"setup", "kernel"}, {"kernels", "kernel"}}};
  for (const auto& [title, name] : titles) text = is_word(text, title) ? name : text;
  settings.tab = parse_name<Tab>(text);
}

void parse_preset(Settings& settings, Text text) {
  settings.preset = is_word(text, "auto") ? "" : canonical_name(text);
  std::ranges::replace(settings.preset, '_', '-');
}

using S = Settings;
constexpr unsigned only_look = of_look | untimed | beside_kernels;

constexpr auto fields = std::to_array<Field>({
    {plain<&S::scene>([](S& s, Text text) { s.scene = canonical_name(text); }), "scene", "NAME",
     "fountain, flow, galaxy, collide or fluid (fountain)", of_scene},
    {name_or_auto<&S::preset>(parse_preset), "preset", "NAME",
     "One of the scene's presets; --set wins over it", of_scene},
    {plain<&S::particles>([](S& s, Text text) {
       s.particles = count_unless<uint64_t>("auto", text, max_particles);
     }),
     "particles", "N|auto",
     "How many, such as 500k, 1e6 or 16Mi (auto: fitted to the scene and device)", of_scene},
    {held_in<&S::local_size, &S::named_local_sizes>(parse_local_size, save_local_size),
     "local_size", "N|driver|auto", "Work-group size of the main kernel; KERNEL=N for another",
     of_scene},
    {plain<&S::items_per_work_item>([](S& s, Text text) {
       s.items_per_work_item = count_unless<uint32_t>("auto", text, max_items_per_work_item);
     }),
     "items_per_work_item", "N|auto", "Particles that one work-item moves", of_scene},
    {choice<&S::state>, "state", "auto|full|compact",
     "Six floats a particle, or 16 bytes of fixed point", of_scene},
    {held_in<&S::parameters, &S::choices>(parse_parameters, save_parameters), "set", "NAME=VALUE",
     "A parameter of the scene; may be repeated", of_scene},
    {held_in<&S::wells>(parse_wells, save_wells), "wells", "X,Y,Z,MASS,...|none",
     "Up to four gravity wells, in a scene that has them", of_scene},
    {held_in<&S::camera>(parse_camera, save_camera), "camera", "YAW,PITCH,DISTANCE,X,Y,Z",
     "The view, in degrees and metres, around a point", of_scene | untimed},
    {amount<&S::exposure_stops, exposure_range>, "exposure", "STOPS", exposure_range.help,
     only_look},
    {amount<&S::glow, glow_range>, "glow", "AMOUNT", glow_range.help, only_look},
    {name_or_auto<&S::palette>(parse_palette_setting), "palette", "NAME|#RGB,...|auto",
     "A palette's name, or 2 to 6 colours from cold to hot", of_scene | only_look},
    {amount<&S::streaks, streaks_range>, "streaks", "AMOUNT", streaks_range.help, of_look},
    {amount_or_auto<&S::trails, trails_range>, "trails", "SECONDS|auto", trails_range.help,
     of_scene | of_look | beside_kernels},
    {amount_or_auto<&S::point_size, point_size_range>, "point_size", "PIXELS|auto",
     point_size_range.help, of_scene | of_look | beside_kernels},
    {amount_or_auto<&S::shadow, shadow_range>, "shadow", "AMOUNT|auto", shadow_range.help,
     of_scene | of_look},
    {held_in<&S::sun>(parse_sun, save_sun), "sun", "YAW,PITCH|auto",
     "Where the light that casts the shadows is, in degrees", of_scene | of_look | untimed},
    {amount_or_auto<&S::aperture, aperture_range>, "aperture", "AMOUNT|auto", aperture_range.help,
     of_scene | of_look},
    {amount_or_auto<&S::focus, focus_range>, "focus", "SHARE|auto", focus_range.help,
     of_scene | of_look | untimed},
    {on_off<&S::denoise>, "denoise", "on|off",
     "Let splat blend sparse pixels with their neighbours and the last pictures (on)", of_look},
    {on_off<&S::refine>, "refine", "on|off",
     "Let the live window smooth its picture while it is paused (on)", untimed | beside_kernels},
    {held_in<&S::screenshot_size>(parse_screenshot_size, save_screenshot_size), "screenshot_size",
     "WxH|auto",
     "Screenshots show the scene alone, refined, at this size (auto: the window as it is)",
     of_machine | untimed | beside_kernels},
    {on_off<&S::drift>, "drift", "on|off",
     "Let the camera sway while the live window is left alone (on)", untimed | beside_kernels},
    {choice<&S::build>, "build", "release|debug",
     "Optimised kernels, or unoptimised ones with checks"},
    {plain<&S::build_options>([](S& s, Text text) { s.build_options = trim(text); }),
     "build_options", "TEXT", "Further options for the OpenCL compiler"},
    {choice<&S::interop>, "interop", "auto|gl-sharing|external|mapped|copy",
     "How the kernel's output reaches OpenGL", of_machine},
    {choice<&S::renderer>, "renderer", "auto|points|splat",
     "GL draws a vertex buffer, or the kernel adds up pixels", of_scene},
    {name_or_auto<&S::device>(
         [](S& s, Text text) { s.device = is_word(text, "auto") ? "" : trim(text); }),
     "device", "INDEX|NAME|auto", "An index from 'embers devices', or part of a name", of_machine},
    {held_in<&S::size>([](S& s, Text text) { s.size = parse_size(text); },
                       [](const S& s) { return save_size(s.size); }),
     "size", "WxH", "The picture's size in pixels (1280x720)", of_machine | incidental},
    {on_off<&S::vsync>, "vsync", "on|off",
     "Wait for the display at each swap (on; with --frames, off)", of_machine | beside_kernels},
    {plain<&S::seed>(
         [](S& s, Text text) { s.seed = static_cast<uint32_t>(parse_count(text, 0, UINT32_MAX)); }),
     "seed", "N", "Seed of the scene's random numbers (1)"},
    {held_in<&S::fps_limit>(parse_fps_limit, save_fps_limit), "fps_limit", "N|auto|off",
     "Most frames a second (auto: the monitor's rate)", of_machine | beside_kernels},
    {amount<&S::speed, speed_range>, "speed", "X", speed_range.help, only_look},
    {choice<&S::ui>, "ui", "panel|overlay|compact|none", "What is drawn over the particles",
     incidental | beside_kernels},
    {plain<&S::ui_scale>([](S& s, Text text) {
       s.ui_scale = is_word(text, "auto") ? std::nullopt : std::optional(parse_real(text, 0.5, 4));
     }),
     "ui_scale", "X|auto", "Size of the panel and overlay, 0.5 to 4, as far as the window has room",
     incidental | beside_kernels},
    {held_in<&S::tab>(parse_tab, choice<&S::tab>.save), "tab",
     "none|why|sweep|limits|timings|labs|scene|look|kernel|device",
     "The page that is open beside the panel", incidental | beside_kernels},
});

std::string label_of(Text key) {
  std::string label(key);
  std::ranges::replace(label, '_', ' ');
  return label;
}

std::string brief(const Json& value) {
  if (value.is_number_unsigned()) return format_count(value.get<uint64_t>());
  if (value.is_number()) return fmt::format("{:.3g}", value.get<double>());
  if (value.is_null()) return "default";
  if (value.is_array()) return std::to_string(value.size());
  const auto& text = value.get_ref<const std::string&>();
  return text.empty() ? "none" : one_line(text, 24);
}

// A kernel that runs on only one side has nothing to compare.
void compare_local_sizes(const Settings& before, const Settings& after,
                         std::vector<SettingChange>& changes) {
  const auto name = [](std::optional<size_t> size) {
    return size ? local_size_name(*size) : "auto";
  };
  if (before.local_size != after.local_size)
    changes.push_back({"local size", name(before.local_size), name(after.local_size),
                       SettingChange::Kind::local_size});
  for (const auto& [kernel, size] : after.named_local_sizes) {
    const auto earlier = before.named_local_sizes.find(kernel);
    if (earlier != before.named_local_sizes.end() && earlier->second != size)
      changes.push_back({"local size of " + kernel, name(earlier->second), name(size),
                         SettingChange::Kind::local_size});
  }
}

}  // namespace

std::string Field::flag() const {
  std::string name = fmt::format("--{}", key);
  std::ranges::replace(name, '_', '-');
  return name;
}

void Settings::take(const Settings& other, unsigned traits) {
  for (const Field& field : fields) {
    if ((field.traits & traits) != 0) field.copy(*this, other);
  }
  if ((traits & of_scene) != 0) std::tie(kernel, job) = std::tie(other.kernel, other.job);
}

std::span<const Field> settings_fields() { return fields; }

const Field& find_field(std::string_view key) {
  std::vector<Text> keys;
  for (const Field& field : fields) {
    if (is_word(key, field.key)) return field;
    keys.push_back(field.key);
  }
  throw InputError("'{}' is not a setting. {}", one_line(key), suggest(key, keys));
}

Json to_json(const Settings& settings) {
  Json object = Json::object();
  for (const Field& field : fields) object[std::string(field.key)] = field.save(settings);
  return object;
}

std::vector<SettingChange> timing_changes(const Settings& before, const Settings& after) {
  std::vector<SettingChange> changes;

  if (before.kernel && after.kernel && before.kernel != after.kernel) {
    changes.push_back({one_line(after.kernel->name(), 24),
                       fmt::format("v{}", before.kernel->version),
                       fmt::format("v{}", after.kernel->version)});
  }
  for (const Field& field : fields) {
    if ((field.traits & untimed) != 0) continue;
    const auto kind = (field.traits & incidental) != 0 ? SettingChange::Kind::incidental
                                                       : SettingChange::Kind::other;
    const auto compare = [&](Text key, const Json& from, const Json& to) {
      if (from != to) changes.push_back({label_of(key), brief(from), brief(to), kind});
    };
    if (field.key == "local_size") {
      compare_local_sizes(before, after, changes);
      continue;
    }
    Json from = field.save(before);
    Json to = field.save(after);
    if (!to.is_object()) {
      compare(field.key, from, to);
      continue;
    }
    Json either = from;
    either.update(to);
    for (const auto& entry : either.items())
      compare(entry.key(), from[entry.key()], to[entry.key()]);
  }
  return changes;
}

}  // namespace embers
