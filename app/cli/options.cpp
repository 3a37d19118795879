#include "cli/options.hpp"

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "cli/commands.hpp"
#include "core/numbers.hpp"
#include "core/output_file.hpp"
#include "core/settings_fields.hpp"
#include "core/text.hpp"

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

KernelLaunch& launch_of(Arguments& arguments) {
  return arguments.launch ? *arguments.launch : arguments.launch.emplace();
}

uint64_t parse_amount(Text text) { return parse_count(text, 0, uint64_t{1} << 53); }

constexpr Commands any;
constexpr Commands for_demo{Action::run};
constexpr Commands for_sweep{Action::sweep};
constexpr Commands for_lab{Action::lab};
constexpr Commands for_compare{Action::compare};
constexpr Commands for_demo_or_lab{Action::run, Action::lab};
constexpr Commands for_sweep_or_lab{Action::sweep, Action::lab};

const std::vector<Option> option_table{
    {"--json", "F|-", "Write the report on exit; - is stdout", any, read_output<&Arguments::json>},
    {"--headless", "", "Draw off screen, with no display (120 frames unless told)", any,
     [](Arguments& a, Text) { a.headless = true; }},
    {"--kernel", "F.cl", "Use this file in place of the scene's kernel; each save reloads it", any,
     [](Arguments& a, Text path) {
       a.settings.kernel = std::make_shared<KernelFile>(load_kernel_file(path));
     }},
    {"--print-kernel", "", "Print the scene's kernel, as a start for --kernel", for_demo,
     [](Arguments& a, Text) { a.command = print_kernel; }},
    {"--frames", "N", "Run N frames with no fps limit, then exit", for_demo,
     [](Arguments& a, Text text) { a.frames = parse_count(text, 0, gibi); }},
    {"--diagnose", "on|off", "Run the experiments behind the verdict (on)", for_demo,
     [](Arguments& a, Text text) { a.diagnoses = parse_switch(text); }},
    {"--screenshot", "F.png", "Save the last frame, or the corners found, with the report inside",
     for_demo_or_lab, read_output<&Arguments::screenshot>},
    {"--csv", "F", "Write the timings, a row for each frame", for_demo,
     read_output<&Arguments::csv>},
    {"--trace", "F", "Write a Chrome trace, which Perfetto opens", for_demo,
     read_output<&Arguments::trace>},
    {"--save-state", "F.csv", "Write the particles on exit, 16Mi at most", for_demo,
     read_output<&Arguments::state_file>},

    {"--seconds", "S", "Longest time to sample each kernel, or in 'lab' each group of variants",
     for_sweep_or_lab,
     [](Arguments& a, Text text) { a.effort.seconds = parse_real(text, 0, 3600); }},
    {"--exhaustive", "", "Try many more sizes, and never stop early", for_sweep,
     [](Arguments& a, Text) { a.effort.exhaustive = true; }},
    {"--entry", "NAME", "Sweep this __kernel of the --kernel file, not a scene", for_sweep,
     [](Arguments& a, Text name) { launch_of(a).entry = trim(name); }},
    {"--global", "W[xH]", "Its global size", for_sweep,
     [](Arguments& a, Text text) { launch_of(a).global = parse_range(text); }},
    {"--arg", "SPEC",
     "Each argument: int:5, buffer:float:1Mi:random, local:float:1/item, "
     "image:float4:WxH:@FILE",
     for_sweep,
     [](Arguments& a, Text text) { launch_of(a).arguments.push_back(parse_argument(text)); }},
    {"--bytes", "N", "Bytes that one launch reads and writes, for the roofline", for_sweep,
     [](Arguments& a, Text text) { launch_of(a).work.bytes = parse_amount(text); }},
    {"--flops", "N", "Its floating-point operations", for_sweep,
     [](Arguments& a, Text text) { launch_of(a).work.flops = parse_amount(text); }},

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
  if (const auto& kernel = arguments.settings.kernel)
    inputs.insert(inputs.end(), kernel->files.begin(), kernel->files.end());
  if (arguments.launch) {
    for (const ArgumentSpec& argument : arguments.launch->arguments)
      inputs.push_back(argument.file);
  }
  const std::initializer_list<std::pair<const char*, fs::path>> outputs{
      {"--screenshot", arguments.screenshot},
      {"--json", arguments.json},
      {"--csv", arguments.csv},
      {"--trace", arguments.trace},
      {"--save-state", arguments.state_file},
      {"--save-corners", arguments.corners_file}};
  std::map<fs::path, const char*> writers;
  for (const auto& [flag, path] : outputs) {
    if (path.empty() || path == "-" || fs::is_other(path)) continue;
    const auto [entry, fresh] = writers.emplace(fs::weakly_canonical(fs::absolute(path)), flag);
    if (!fresh)
      throw InputError("{}: {} writes {} too. Give each its own file.", flag, entry->second,
                       path.string());
    for (const fs::path& input : inputs) {
      if (std::error_code missing; fs::equivalent(input, path, missing)) {
        throw InputError("{}: {} is an input of this command. Choose another name.", flag,
                         path.string());
      }
    }
  }
}

}  // namespace embers
