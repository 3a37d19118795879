#include "cli/commands.hpp"
#include "demo/frame/renderer_choice.hpp"
#include "demo/gl/surface.hpp"
#include "demo/run/dry_run.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "demo/scenes/plan.hpp"
#include "demo/sharing/device_choice.hpp"
#include "kernel/steps/step_capture.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

std::unique_ptr<TemporaryFolder> isolate_step(Arguments& arguments) {
  if (!arguments.job || !arguments.job->has_steps()) return nullptr;
  if (!arguments.saved_job.empty())
    throw InputError(
        "--save-job: one step of several has data that no file holds. The window can save the "
        "whole job.");
  Settings settings = arguments.settings;
  std::vector<Warning> unused;
  const Device device = choose_target(arguments, settings, unused).device;
  const Job given = *arguments.job;
  Job whole = given;
  whole.tuned = whole.restrictions = whole.expected = {};
  if (!arguments.job_local_size.empty()) whole.local.clear();
  StepProgram program(ClContext(device), whole);
  std::vector<std::string_view> names;
  std::vector<size_t> sizes;
  for (const BuiltStep& step : program.frame_steps()) {
    names.emplace_back(step.name());
    sizes.push_back(step.usual_size);
  }
  const size_t row = given.entry.empty() && names.size() == 1
                         ? 0
                         : std::ranges::find(names, given.entry) - names.begin();
  if (row == names.size())
    throw InputError("--entry must name one of the job's steps. {}", suggest(given.entry, names));
  DryRun({.build = whole.build,
          .kernel = whole.kernel,
          .job = std::make_shared<JobScene>(JobRecipe(), whole)},
         device.index)
      .require_passed();

  StepMemory memory(program.context, program);
  Feeds feeds;
  const auto launch = [&](size_t index, std::span<const ArgumentSpec> bound) {
    cl::Kernel kernel = program.steps[index].build->kernel;
    memory
        .enqueue(program.context, program.steps[index], kernel, bound,
                 program.steps[index].usual_size)
        .event.wait();
  };
  memory.walk(program, true, feeds, launch);
  for (const Stopwatch watch; feeds.frame < 60 && watch.elapsed_ms() < 5000; ++feeds.frame)
    memory.walk(program, false, feeds, launch);
  auto folder = std::make_unique<TemporaryFolder>();
  Job& job = arguments.job.emplace(
      capture_steps(program.context, program, memory, feeds, sizes, {row}, folder->path()).at(row));
  job.local = arguments.job_local_size.empty() ? program.builds.versions[row].local
                                               : arguments.job_local_size;
  std::tie(job.tuned, job.restrictions, job.expected, job.bytes, job.flops) =
      std::tie(given.tuned, given.restrictions, given.expected, given.bytes, given.flops);
  return folder;
}

Target choose_target(const Arguments& arguments, Settings& settings,
                     std::vector<Warning>& warnings) {
  const auto surface = arguments.job ? nullptr : any_surface(arguments.headless);
  const GlFacts gl = surface ? current_gl_facts() : GlFacts{};
  const std::vector<Device> devices = list_devices();
  if (arguments.device_is_saved)
    append(warnings, forgive_device(settings.device, facts_of(devices), gl));
  const Device& device = devices[choose_device(facts_of(devices), settings.device, gl)];
  if (!surface || settings.renderer != Renderer::automatic)
    return {device, settings.renderer == Renderer::points ? Renderer::points : Renderer::splat};
  Painter painter;
  return {device, RendererChoice(painter).choose(
                      arguments.scene(), settings,
                      resolve_particles(arguments.scene(), settings, device.facts))};
}

}  // namespace embers
