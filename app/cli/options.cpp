#include "cli/options.hpp"

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "base/files/output_file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "demo/settings/settings_fields.hpp"
#include "demo/window/video.hpp"

namespace embers {
namespace {

namespace fs = std::filesystem;
using Action = Arguments::Action;
using Text = const std::string&;

template <auto Member>
void read_output(Arguments& arguments, Text path) {
  arguments.*Member = path;
  if (path == "-" && Member == &Arguments::json) return;
  if (path.starts_with('-')) throw InputError("it needs a file's name, not '{}'.", one_line(path));
  require_writable(path);
}

std::shared_ptr<const KernelFile> read_kernel(const Arguments& arguments, Text path) {
  std::vector<fs::path> folders = arguments.include_folders;
  bool follows_flag = false;
  for (const std::string_view word : split(arguments.settings.build_options, ' ')) {
    if (follows_flag || (word.starts_with("-I") && word.size() > 2))
      folders.emplace_back(word.substr(follows_flag ? 0 : 2));
    follows_flag = word == "-I";
  }
  return std::make_shared<KernelFile>(load_kernel_file(path, folders));
}

// It is made only once there is something to put in it.
void read_capture_folder(Arguments& arguments, Text path) {
  if (path.empty() || path.starts_with('-')) throw InputError("it needs a folder's name.");
  fs::path existing = fs::absolute(path);
  std::error_code missing;
  while (!fs::exists(existing, missing) && existing.has_relative_path())
    existing = existing.parent_path();
  if (!fs::is_directory(existing, missing))
    throw InputError("{} is not a folder.", existing.string());
  require_writable(existing / "job.json");
  arguments.capture_folder = path;
}

constexpr Commands any;
constexpr Commands for_demo{Action::run};
constexpr Commands for_sweep{Action::sweep};
constexpr Commands for_explain{Action::explain};
constexpr Commands for_jobs{Action::sweep, Action::explain};
constexpr Commands for_profile{Action::profile};
constexpr Commands for_lab{Action::lab};
constexpr Commands for_compare{Action::compare};
constexpr Commands for_demo_or_lab{Action::run, Action::lab};
constexpr Commands for_sweep_or_lab{Action::sweep, Action::lab};

const std::vector<Option> option_table{
    {"--json", "F|-", "Write the report on exit; - is stdout", any, read_output<&Arguments::json>},
    {"--headless", "", "Use OpenGL off screen, with no display", any,
     [](Arguments& a, Text) { a.headless = true; }},
    {"-I", "FOLDER", "Look for the kernel's #include files here too", any,
     [](Arguments& a, Text path) {
       if (std::error_code missing; !fs::is_directory(path, missing))
         throw InputError("'{}' is not a folder.", one_line(path));
       a.include_folders.emplace_back(path);
     }},
    {"--kernel", "F.cl", "Your own kernel's file, in place of the scene's", any,
     [](Arguments& a, Text path) { a.settings.kernel = read_kernel(a, path); }},
    {"--print-kernel", "", "Print the scene's kernel, as a start for --kernel", for_demo,
     [](Arguments& a, Text) { a.command = print_kernel; }},
    {"--frames", "N",
     "Run N frames of one step each, with no fps limit, then exit (with --headless, 120)", for_demo,
     [](Arguments& a, Text text) { a.frames = parse_count(text, 0, gibi); }},
    {"--diagnose", "on|off",
     "After --frames or --headless, run the experiments behind the verdict (on)", for_demo,
     [](Arguments& a, Text text) { a.diagnoses = parse_switch(text); }},
    {"--screenshot", "F.png", "Save the last picture, with the report inside", for_demo_or_lab,
     read_output<&Arguments::screenshot>},
    {"--record", "F.mp4|F.webm|F.gif", "Record the window, through ffmpeg", for_demo,
     [](Arguments& a, Text path) {
       require_recordable(path);
       read_output<&Arguments::video>(a, path);
     }},
    {"--fresh", "", "Start without the settings that the window remembers", for_demo,
     [](Arguments&, Text) {}},
    {"--csv", "F", "Write the timings, a row for each frame", for_demo,
     read_output<&Arguments::csv>},
    {"--trace",
     "F",
     "Write a Chrome trace, which Perfetto opens",
     {Action::run, Action::profile},
     read_output<&Arguments::trace>},
    {"--save-state", "F.csv", "Write the particles on exit, 16Mi at most", for_demo,
     read_output<&Arguments::state_file>},

    {"--check",
     "",
     "Run each scene's kernels against their references on each device; exit with 1 if one is "
     "wrong",
     {Action::devices},
     [](Arguments& a, Text) { a.checks_kernels = true; }},

    {"--seconds", "S", "Longest time to sample each kernel, or in 'lab' each group of variants",
     for_sweep_or_lab,
     [](Arguments& a, Text text) { a.effort.seconds = parse_real(text, 0, 3600); }},
    {"--exhaustive", "", "Try many more sizes, and never stop early", for_sweep,
     [](Arguments& a, Text) { a.effort.exhaustive = true; }},
    {"--job", "F", "Take the kernel and its launch from a job file; flags win", for_jobs,
     [](Arguments& a, Text path) {
       if (path.empty()) throw InputError("it needs a file's name.");
       a.job_file = path;
     }},
    {"--save-job", "F", "Write the kernel and its launch as a job file", for_jobs,
     read_output<&Arguments::saved_job>},
    {"--save-output", "NAME=F.npy", "Write what the kernel leaves in one of its arguments",
     for_sweep,
     [](Arguments& a, Text text) {
       require_writable(split_assignment(text, "NAME=FILE, such as out=result.npy").second);
       a.saved_outputs.push_back(text);
     }},
    {"--against", "OLD.cl", "Race the kernel against this version, and compare their outputs",
     for_sweep, [](Arguments& a, Text path) { a.against.kernel = read_kernel(a, path); }},
    {"--against-entry", "NAME", "The old version's __kernel, if it has another name", for_sweep,
     [](Arguments& a, Text name) { a.against.entry = trim(name); }},
    {"--against-global", "X[xY[xZ]]", "The old version's global size, if it has another", for_sweep,
     [](Arguments& a, Text text) { a.against.global = trim(text); }},
    {"--against-local-size", "X[xY[xZ]]", "The local size that the old version is written for",
     for_sweep, [](Arguments& a, Text text) { a.against.local = trim(text); }},

    {"--annotate", "F.html", "Write the source with each line's cost, as one page", for_explain,
     read_output<&Arguments::annotated>},

    {"--capture", "DIR",
     "Keep the costliest kernels' launches there as job files, with the program's data",
     for_profile, read_capture_folder},
    {"--explain", "on|off", "Replay the costliest kernels, and name their slow lines (on)",
     for_profile, [](Arguments& a, Text text) { a.explains = parse_switch(text); }},

    {"--source", "", "Show each variant's source too", for_lab,
     [](Arguments& a, Text) { a.shows_source = true; }},
    {"--image", "F", "For corners: a PNG, JPEG or PGM", for_lab,
     [](Arguments& a, Text path) {
       if (path.empty()) throw InputError("it needs a file's name.");
       a.lab_options.picture = path;
     }},
    {"--threshold", "T", "For corners: 0 to 255 (20)", for_lab,
     [](Arguments& a, Text text) {
       a.lab_options.threshold = static_cast<int>(parse_count(text, 0, 255));
     }},
    {"--save-corners", "F.csv", "For corners: write x,y of each", for_lab,
     read_output<&Arguments::corners_file>},

    {"--fail-if-slower", "PERCENT", "Exit with 1 if the frame or a kernel is that much slower",
     for_compare,
     [](Arguments& a, Text text) {
       a.fail_percent =
           parse_real(text.ends_with('%') ? text.substr(0, text.size() - 1) : text, 0, 1e6);
     }},
};

}  // namespace

std::span<const Option> command_options() { return option_table; }

void check_files(const Arguments& arguments) {
  std::vector<fs::path> inputs(arguments.compared.begin(), arguments.compared.end());
  inputs.push_back(arguments.lab_options.picture);
  inputs.push_back(arguments.job_file);
  inputs.push_back(arguments.config_file);
  for (const std::string& word : arguments.profiled)  // as it stands, or as in --input=F
    inputs.insert(inputs.end(), {word, word.substr(word.find('=') + 1)});
  if (!arguments.profiled.empty()) inputs.emplace_back("/dev/stdin");
  for (const auto& kernel : {arguments.settings.kernel, arguments.against.kernel}) {
    if (kernel) inputs.insert(inputs.end(), kernel->files.begin(), kernel->files.end());
  }
  if (arguments.job)
    Job(*arguments.job).visit_files([&](const fs::path& path) { inputs.push_back(path); });
  std::vector<std::pair<const char*, fs::path>> outputs{{"--screenshot", arguments.screenshot},
                                                        {"--json", arguments.json},
                                                        {"--csv", arguments.csv},
                                                        {"--record", arguments.video},
                                                        {"--trace", arguments.trace},
                                                        {"--save-state", arguments.state_file},
                                                        {"--save-corners", arguments.corners_file},
                                                        {"--save-job", arguments.saved_job},
                                                        {"--annotate", arguments.annotated},
                                                        {"--capture", arguments.capture_folder}};
  for (const std::string& text : arguments.saved_outputs)
    outputs.emplace_back("--save-output", split_assignment(text, "").second);
  std::map<fs::path, const char*> writers;
  for (const auto& [flag, path] : outputs) {
    if (path.empty() || path == "-" || fs::is_other(path)) continue;
    const auto [entry, fresh] = writers.emplace(fs::weakly_canonical(fs::absolute(path)), flag);
    if (!fresh)
      throw InputError("{}: {} writes {} too. Give each its own file.", flag, entry->second,
                       path.string());
    for (const fs::path& input : inputs) {
      if (std::error_code missing;
          !fs::is_directory(path, missing) && fs::equivalent(input, path, missing)) {
        throw InputError("{}: {} is an input of this command. Choose another name.", flag,
                         path.string());
      }
    }
  }
}

}  // namespace embers
