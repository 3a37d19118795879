#include "cli/arguments.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "demo/settings/settings_fields.hpp"
#include "kernel/job/job_file.hpp"
#include "labs/labs.hpp"

namespace embers {
namespace {

std::string title_of(const Subcommand& command) {
  return command.name.empty() ? "the demo itself" : fmt::format("'{}'", command.name);
}

// Every flag belongs to the top level, so that one given to the wrong command can be named as such.
void declare(CLI::App& app) {
  app.set_version_flag("--version", fmt::format("embers {}", version()));
  app.allow_extras();
  app.fallthrough();
  app.require_subcommand(0, 1);
  for (const Subcommand& command : subcommands()) {
    for (const Flag& flag : flags_of(command)) {
      if (app.get_option_no_throw(flag.name) != nullptr) continue;
      (flag.values.empty() ? app.add_flag(flag.name) : app.add_option(flag.name))
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }
  for (const Subcommand& command : subcommands().subspan(1)) {
    CLI::App* own = app.add_subcommand(std::string(command.name));
    if (command.read_operands != nullptr && !command.operands.starts_with("--"))
      own->add_option("operands")->expected(0, 99)->allow_extra_args();
  }
}

const Subcommand& chosen_command(const CLI::App& app) {
  for (const Subcommand& command : subcommands().subspan(1)) {
    if (app.got_subcommand(std::string(command.name))) return command;
  }
  return window_command;
}

std::string help_command(const CLI::App& app) {
  return fmt::format("'embers {}'", trim(fmt::format("{} --help", chosen_command(app).name)));
}

void refuse_leftovers(const CLI::App& app) {
  const std::vector<std::string> leftovers = app.remaining(true);
  if (leftovers.empty()) return;
  const std::string word = leftovers.front().substr(0, leftovers.front().find('='));
  if (app.got_subcommand("profile") && !word.starts_with('-'))
    throw InputError("put -- before the program: embers profile -- {} ...", one_line(word));
  if (!word.starts_with('-') && !chosen_command(app).name.empty())
    throw InputError("'{}' follows no flag{}. See {}.", one_line(word),
                     word.ends_with(".cl") ? ", such as --kernel" : "", help_command(app));
  if (!word.starts_with('-')) {
    std::vector<std::string_view> commands;
    for (const Subcommand& command : subcommands().subspan(1)) commands.emplace_back(command.name);
    throw InputError(
        "'{}' is not a command. {} With none, Embers opens its window. See 'embers --help'.",
        one_line(word), suggest(word, commands));
  }
  std::vector<std::string> flags;
  for (const CLI::Option* option : app.get_options()) flags.push_back(option->get_name());
  const std::vector<std::string_view> names(flags.begin(), flags.end());
  throw InputError("'{}' is not an option. {}See {}.", one_line(word), nearest_hint(word, names),
                   help_command(app));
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

// The flags, over `settings`, but for the local sizes.
Settings with_flags(const CLI::App& app, const Arguments& arguments, Settings settings) {
  for (const Field& field : settings_fields()) {
    if (arguments.command->takes == nullptr || !arguments.command->takes(field) ||
        field.key == "local_size")
      continue;
    for_each_value(app, field.flag(),
                   [&](const std::string& value) { field.parse(settings, value); });
  }
  return settings;
}

// These wait until it is known what runs. A job takes a plain size as its own, which may be a
// shape, and only its dry run can tell the names of its kernels.
Settings with_local_sizes(const CLI::App& app, const Arguments& arguments, Settings settings) {
  const Field& field = find_field("local_size");
  if (arguments.job || arguments.command->takes == nullptr || !arguments.command->takes(field))
    return settings;
  if (!settings.job)
    chosen_scene(arguments.scenes, settings).file_local_sizes(settings);  // those of --config
  for_each_value(app, field.flag(), [&](const std::string& value) {
    if (settings.job && value.find('=') == std::string::npos) return settings.local_size.reset();
    field.parse(settings, value);
    if (!settings.job) chosen_scene(arguments.scenes, settings).file_local_sizes(settings);
  });
  return settings;
}

// A kernel is code, so one that came in a screenshot runs only with the user's word.
void take_carried_kernel(const CLI::App& app, Arguments& arguments) {
  Settings& settings = arguments.settings;
  if (arguments.config_kernel.empty() || settings.kernel || !arguments.job_file.empty()) {
    if (arguments.is_trusted)
      throw InputError("--trust is for the kernel in a screenshot, given with --config.");
    return;
  }
  const std::string path = arguments.config_file.string();
  if (arguments.command->name.empty()) arguments.carried = load_carried_kernel(path);
  if (arguments.carried && (arguments.is_trusted || arguments.prints_kernel)) {
    settings.kernel = arguments.carried->kernel;
    return;
  }
  const std::string text =
      fmt::format("{} was made with {}. {}", path, one_line(arguments.config_kernel),
                  arguments.carried ? "It carries that kernel, which is code: read it with "
                                      "--print-kernel, and run it with --trust."
                                    : "Add --kernel to run that kernel again.");
  if (arguments.carried && arguments.live) {
    settings = with_flags(app, arguments, live_defaults());  // the window asks
    settings.take({}, of_scene);
    return;
  }
  if (settings.scene == job_scene_name || arguments.is_trusted) throw InputError("{}", text);
  chosen_scene(arguments.scenes, settings).drop_stale_parameters(settings);
  log_message("warning: " + text);
}

void read_settings(const CLI::App& app, Arguments& arguments) {
  if (app.count("--config") > 1) throw InputError("--config is given twice. Keep one.");
  arguments.live =
      arguments.command->name.empty() &&
      app.count("--frames") + app.count("--headless") + app.count("--print-kernel") == 0;
  Settings settings = arguments.live ? live_defaults() : Settings();
  for_each_value(app, "--config", [&](const std::string& path) {
    arguments.config_file = path;
    settings = load_settings(path, &arguments.config_kernel, settings);
  });
  arguments.settings = with_flags(app, arguments, settings);
  arguments.scene_is_named = app.count("--scene") + app.count("--config") > 0;
  arguments.size_is_named = app.count("--size") > 0;
  arguments.device_is_saved = app.count("--device") == 0;
  arguments.interop_is_saved = app.count("--interop") == 0;
}

// A kernel's file may add parameters, so this comes after it has been read.
void check_parameters(const Arguments& arguments) {
  if (!arguments.job) arguments.scene().parameter_values(arguments.settings);
}

// Flags win over what is remembered. What belongs to a scene is kept only for that same scene.
void recall_settings(const CLI::App& app, Arguments& arguments) {
  if (app.count("--fresh") > 0) return;
  arguments.memory = Memory::load();
  if (!arguments.memory.settings || app.count("--config") > 0) return;
  const Settings& asked = arguments.settings;
  Settings remembered = *arguments.memory.settings;
  if (app.count("--preset") > 0) remembered.take_preset("");
  // The second try is for flags that are meant for another scene.
  const bool same_scene =
      !asked.kernel && (app.count("--scene") == 0 || remembered.scene == asked.scene);
  for (const bool keeps_scene : {same_scene, false}) {
    if (!keeps_scene)
      remembered.take({.scene = asked.scene, .kernel = asked.kernel, .job = asked.job}, of_scene);
    try {
      const Settings settings =
          with_local_sizes(app, arguments, with_flags(app, arguments, remembered));
      chosen_scene(arguments.scenes, settings).parameter_values(settings);
      if (settings != asked) arguments.unremembered = std::exchange(arguments.settings, settings);
      return;
    } catch (const InputError&) {
      continue;
    }
  }
}

void refuse_others_flags(const CLI::App& app, const Subcommand& chosen) {
  const auto has = [](const Subcommand& command, const std::string& flag) {
    return std::ranges::count(flags_of(command), flag, &Flag::name) > 0;
  };
  for (const CLI::Option* option : app.get_options()) {
    const std::string flag = option->get_name();
    if (option->count() == 0 || has(chosen, flag)) continue;
    std::vector<std::string> owners;
    for (const Subcommand& command : subcommands()) {
      if (has(command, flag)) owners.push_back(title_of(command));
    }
    const std::string last = owners.back();
    owners.pop_back();
    throw InputError("{} is for {}{}{}, not for {}.{} See {}.", flag, fmt::join(owners, ", "),
                     owners.empty() ? "" : " and ", last, title_of(chosen), chosen.why_no_more,
                     help_command(app));
  }
}

Job job_of_flags(const CLI::App& app, const Arguments& arguments) {
  Job flags{arguments.settings.kernel};
  for (const JobField& field : job_fields()) {
    if (app.count(field.flag) == 0) continue;
    Job::List values = app.get_option(field.flag)->results();
    // In the window, KERNEL=N is a setting.
    if (field.one == &Job::local && arguments.command->name.empty())
      std::erase_if(values,
                    [](const std::string& value) { return value.find('=') != std::string::npos; });
    if (values.empty()) continue;
    if (field.many != nullptr) flags.*field.many = values;
    if (field.one == nullptr) continue;
    flags.*field.one = field.one == &Job::pad ? "on" : trim(values.back());
    if ((flags.*field.one).empty() && field.one != &Job::entry)
      throw InputError("{} needs a value. See {}.", field.flag, help_command(app));
  }
  return flags;
}

// Flags win over a job file, and over the comments of a kernel.
void read_job(const CLI::App& app, Arguments& arguments) {
  Settings& settings = arguments.settings;
  const bool is_window = arguments.command->name.empty();
  const bool from_file = !arguments.job_file.empty();
  const JobRecipe recipe{
      arguments.job_file,
      settings.kernel && arguments.carried ? arguments.carried->job : std::nullopt,
      job_of_flags(app, arguments), is_window};
  bool is_wanted = from_file || recipe.given || arguments.against.kernel ||
                   !arguments.against.entry.empty() || !arguments.saved_job.empty() ||
                   !arguments.saved_outputs.empty() ||
                   (settings.kernel && declares_launch(*settings.kernel));
  const auto is_given_for_scene = [&](const Field& field) {
    return (field.traits & of_scene) != 0 && field.key != "local_size" &&
           app.count(field.flag()) > 0;
  };
  const bool names_scenes_kernel = arguments.command->name == "explain" && !settings.kernel &&
                                   std::ranges::any_of(settings_fields(), is_given_for_scene);
  for (const JobField& field : job_fields())
    is_wanted |= app.count(field.flag) > 0 && !field.help.empty() &&
                 !(names_scenes_kernel && field.one == &Job::entry);
  if (!is_wanted) {
    arguments.scene_kernel = recipe.flags.entry;
    return;
  }
  if (!settings.kernel && !from_file && !recipe.given && !recipe.flags.entry.empty() &&
      app.count("--scene") > 0)
    throw InputError(
        "only explain takes one of a scene's kernels by --entry. Leave it out, or give your own "
        "--kernel.");
  constexpr auto for_window = name_list("set", "camera", "palette", "trails", "point_size",
                                        "shadow", "sun", "aperture", "focus", "renderer");
  for (const Field& field : settings_fields()) {
    if (is_given_for_scene(field) && !(is_window && std::ranges::count(for_window, field.key) > 0))
      throw InputError("{} is for a scene, and this is a kernel with its own launch. Leave it out.",
                       field.flag());
  }
  if (is_window) {
    if (settings.scene != job_scene_name) settings.take({.kernel = settings.kernel}, of_scene);
    settings = with_flags(app, arguments, settings);
    take_job(settings, recipe, settings.kernel);
    if (from_file && app.count("--build") == 0) settings.build = settings.job->job.build;
    return;
  }
  Job job = recipe.make(settings.kernel);
  if (!from_file || app.count("--build") > 0) job.build = settings.build;
  if (!from_file || app.count("--build-options") > 0) job.build_options = settings.build_options;
  check_job(job);
  settings.kernel = job.kernel;
  settings.build = job.build;
  arguments.job_local_size = recipe.flags.local;
  arguments.job = std::move(job);
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv, Scenes scenes) {
  CLI::App app("", "embers");
  declare(app);
  // All that follows is another program's.
  const std::vector<std::string> words(argv, argv + argc);
  const auto own_end = std::find(std::ranges::find(words, "profile"), words.end(), "--");
  // CLI11 takes the words last first, and would give "--flag=" the next word as its value.
  std::vector<std::string> own;
  for (auto word = own_end - 1; word != words.begin(); --word) {
    const bool has_empty_value = word->starts_with("--") && word->find('=') == word->size() - 1;
    if (has_empty_value) own.emplace_back();
    own.push_back(word->substr(0, word->size() - (has_empty_value ? 1 : 0)));
  }
  try {
    app.parse(own);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", help_text(chosen_command(app), scenes));
    return std::nullopt;
  } catch (const CLI::Success& success) {
    app.exit(success);
    return std::nullopt;
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string_view what = error.what();
    throw InputError("{} needs a value. See {}.", what.substr(0, what.find(':')),
                     help_command(app));
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. See {}.", one_line(error.what()), help_command(app));
  }
  refuse_leftovers(app);

  const Subcommand& command = chosen_command(app);
  refuse_others_flags(app, command);
  Arguments arguments{{}, &command, scenes};
  read_settings(app, arguments);
  for (const Option& option : command.options) {
    if (option.read != nullptr)
      for_each_value(app, std::string(option.flag),
                     [&](Text value) { option.read(arguments, value); });
  }
  if (command.operands.starts_with("--")) {
    command.read_operands(arguments, {own_end + (own_end == words.end() ? 0 : 1), words.end()});
  } else if (command.read_operands != nullptr) {
    command.read_operands(arguments,
                          app.get_subcommands().front()->get_option("operands")->results());
  }
  take_carried_kernel(app, arguments);
  if (command.jobs != Subcommand::Jobs::none) read_job(app, arguments);
  arguments.settings = with_local_sizes(app, arguments, arguments.settings);
  check_parameters(arguments);
  if (arguments.live) recall_settings(app, arguments);
  check_files(arguments);
  return arguments;
}

}  // namespace embers
