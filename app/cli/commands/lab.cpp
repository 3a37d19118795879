#include <fmt/format.h>

#include <filesystem>

#include "base/files/output_file.hpp"
#include "base/system/interrupt.hpp"
#include "cli/commands.hpp"
#include "demo/sharing/device_choice.hpp"
#include "labs/labs.hpp"
#include "measure/verdict/warnings.hpp"
#include "report/command_reports.hpp"
#include "report/report.hpp"

namespace embers {
namespace {

void list_labs(const Arguments& arguments) {
  const std::vector<DeviceFacts> devices = facts_of(list_devices());
  Json report = report_header(devices.empty()
                                  ? DeviceFacts{}
                                  : devices[choose_device(devices, arguments.settings.device, {})]);
  std::string text;
  for (const Lab* lab : all_labs()) {
    text += fmt::format("{:<12}{}\n{:<12}--size is {}\n", lab->info.name, lab->info.question, "",
                        lab->info.size_help);
    report["labs"].push_back({{"name", lab->info.name}, {"question", lab->info.question}});
  }
  publish(arguments, report, text + "\nRun one with 'embers lab NAME'.\n");
}

void save_corners(const std::filesystem::path& path, std::span<const Corner> corners) {
  OutputFile file(path);
  file.write("x,y\n");
  for (const Corner& corner : corners) file.write(fmt::format("{},{}\n", corner.x, corner.y));
  file.commit();
}

void require_no_failure(const LabOutcome& outcome) {
  for (const LabGroup& group : outcome.groups) {
    for (const LabVariant& variant : group.variants) {
      if (variant.result.status == CaseStatus::failed)
        throw Error("{} failed on this device: {}", variant.result.name, variant.result.reason);
    }
  }
}

void read_lab(Arguments& arguments, Words names) {
  if (names.size() > 1)
    throw InputError("lab takes one name, and '{}' is a second.", one_line(names[1]));
  const Lab* lab = names.empty() ? nullptr : &find_lab(names[0]);
  LabOptions& options = arguments.lab_options;
  if (lab != nullptr) arguments.lab = lab->info.name;
  if (!options.picture.empty() && options.size)
    throw InputError("--size is for the generated picture. With --image, leave it out.");
  if (lab == &launch_lab && arguments.settings.particles && !options.size)
    options.size = {*arguments.settings.particles};
  for (const auto& [flag, is_given] : {std::pair("--image", !options.picture.empty()),
                                       {"--threshold", arguments.has_threshold},
                                       {"--save-corners", !arguments.corners_file.empty()},
                                       {"--screenshot", !arguments.screenshot.empty()}}) {
    if (is_given && (lab == nullptr || !lab->info.takes_picture))
      throw InputError("{} is for 'embers lab corners'.", flag);
  }
}

void run_lab_command(const Arguments& arguments) {
  if (arguments.lab.empty()) return list_labs(arguments);
  catch_interrupts();
  const std::vector<Device> devices = list_devices();
  Settings settings = arguments.settings;
  const auto forgiven = arguments.device_is_saved
                            ? forgive_device(settings.device, facts_of(devices), {})
                            : std::vector<Warning>();
  const ClContext context(devices[choose_device(facts_of(devices), settings.device, {})]);
  LabOptions options = arguments.lab_options;
  options.seconds = arguments.effort.seconds;
  LabOutcome outcome;
  const bool finished = measure_until_interrupted(outcome.warnings, [&](Monitor& monitor) {
    run_lab(find_lab(arguments.lab), context, options, monitor, outcome);
  });
  append(outcome.warnings, forgiven);

  const Json report = lab_report(context.device.facts, outcome);
  publish(arguments, report, lab_markdown(context.device.facts, outcome, arguments.shows_source));
  if (!finished) throw Cancelled();
  require_no_failure(outcome);
  if (!arguments.corners_file.empty()) save_corners(arguments.corners_file, outcome.corners);
  if (!arguments.screenshot.empty())
    write_file(arguments.screenshot, encode_png(*outcome.picture, report_text(report)));
}

}  // namespace

const Subcommand lab_command{
    .name = "lab",
    .operands = "[NAME]",
    .help = "List the labs, or run one: each tests a piece of OpenCL folklore",
    .run = run_lab_command,
    .examples = {{{"List the labs", "lab"},
                  {"Find the corners in a picture of your own", "lab corners --image photo.jpg"}}},
    .options =
        {
            json_option,
            {"--headless", "", "Changes nothing: a lab needs no display"},
            config_option,
            {"--seconds", "S", "Longest time to sample each group of variants",
             [](Arguments& a, Text text) { a.effort.seconds = parse_real(text, 0, 3600); }},
            {"--size", "N|WxH", "The size of the lab's work",
             [](Arguments& a, Text text) { a.lab_options.size = parse_range(text); }},
            {"--source", "", "Show each variant's source too",
             [](Arguments& a, Text) { a.shows_source = true; }},
            {"--image", "F", "For corners: a PNG, JPEG or PGM",
             [](Arguments& a, Text path) {
               if (path.empty()) throw InputError("it needs a file's name.");
               a.lab_options.picture = path;
             }},
            {"--threshold", "T", "For corners: 0 to 255 (20)",
             [](Arguments& a, Text text) {
               a.has_threshold = true;
               a.lab_options.threshold = static_cast<int>(parse_count(text, 0, 255));
             }},
            {"--save-corners", "F.csv", "For corners: write x,y of each",
             read_output<&Arguments::corners_file>},
            {"--screenshot", "F.png", "For corners: the picture, with them marked",
             read_output<&Arguments::screenshot>},
        },
    .takes =
        [](const Field& field) {
          return std::ranges::count(name_list("device", "particles"), field.key) > 0;
        },
    .read_operands = read_lab};

}  // namespace embers
