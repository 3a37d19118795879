#include "kernel/worker/worker.hpp"

#include <iostream>

#include "base/system/child_process.hpp"
#include "base/system/interrupt.hpp"
#include "base/system/standard_output.hpp"
#include "kernel/job/job_file.hpp"
#include "kernel/worker/output_check.hpp"

namespace embers {
namespace {

void send_reply(const Message& reply) {
  fmt::print(results_stream(), "\n{}{}", message_mark, line_of(reply));
  std::fflush(results_stream());
}

Message loss_reply(const Loss& loss) { return {{"loss", loss.cause}, {"text", loss.what()}}; }

Message answer(const Message& request, JobRunner& runner, OutputCheck& outputs) try {
  for (const Message& job : request.at("versions")) runner.add_version(parse_job(line_of(job)));
  const auto launch = request.at("launch").get<JobLaunch>();
  const auto task = request.at("task").get<std::string>();
  if (task == "run") return {{"result", runner.run(launch)}};
  if (task == "resources") return {{"result", runner.resources(launch)}};
  if (task == "entry") return {{"result", runner.own_entry(launch.defines)}};
  if (task == "compare")
    return {{"result", outputs.compare(request.at("reference"), launch, request.at("is_brief"))}};
  if (task == "try") outputs.try_reference(launch);
  if (task == "reference") return {{"result", outputs.take_reference(launch)}};
  if (task == "save") outputs.save(launch, request.at("files").get<Job::List>());
  if (task == "group") runner.run_group(launch, request.at("plan"));
  if (task != "describe") return {{"result", nullptr}};
  const KernelFacts facts = runner.describe(launch);
  outputs.require_outputs(request.at("files").get<Job::List>());
  return {{"result", facts}};
} catch (const Loss& loss) {
  return loss_reply(loss);
} catch (const InputError& error) {
  return {{"bad_input", error.what()}};
}

}  // namespace

void serve_requests(std::optional<size_t> device_index) {
  divert_stdout();
  end_with_parent();
  try {
    const std::vector<Device> devices = list_devices();
    catch_interrupts();  // a terminal sends them here too, but they are the parent's to act on
    static Watchdog watchdog([](double limit_s) {
      send_reply(loss_reply(timeout_loss(limit_s)));
      std::_Exit(1);
    });
    JobRunner runner(devices.at(device_index.value_or(0)), !device_index, watchdog);
    OutputCheck outputs(runner);
    for (std::string line; std::getline(std::cin, line);)
      send_reply(answer(Message::parse(line), runner, outputs));
  } catch (const std::exception& error) {
    send_reply({{"error", describe(error)}});
  }
  std::_Exit(0);
}

}  // namespace embers
