#include <fmt/format.h>

#include <filesystem>

#include "base/files/output_file.hpp"
#include "base/system/interrupt.hpp"
#include "cli/commands.hpp"
#include "interop/device_choice.hpp"
#include "labs/labs.hpp"
#include "measure/verdict/warnings.hpp"
#include "report/lab_report.hpp"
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

}  // namespace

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

}  // namespace embers
