#include "demo/run/dry_run.hpp"

#include <nlohmann/json.hpp>

#include "base/system/child_link.hpp"
#include "base/system/interrupt.hpp"
#include "base/system/system.hpp"
#include "demo/experiments/investigation.hpp"
#include "demo/frame/frame.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "demo/scenes/job/job_simulation.hpp"
#include "demo/scenes/plan.hpp"
#include "demo/settings/settings_fields.hpp"
#include "kernel/counting/prober.hpp"
#include "kernel/job/job_file.hpp"
#include "kernel/steps/step_trial.hpp"

namespace embers {
namespace {

constexpr double build_limit_s = 120;
constexpr double model_limit_s = 5;
constexpr double frame_limit_s = 30;
constexpr uint64_t model_particles = 64;

Message seek_line(Message request, size_t device_index, const std::atomic<bool>& cancelled);

// Each message of the child may give a new time limit for what comes next, and say what that is.
Message ask_dry_run(const Message& request, std::string subject, size_t device_index,
                    const std::atomic<bool>& cancelled) {
  constexpr const char* advice = "Look for a bad pointer, or an index out of bounds.";
  ChildLink child(own_executable(), {"child", "dry-run", std::to_string(device_index)});
  child.send(request);
  double limit_s = build_limit_s;
  Message latest = Message::object();
  try {
    while (const auto told =
               child.receive(limit_s, [&] { return cancelled.load() || interrupted(); })) {
      if (told->contains("passed")) return *told;
      latest = *told;
      limit_s = latest.value("limit_s", limit_s);
      subject = latest.value("subject", subject);
    }
  } catch (const ChildLost& lost) {
    if (interrupted()) throw Cancelled();
    // That may be the fault of the probes.
    if (latest.contains("probing")) {
      Message plain = request;
      plain["has_probes"] = false;
      return ask_dry_run(plain, subject, device_index, cancelled);
    }
    if (request.contains("seeks_line")) return Message::object();
    const Message seen =
        request.contains("job") ? latest : seek_line(request, device_index, cancelled);
    const std::string loop = seen.value("loop", "");
    if (lost.result.end == ChildResult::End::timed_out)
      throw InputError(
          "{} did not end in a dry run, and was stopped after {:.0f} s. {}{}", subject, limit_s,
          loop.empty() ? "Look for an endless loop."
                       : fmt::format("It was seen in the loop at {}, which may be endless.", loop),
          request.contains("job") ? " If it is only slow, raise --time-limit." : "");
    throw InputError("{} crashed in a dry run ({} {}). {}", subject,
                     lost.result.end == ChildResult::End::crashed ? "signal" : "status",
                     lost.result.code, seen.value("stray", advice));
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    throw InputError("{} failed in a dry run: {} {}", subject, error.what(), advice);
  }
  throw Cancelled();
}

// Probes would slow every reload of a scene's file, so they come only once it has failed.
Message seek_line(Message request, size_t device_index, const std::atomic<bool>& cancelled) try {
  request["seeks_line"] = true;
  return ask_dry_run(request, "", device_index, cancelled);
} catch (const InputError&) {
  return Message::object();
}

// It ends the dry run if the user's file strays in this launch, or stays in a loop.
void probe_launch(const Simulation& run, const Job& job) {
  tell_parent({{"limit_s", build_limit_s}});
  WorkerLink worker(run.context.device.index, {job});
  const Probed probed = Prober(run.context.device, worker)
                            .run({0, job.local_size().value_or(LocalSize{64})}, {.seconds = 0.5});
  const auto is_users = [](const Place& place) {
    return place.line > 0 && !place.file.starts_with("kernels/");
  };
  Message found = {{"passed", false}};
  if (!probed.strays.empty()) found["stray"] = "With probes, " + probed.strays.front().text();
  if (is_users(probed.cut_loop)) found["loop"] = probed.cut_loop.name();
  tell_parent(found.size() > 1 ? found : Message{{"limit_s", model_limit_s}});
}

std::shared_ptr<const JobScene> watch_dry_run(const Settings& settings, size_t device_index,
                                              const std::atomic<bool>& cancelled) {
  Message request = {{"settings", report_text(to_json(settings))}};
  if (settings.job) {
    request["job"] = job_text(settings.job->built_as(settings.build, settings.build_options));
  } else {
    request.update({{"path", settings.kernel->data_file(settings.kernel->name()).string()},
                    {"source", settings.kernel->source}});
  }
  const Message told = ask_dry_run(request, settings.kernel->name(), device_index, cancelled);
  if (!settings.job) return nullptr;
  return std::make_shared<JobScene>(settings.job->recipe, settings.job->job,
                                    JobFacts{told.at("entries"), told.at("count"), told.at("bytes"),
                                             told.at("is_picture"), told.at("promised_size")});
}

Message try_job(const Job& job, Settings settings, const Device& device, bool has_probes) {
  StepProgram program(ClContext(device), job);
  StepMemory memory(program.context, program);
  const Drawing drawing = drawing_of(program, memory.memory);
  JobFacts facts{{}, drawing.count, memory.memory.memory_bytes(), drawing.is_picture(), SIZE_MAX};
  for (const BuiltStep& step : program.frame_steps()) {
    facts.entries.push_back(step.name());
    facts.promised_size =
        std::min(facts.promised_size, program.context.size_limit(step.build->kernel));
  }
  const JobScene described({}, job, facts);
  described.scene.file_local_sizes(settings);
  StepTrial trial{
      {},
      {std::max(drawing.picture.width - 1.0, 0.0), std::max(drawing.picture.height - 1.0, 0.0)},
      has_probes};
  for (const BuiltStep& step : program.frame_steps()) {
    const auto asked = trial.sizes.empty()
                           ? settings.local_size
                           : settings.named_local_sizes[described.names[trial.sizes.size()]];
    trial.sizes.push_back(asked.value_or(step.usual_size));
  }
  try_steps(program, memory, trial);
  return {{"passed", true},
          {"entries", facts.entries},
          {"count", facts.count},
          {"bytes", facts.bytes},
          {"is_picture", facts.is_picture},
          {"promised_size", facts.promised_size}};
}

// A few particles through a whole life with the mouse in use, then one frame of many.
void run_dry_frames(const Scene& scene, Settings settings, const Device& device, bool seeks_line) {
  const uint64_t particles = resolve_particles(scene, settings, device.facts);
  ProgramSpec spec =
      plan_program(scene, settings, device,
                   settings.renderer == Renderer::points ? Renderer::points : Renderer::splat);
  spec.is_seen = false;
  settings.size = {64, 36};
  const std::unique_ptr<Simulation> run = assemble(ClContext(device), spec, settings);
  // A driver may compile each kernel again at its first launch.
  const double compiling_s = 4 * run->launcher->program.facts.ms / 1000;
  const Camera camera(run->home, settings.size);
  std::set<std::string_view> probed;
  if (seeks_line) {
    run->on_launch = [&](std::string_view kernel, const LaunchShape& shape,
                         std::span<const PassedArgument> arguments) {
      if (!scene.kernels[scene.kernel_index(kernel)].editable ||
          !probed.insert(shape.function).second)
        return;
      const TemporaryFolder folder;
      probe_launch(*run, job_of(*run, kernel, shape, arguments, folder.path()));
    };
  }
  const auto run_frames = [&](uint64_t count, int most_frames, double limit_s) {
    tell_parent({{"limit_s", limit_s + compiling_s}});
    run->count = std::min(count, particles);
    run->fill();
    const std::vector<cl::Buffer> outputs = run->plain_outputs();
    const Stopwatch watch;
    for (int frame = 0; frame < most_frames && (frame < 3 || watch.elapsed_ms() < 500); ++frame) {
      tell_parent({{"frame", frame}});
      run->run(input_through(camera, camera.centre(), static_cast<float>((frame + 1) % 3 - 1)),
               outputs);
      run->context.queue.finish();
    }
  };
  run_frames(model_particles, seeks_line ? 3 : 600, model_limit_s);
  if (!seeks_line) run_frames(mebi, 1, frame_limit_s);
}

}  // namespace

DryRun::DryRun(const Settings& settings, size_t device_index)
    : result_(std::async(std::launch::async, watch_dry_run, settings, device_index,
                         std::cref(cancelled_))) {}

void serve_dry_run(Scenes scenes, size_t device_index) {
  serve_parent([&](const Message& request) -> Message {
    Settings settings = parse_settings(request.value("settings", ""));
    if (request.contains("job")) {
      set_environment("POCL_WORK_GROUP_SPECIALIZATION", "0");  // as for any probes
      return try_job(parse_job(request.value("job", "")), settings, list_devices().at(device_index),
                     request.value("has_probes", true));
    }
    settings.kernel = std::make_shared<KernelFile>(
        kernel_file_of(request.value("path", ""), request.value("source", "")));
    run_dry_frames(find_scene(scenes, settings.scene), settings, list_devices().at(device_index),
                   request.contains("seeks_line"));
    return {{"passed", true}};
  });
}

}  // namespace embers
