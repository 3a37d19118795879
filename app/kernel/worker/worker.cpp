#include "base/system/interrupt.hpp"
#include "kernel/job/job_file.hpp"
#include "kernel/worker/output_check.hpp"
#include "kernel/worker/worker_link.hpp"

namespace embers {
namespace {

Message loss_reply(const Loss& loss) {
  return {{"loss", loss.failure}, {"text", loss.what()}, {"gist", loss.gist}};
}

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
}

}  // namespace

void serve_launches(std::optional<size_t> device_index) {
  const std::vector<Device> devices = list_devices();
  catch_interrupts();  // a terminal sends them here too, but they are the parent's to act on
  static Watchdog watchdog([](double limit_s) {
    tell_parent(loss_reply(timeout_loss(limit_s)));
    std::_Exit(1);
  });
  JobRunner runner(devices.at(device_index.value_or(0)), !device_index, watchdog);
  OutputCheck outputs(runner);
  try {
    serve_parent([&](const Message& request) { return answer(request, runner, outputs); });
  } catch (const cl::Error& error) {
    if (device_index || std::string_view(error.what()) != "clCreateKernel") throw;
    throw Error(
        "Oclgrind lacks a function that this kernel calls, such as an atomic of OpenCL 2.0.");
  }
}

}  // namespace embers
