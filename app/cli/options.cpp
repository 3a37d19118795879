#include "cli/options.hpp"

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "demo/scenes/declarations.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "demo/window/video.hpp"

namespace embers {

namespace fs = std::filesystem;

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

const Option json_option{"--json", "F|-", "Write the report on exit; - is stdout",
                         read_output<&Arguments::json>};
const Option headless_option{"--headless", "", "Use OpenGL off screen, with no display",
                             [](Arguments& a, Text) { a.headless = true; }};
const Option include_option{"-I", "FOLDER", "Look for the kernel's #include files here too",
                            [](Arguments& a, Text path) {
                              if (std::error_code missing; !fs::is_directory(path, missing))
                                throw InputError("'{}' is not a folder.", one_line(path));
                              a.include_folders.emplace_back(path);
                            }};
const Option kernel_option{
    "--kernel", "F.cl", "Your own kernel's file, in place of the scene's",
    [](Arguments& a, Text path) { a.settings.kernel = read_kernel(a, path); }};
const Option trace_option{"--trace", "F", "Write a Chrome trace, which Perfetto opens",
                          read_output<&Arguments::trace>};
const Option job_option{"--job", "F", "Take the kernel and its launch from a job file; flags win",
                        [](Arguments& a, Text path) {
                          if (path.empty()) throw InputError("it needs a file's name.");
                          a.job_file = path;
                        }};
const Option save_job_option{"--save-job", "F", "Write the kernel and its launch as a job file",
                             read_output<&Arguments::saved_job>};
const Option save_output_option{
    "--save-output", "NAME=F.npy", "Write what the kernel leaves in one of its arguments",
    [](Arguments& a, Text text) {
      require_writable(split_assignment(text, "NAME=FILE, such as out=result.npy").second);
      a.saved_outputs.push_back(text);
    }};
const Option config_option{"--config", "F",
                           "Settings from a JSON file, a report or a screenshot; flags win"};

const Option exact_option{"--exact", "", "Offer only a fix whose results are the same bit for bit",
                          [](Arguments& a, Text) { a.fixing.is_exact = true; }};
const Option lossy_option{"--lossy", "", "Let a fix give up precision, and say how much",
                          [](Arguments& a, Text) {
                            if (a.fixing.is_exact)
                              throw InputError("it cannot go with --exact. Keep one.");
                            a.fixing.is_lossy = true;
                          }};
const Option search_seconds_option{
    "--seconds", "S", "Longest time to search for a kernel's fix (15)",
    [](Arguments& a, Text text) { a.fixing.seconds = parse_real(text, 0, 3600); }};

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
  (arguments.settings.job ? Job(arguments.settings.job->job) : arguments.job.value_or(Job()))
      .visit_files([&](const fs::path& path) { inputs.push_back(path); });
  if (!arguments.job && !arguments.settings.job)
    inputs.push_back(declarations_of(arguments.settings.kernel.get()).picture);
  std::vector<std::pair<const char*, fs::path>> outputs{{"--screenshot", arguments.screenshot},
                                                        {"--json", arguments.json},
                                                        {"--csv", arguments.csv},
                                                        {"--record", arguments.video},
                                                        {"--trace", arguments.trace},
                                                        {"--save-state", arguments.state_file},
                                                        {"--save-corners", arguments.corners_file},
                                                        {"--save-job", arguments.saved_job},
                                                        {"--annotate", arguments.annotated},
                                                        {"--patch", arguments.patch_file},
                                                        {"--write", arguments.fixed_file},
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
