#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/command_table.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "demo/settings/settings_fields.hpp"
#include "demo/settings/settings_file.hpp"
#include "kernel/job/job_file.hpp"
#include "labs/labs.hpp"

namespace embers {
namespace {

using Action = Arguments::Action;

std::string name_of(Action action) {
  return action == Action::run ? "the demo itself"
                               : fmt::format("'{}'", subcommand_of(action).name);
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
  for (const Subcommand& command : subcommands().subspan(1)) app.add_subcommand(command.name);
  for (const char* file : {"before", "after", "surplus"})
    app.get_subcommand("compare")->add_option(file);
  app.get_subcommand("lab")->add_option("name");
  app.get_subcommand("completions")->add_option("shell");
  // Embers runs these itself.
  CLI::App* trial = app.add_subcommand("trial");
  trial->add_option("index")->required();
  trial->add_option("path")->required();
  app.add_subcommand("worker")->add_option("index")->required();
}

const Subcommand& chosen_command(const CLI::App& app) {
  for (const Subcommand& command : subcommands().subspan(1)) {
    if (app.got_subcommand(command.name)) return command;
  }
  return subcommand_of(Action::run);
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

// The flags, over `settings`.
Settings with_flags(const CLI::App& app, const Arguments& arguments, Settings settings) {
  const auto file_local_sizes = [&] {
    find_scene(arguments.scenes, settings.scene).file_local_sizes(settings);
  };
  for (const Field& field : settings_fields()) {
    if (arguments.action == Action::lab && field.key == "size") continue;
    if (app.count("--global") + app.count("--job") > 0 && field.key == "local_size") continue;
    for_each_value(app, field.flag(), [&](const std::string& value) {
      field.parse(settings, value);
      if (field.key == "local_size") file_local_sizes();
    });
    if (field.key == "scene") file_local_sizes();  // those of --config
  }
  return settings;
}

void read_settings(const CLI::App& app, Arguments& arguments) {
  if (app.count("--config") > 1) throw InputError("--config is given twice. Keep one.");
  arguments.live =
      arguments.action == Action::run &&
      app.count("--frames") + app.count("--headless") + app.count("--print-kernel") == 0;
  Settings settings = arguments.live ? live_defaults() : Settings();
  for_each_value(app, "--config", [&](const std::string& path) {
    arguments.config_file = path;
    std::string kernel;
    settings = load_settings(path, &kernel, settings);
    if (kernel.empty() || app.count("--kernel") > 0) return;
    find_scene(arguments.scenes, settings.scene).drop_stale_parameters(settings);
    log_message(fmt::format("warning: {} was made with {}. Add --kernel to run that kernel again.",
                            path, one_line(kernel)));
  });
  arguments.settings = with_flags(app, arguments, settings);
  arguments.scene_is_named = app.count("--scene") + app.count("--config") > 0;
  arguments.size_is_named = app.count("--size") > 0;
  arguments.device_is_saved = app.count("--device") == 0;
  arguments.interop_is_saved = app.count("--interop") == 0;
}

// A kernel's file may add parameters, so this comes after it has been read.
void check_parameters(const Arguments& arguments) {
  Settings settings = arguments.settings;
  if (arguments.job) settings.kernel.reset();
  arguments.scene().parameter_values(settings);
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
    if (!keeps_scene) remembered.take_scene({.scene = asked.scene, .kernel = asked.kernel});
    try {
      const Settings settings = with_flags(app, arguments, remembered);
      find_scene(arguments.scenes, settings.scene).parameter_values(settings);
      if (settings != asked) arguments.unremembered = std::exchange(arguments.settings, settings);
      return;
    } catch (const InputError&) {
      continue;
    }
  }
}

void read_options(const CLI::App& app, Arguments& arguments) {
  const Action action = arguments.action;
  for (const Option& option : command_options()) {
    if (app.count(option.flag) > 0 && !option.serves.include(action)) {
      throw InputError("{} is for {}, not for {}. Leave one of them out.", option.flag,
                       name_of(*option.serves.first), name_of(action));
    }
    for_each_value(app, option.flag,
                   [&](const std::string& value) { option.read(arguments, value); });
  }
}

// Flags win over a job file.
void read_job(const CLI::App& app, Arguments& arguments) {
  const bool from_file = !arguments.job_file.empty();
  Job job = from_file ? load_job(arguments.job_file) : Job();
  bool is_wanted = from_file || arguments.against.kernel || !arguments.against.entry.empty() ||
                   !arguments.saved_job.empty() || !arguments.saved_outputs.empty();
  const bool names_scenes_kernel =
      arguments.action == Action::explain && app.count("--scene") > 0 && !arguments.settings.kernel;
  for (const JobField& field : job_fields()) {
    if (app.count(field.flag) == 0) continue;
    is_wanted |= !field.help.empty() && !(names_scenes_kernel && field.one == &Job::entry);
    if (!field.help.empty() && arguments.action != Action::sweep &&
        arguments.action != Action::explain)
      throw InputError("{} is for 'sweep' and 'explain', not for {}. Leave one of them out.",
                       field.flag, name_of(arguments.action));
    const Job::List& values = app.get_option(field.flag)->results();
    if (field.one != nullptr)
      job.*field.one = field.values.empty() && !field.help.empty() ? "on" : trim(values.back());
    if (field.one != nullptr && (job.*field.one).empty() && field.one != &Job::entry)
      throw InputError("{} needs a value. See {}.", field.flag, help_command(app));
    if (field.many != nullptr) override_list(job.*field.many, values);
  }
  if (!is_wanted) {
    arguments.scene_kernel = job.entry;
    return;
  }
  Settings& settings = arguments.settings;
  if (settings.kernel) job.kernel = settings.kernel;
  if (!from_file || app.count("--build") > 0) job.build = settings.build;
  if (!from_file || app.count("--build-options") > 0) job.build_options = settings.build_options;
  check_job(job);
  settings.kernel = job.kernel;
  settings.build = job.build;
  arguments.job = std::move(job);
}

// Here --size is the lab's own, not the window's.
void read_lab(const CLI::App& app, Arguments& arguments) {
  const auto& names = app.get_subcommand("lab")->get_option("name")->results();
  const Lab* lab = names.empty() ? nullptr : &find_lab(names[0]);
  if (lab != nullptr) arguments.lab = lab->info.name;
  if (lab == &launch_lab && arguments.settings.particles)
    arguments.lab_options.size = {*arguments.settings.particles};
  for_each_value(app, "--size",
                 [&](const std::string& size) { arguments.lab_options.size = parse_range(size); });
  for (const char* flag : {"--image", "--threshold", "--save-corners", "--screenshot"}) {
    if (app.count(flag) > 0 && (lab == nullptr || !lab->info.takes_picture))
      throw InputError("{} is for 'embers lab corners'.", flag);
  }
  if (app.count("--image") > 0 && app.count("--size") > 0)
    throw InputError("--size is for the generated picture. With --image, leave it out.");
}

void read_shell(const CLI::App& app, Arguments& arguments) {
  const auto& names = app.get_subcommand("completions")->get_option("shell")->results();
  arguments.shell = names.empty() ? "" : canonical_name(names[0]);
  if (std::ranges::count(shell_names, arguments.shell) == 0)
    throw InputError("completions takes a shell's name. {}", suggest("", shell_names));
}

void read_profiled(const CLI::App& app, std::span<const std::string> rest, Arguments& arguments) {
  if (rest.size() < 2)
    throw InputError("profile takes a program to run: embers profile -- ./my-program ARGUMENT...");
  if (app.count("--device") > 0)
    throw InputError("--device is not for 'profile': the program chooses its own device.");
  arguments.profiled.assign(rest.begin() + 1, rest.end());
}

void read_compared(const CLI::App& app, Arguments& arguments) {
  const CLI::App& compare = *app.get_subcommand("compare");
  if (compare.count("after") == 0 || compare.count("surplus") > 0)
    throw InputError("compare takes two reports or screenshots: embers compare BEFORE AFTER.");
  arguments.compared = {compare.get_option("before")->results()[0],
                        compare.get_option("after")->results()[0]};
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
  Arguments arguments{.action = command.action, .command = command.run, .scenes = scenes};
  if (const CLI::App& trial = *app.get_subcommand("trial"); trial.parsed()) {
    arguments.command = run_own_trial;
    arguments.headless = app.count("--headless") > 0;
    for_each_value(trial, "index", [&](const std::string& index) {
      arguments.child_device = parse_count(index, 0, kibi);
    });
    for_each_value(trial, "path", [&](const std::string& path) {
      if (path == "kernel") arguments.command = run_kernel_trial;
      if (path != "kernel") find_field("interop").parse(arguments.settings, path);
    });
    return arguments;
  }
  if (const CLI::App& worker = *app.get_subcommand("worker"); worker.parsed()) {
    arguments.command = run_worker;
    for_each_value(worker, "index", [&](const std::string& index) {
      if (index != "simulator") arguments.child_device = parse_count(index, 0, kibi);
    });
    return arguments;
  }
  read_settings(app, arguments);
  if (arguments.action == Action::compare) read_compared(app, arguments);
  if (arguments.action == Action::profile) read_profiled(app, {own_end, words.end()}, arguments);
  if (arguments.action == Action::lab) read_lab(app, arguments);
  if (arguments.action == Action::completions) read_shell(app, arguments);
  read_options(app, arguments);
  read_job(app, arguments);
  check_parameters(arguments);
  if (arguments.live) recall_settings(app, arguments);
  check_files(arguments);
  return arguments;
}

}  // namespace embers
