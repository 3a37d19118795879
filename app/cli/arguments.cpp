#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <map>

#include "core/error.hpp"
#include "core/output_file.hpp"
#include "core/settings_fields.hpp"
#include "core/settings_file.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "scenes/scene.hpp"

namespace embers {
namespace {

namespace fs = std::filesystem;

struct FileFlag {
  const char* flag;
  const char* type;
  const char* help;
  fs::path Arguments::*path;
};

constexpr auto file_flags = std::to_array<FileFlag>({
    {"--screenshot", "F.png", "Save the last frame, with the report inside",
     &Arguments::screenshot},
    {"--json", "F|-", "Write the report on exit; - is stdout", &Arguments::json},
    {"--csv", "F", "Write the timings, a row for each frame", &Arguments::csv},
    {"--save-state", "F.csv", "Write the particles on exit, 16Mi at most", &Arguments::state_file},
});

std::string scene_help() {
  std::string help;
  for (const Scene* scene : all_scenes()) {
    help += fmt::format("Parameters of {}, for --set:\n", scene->name);
    for (const Parameter& parameter : scene->parameters) {
      help +=
          fmt::format("  {:<14}{:<20}{}\n", parameter.name,
                      fmt::format("{} ({} to {})", parameter.initial, parameter.min, parameter.max),
                      parameter.help);
    }
  }
  return help;
}

void declare(CLI::App& app) {
  app.set_version_flag("--version", fmt::format("embers {}", version()));
  app.allow_extras();
  app.fallthrough();
  app.require_subcommand(0, 1);
  app.footer(scene_help());
  app.get_formatter()->column_width(40);
  const auto option = [&](std::string flag, std::string_view type, std::string_view help,
                          const char* group) {
    app.add_option(std::move(flag))
        ->description(std::string(help))
        ->option_text(std::string(type))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->group(group);
  };
  for (const Field& field : settings_fields())
    option(field.flag(), field.values, field.help, "Settings");
  option("--config", "F", "Settings from a JSON file, a report or a screenshot; flags win",
         "Settings");
  option("--frames", "N", "Run N frames with no fps limit, then exit", "Running");
  app.add_flag("--headless")
      ->description("Draw off screen, with no display (120 frames unless told)")
      ->group("Running");
  for (const FileFlag& file : file_flags) option(file.flag, file.type, file.help, "Running");

  app.add_subcommand("devices", "List the OpenCL devices, and which interop paths work on each");
  app.add_subcommand("bench",
                     "Measure this machine's ceilings, and the plain way beside Embers' own");
  CLI::App* trial =
      app.add_subcommand("trial", "Try one interop path; Embers runs this itself")->group("");
  trial->add_option("index")->required();
  trial->add_option("path")->required();
}

void refuse_leftovers(const CLI::App& app) {
  const std::vector<std::string> leftovers = app.remaining(true);
  if (leftovers.empty()) return;
  const std::string word = leftovers.front().substr(0, leftovers.front().find('='));
  if (!word.starts_with('-')) {
    throw InputError("'{}' is not a command. {} With none, Embers opens its window.",
                     one_line(word), suggest(word, name_list("devices", "bench")));
  }
  std::vector<std::string> flags;
  for (const CLI::Option* option : app.get_options()) flags.push_back(option->get_name());
  const std::vector<std::string_view> names(flags.begin(), flags.end());
  throw InputError("'{}' is not an option. {}See 'embers --help'.", one_line(word),
                   nearest_hint(word, names));
}

// Gives `use` each value of a flag in turn, and puts the flag's name on its errors.
template <class Use>
void for_each_value(const CLI::App& app, const std::string& flag, Use use) {
  try {
    for (const std::string& value : app.get_option(flag)->results()) use(value);
  } catch (const InputError& error) {
    throw InputError("{}: {}", flag, error.what());
  }
}

void read_settings(const CLI::App& app, Arguments& arguments) {
  if (app.count("--config") > 1) throw InputError("--config is given twice. Keep one.");
  for_each_value(app, "--config",
                 [&](const std::string& path) { arguments.settings = load_settings(path); });
  for (const Field& field : settings_fields()) {
    for_each_value(app, field.flag(),
                   [&](const std::string& value) { field.parse(arguments.settings, value); });
  }
  arguments.device_is_saved = app.count("--device") == 0;
  arguments.interop_is_saved = app.count("--interop") == 0;
  find_scene(arguments.settings.scene).parameter_values(arguments.settings);
}

void read_files(const CLI::App& app, Arguments& arguments) {
  std::map<fs::path, const char*> writers;
  for (const FileFlag& file : file_flags) {
    for_each_value(app, file.flag, [&](const std::string& path) {
      arguments.*file.path = path;
      if (path == "-" && file.path == &Arguments::json) return;
      if (path.starts_with('-'))
        throw InputError("it needs a file's name, not '{}'.", one_line(path));
      require_writable(path);
      const auto [entry, fresh] =
          writers.emplace(fs::weakly_canonical(fs::absolute(path)), file.flag);
      if (!fresh && entry->second != file.flag && !fs::is_other(path)) {
        throw InputError("{} writes {} too. Give each its own file.", entry->second, path);
      }
    });
  }
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  CLI::App app("Embers: OpenCL particles, with the timings of each frame on your own device.",
               "embers");
  declare(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& success) {
    app.clear();  // every option belongs to the top level, so its help serves each command
    app.exit(success);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. See 'embers --help'.", one_line(error.what()));
  }
  refuse_leftovers(app);

  Arguments arguments;
  arguments.headless = app.count("--headless") > 0;
  if (app.got_subcommand("devices")) arguments.action = Arguments::Action::devices;
  if (app.got_subcommand("bench")) arguments.action = Arguments::Action::bench;
  if (const CLI::App& trial = *app.get_subcommand("trial"); trial.parsed()) {
    arguments.action = Arguments::Action::trial;
    for_each_value(trial, "index", [&](const std::string& index) {
      arguments.trial_device = parse_count(index, 0, kibi);
    });
    for_each_value(trial, "path", [&](const std::string& path) {
      find_field("interop").parse(arguments.settings, path);
    });
    return arguments;
  }
  for (const char* flag : {"--frames", "--screenshot", "--csv", "--save-state"}) {
    if (arguments.action != Arguments::Action::run && app.count(flag) > 0) {
      throw InputError("{} is for the demo itself, not for '{}'. Leave one of them out.", flag,
                       app.get_subcommands().front()->get_name());
    }
  }
  read_settings(app, arguments);
  for_each_value(app, "--frames",
                 [&](const std::string& count) { arguments.frames = parse_count(count, 0, gibi); });
  read_files(app, arguments);
  return arguments;
}

}  // namespace embers
