#include "base/system/interrupt.hpp"
#include "kernel/job/job_file.hpp"
#include "kernel/probes/probe_run.hpp"
#include "kernel/worker/output_check.hpp"
#include "kernel/worker/worker_link.hpp"

namespace embers {
namespace {

Message loss_reply(const Loss& loss) {
  return {{"loss", loss.failure}, {"text", loss.what()}, {"gist", loss.gist}};
}

// That a kernel cannot be read or probed harms nothing, so it is an answer like any other.
Message answer_from_source(const Message& request, JobRunner& runner) try {
  const auto launch = request.at("launch").get<JobLaunch>();
  if (request.at("task") == "source") return {{"result", runner.source(launch)->input()}};
  return {{"result", run_with_probes(runner, launch, request.at("request"))}};
} catch (const Loss&) {
  throw;
} catch (const InputError& error) {
  return {
      {"result", {{"obstacle", fmt::format("with its probes, {}", one_line(error.what(), 400))}}}};
} catch (const Error& error) {
  return {{"result", {{"obstacle", error.what()}}}};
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
  if (task == "probe" || task == "source") return answer_from_source(request, runner);
  if (task != "describe") return {{"result", nullptr}};
  const KernelFacts facts = runner.describe(launch);
  outputs.require_outputs(request.at("files").get<Job::List>());
  return {{"result", facts}};
} catch (const Loss& loss) {
  return loss_reply(loss);
}

}  // namespace

void serve_launches(size_t device_index) {
  const std::vector<Device> devices = list_devices();
  catch_interrupts();  // a terminal sends them here too, but they are the parent's to act on
  static Watchdog watchdog([](double limit_s) {
    tell_parent(loss_reply(timeout_loss(limit_s)));
    std::_Exit(1);
  });
  JobRunner runner(devices.at(device_index), watchdog);
  OutputCheck outputs(runner);
  serve_parent([&](const Message& request) { return answer(request, runner, outputs); });
}

}  // namespace embers
