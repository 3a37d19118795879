#include "cli/arguments.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/settings_fields.hpp"
#include "core/settings_file.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "jobs/job_file.hpp"
#include "labs/labs.hpp"

namespace embers {
namespace {

using Action = Arguments::Action;

struct Subcommand {
  Action action;
  const char* name;
  const char* help;
  void (*run)(const Arguments&);
};

constexpr auto subcommands = std::to_array<Subcommand>({
    {Action::devices, "devices", "List the OpenCL devices, and which interop paths work on each",
     run_devices},
    {Action::bench, "bench",
     "Measure this machine's ceilings, and the plain way beside Embers' own", run_bench},
    {Action::sweep, "sweep", "Time each local size of a scene's kernels, or of any kernel",
     run_sweep},
    {Action::explain, "explain", "Name the lines that slow a scene's kernels, or any kernel",
     run_explain},
    {Action::lab, "lab", "List the labs, or run one: embers lab NAME [--size N|WxH]",
     run_lab_command},
    {Action::compare, "compare", "Compare two reports or screenshots: embers compare A B",
     run_compare},
});

constexpr const char* job_group = "For any kernel, in 'sweep' and 'explain'";

std::string scene_help(Scenes scenes) {
  std::string help;
  for (const Scene* scene : scenes) {
    help += fmt::format("Parameters of {}, for --set:\n", scene->name);
    for (const Parameter& parameter : scene->parameters) {
      const std::string range =
          parameter.choices.empty()
              ? fmt::format("{} ({} to {})", parameter.initial, parameter.min, parameter.max)
              : std::string(parameter.choices[static_cast<size_t>(parameter.initial)]);
      help +=
          fmt::format("  {:<14}{:<22}{}{}{}\n", parameter.name, range, parameter.help,
                      parameter.choices.empty() ? "" : ": ", fmt::join(parameter.choices, ", "));
    }
  }
  return help;
}

std::string name_of(Action action) {
  const auto* command = std::ranges::find(subcommands, action, &Subcommand::action);
  return command == subcommands.end() ? "the demo itself" : fmt::format("'{}'", command->name);
}

void declare(CLI::App& app, Scenes scenes) {
  app.set_version_flag("--version", fmt::format("embers {}", version()));
  app.allow_extras();
  app.fallthrough();
  app.require_subcommand(0, 1);
  app.footer(scene_help(scenes));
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
  for (const Option& entry : command_options()) {
    const std::string group =
        entry.serves.second == Action::explain
            ? job_group
            : (entry.serves.first ? "For " + name_of(*entry.serves.first) : "For any command");
    if (entry.values.empty()) {
      app.add_flag(entry.flag)->description(std::string(entry.help))->group(group);
    } else {
      option(entry.flag, entry.values, entry.help, group.c_str());
    }
  }

  for (const JobField& field : job_fields()) {
    if (field.help.empty()) continue;  // it is a setting too
    if (field.values.empty()) {
      app.add_flag(field.flag)->description(std::string(field.help))->group(job_group);
    } else {
      option(field.flag, field.values, field.help, job_group);
    }
  }

  for (const Subcommand& command : subcommands) app.add_subcommand(command.name, command.help);
  for (const char* file : {"before", "after", "surplus"})
    app.get_subcommand("compare")->add_option(file);
  app.get_subcommand("lab")->add_option("name");
  CLI::App* trial =
      app.add_subcommand("trial", "Try one interop path; Embers runs this itself")->group("");
  trial->add_option("index")->required();
  trial->add_option("path")->required();
  app.add_subcommand("worker", "Run a user's kernel; Embers runs this itself")
      ->group("")
      ->add_option("index")
      ->required();
}

void refuse_leftovers(const CLI::App& app) {
  const std::vector<std::string> leftovers = app.remaining(true);
  if (leftovers.empty()) return;
  const std::string word = leftovers.front().substr(0, leftovers.front().find('='));
  if (!word.starts_with('-')) {
    std::vector<std::string_view> commands(subcommands.size());
    std::ranges::transform(subcommands, commands.begin(), &Subcommand::name);
    throw InputError("'{}' is not a command. {} With none, Embers opens its window.",
                     one_line(word), suggest(word, commands));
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
  for_each_value(app, "--config", [&](const std::string& path) {
    std::string kernel;
    arguments.settings = load_settings(path, &kernel);
    if (kernel.empty() || app.count("--kernel") > 0) return;
    log_message(fmt::format("warning: {} was made with {}. Add --kernel to run that kernel again.",
                            path, one_line(kernel)));
  });
  for (const Field& field : settings_fields()) {
    if (arguments.action == Action::lab && field.key == "size") continue;
    if (app.count("--global") + app.count("--job") > 0 && field.key == "local_size") continue;
    for_each_value(app, field.flag(), [&](const std::string& value) {
      field.parse(arguments.settings, value);
      if (field.key == "local_size") arguments.scene().file_local_sizes(arguments.settings);
    });
    if (field.key == "scene")
      arguments.scene().file_local_sizes(arguments.settings);  // those of --config
  }
  arguments.scene_is_named = app.count("--scene") + app.count("--config") > 0;
  arguments.device_is_saved = app.count("--device") == 0;
  arguments.interop_is_saved = app.count("--interop") == 0;
  arguments.scene().parameter_values(arguments.settings);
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
  for (const JobField& field : job_fields()) {
    if (app.count(field.flag) == 0) continue;
    is_wanted |= !field.help.empty();
    if (!field.help.empty() && arguments.action != Action::sweep &&
        arguments.action != Action::explain)
      throw InputError("{} is for 'sweep' and 'explain', not for {}. Leave one of them out.",
                       field.flag, name_of(arguments.action));
    const Job::List& values = app.get_option(field.flag)->results();
    if (field.one != nullptr)
      job.*field.one = field.values.empty() && !field.help.empty() ? "on" : trim(values.back());
    if (field.one != nullptr && (job.*field.one).empty() && field.one != &Job::entry)
      throw InputError("{} needs a value. See 'embers --help'.", field.flag);
    if (field.many != nullptr) override_list(job.*field.many, values);
  }
  if (!is_wanted) return;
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

void read_compared(const CLI::App& app, Arguments& arguments) {
  const CLI::App& compare = *app.get_subcommand("compare");
  if (compare.count("after") == 0 || compare.count("surplus") > 0)
    throw InputError("compare takes two reports or screenshots: embers compare BEFORE AFTER.");
  arguments.compared = {compare.get_option("before")->results()[0],
                        compare.get_option("after")->results()[0]};
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv, Scenes scenes) {
  CLI::App app("Embers: OpenCL particles, with the timings of each frame on your own device.",
               "embers");
  declare(app, scenes);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& success) {
    app.clear();  // every option belongs to the top level, so its help serves each command
    app.exit(success);
    return std::nullopt;
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string_view what = error.what();
    throw InputError("{} needs a value. See 'embers --help'.", what.substr(0, what.find(':')));
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. See 'embers --help'.", one_line(error.what()));
  }
  refuse_leftovers(app);

  Arguments arguments{.command = run_demo, .scenes = scenes};
  for (const Subcommand& command : subcommands) {
    if (!app.got_subcommand(command.name)) continue;
    arguments.action = command.action;
    arguments.command = command.run;
  }
  if (const CLI::App& trial = *app.get_subcommand("trial"); trial.parsed()) {
    arguments.command = run_own_trial;
    arguments.headless = app.count("--headless") > 0;
    for_each_value(trial, "index", [&](const std::string& index) {
      arguments.child_device = parse_count(index, 0, kibi);
    });
    for_each_value(trial, "path", [&](const std::string& path) {
      find_field("interop").parse(arguments.settings, path);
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
  if (arguments.action == Action::lab) read_lab(app, arguments);
  read_options(app, arguments);
  read_job(app, arguments);
  check_files(arguments);
  return arguments;
}

}  // namespace embers
