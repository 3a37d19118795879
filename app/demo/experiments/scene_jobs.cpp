// A scene's launches, captured as jobs with their real arguments.
#include "base/error.hpp"
#include "base/files/output_file.hpp"
#include "base/system/temporary_folder.hpp"
#include "base/text.hpp"
#include "demo/experiments/investigation.hpp"
#include "demo/experiments/scene_probe.hpp"

namespace embers {
namespace {

constexpr uint64_t model_bytes = 192 * mebi;  // past any cache, and quick to copy
std::vector<std::string_view> named_kernel(const SceneProbe& probe, std::string_view wanted) {
  std::vector<std::string_view> names;
  for (const KernelWork& kernel : probe.kernels()) {
    if (kernel.name == canonical_name(wanted)) return {kernel.name};
    names.push_back(kernel.name);
  }
  throw InputError("--entry: no kernel '{}' runs with these settings. {}", one_line(wanted),
                   suggest(wanted, names));
}

// A kernel has one verdict, from the scene's own experiments. The counts and the best size of its
// explanation join that evidence, so that asking either way gives the same words.
void share_verdict(const Inquiry& inquiry, Measurements& measured, Explanation& explanation,
                   Monitor& monitor) {
  if (!explanation.evidence || !measured.ceilings) return;
  const Evidence& alone = *explanation.evidence;
  const auto known = std::ranges::find(measured.evidence, explanation.kernel, &Evidence::kernel);
  Evidence evidence = known != measured.evidence.end()
                          ? *known
                          : examine_kernel(inquiry, explanation.kernel, measured, monitor);

  // The frame may have several such launches, and more particles.
  const double pace = alone.whole.median > 0 ? evidence.whole.median / alone.whole.median : 1;
  if (evidence.without_memory.count == 0 &&
      judge_kernel(evidence, *measured.ceilings).bound == Bound::unclear) {
    evidence.work = alone.work;
    for (auto* count : {&evidence.work.bytes, &evidence.work.flops, &evidence.work.issued_flops}) {
      if (*count) *count = static_cast<uint64_t>(static_cast<double>(**count) * pace);
    }
  }
  if (alone.rival.count > 0) {
    evidence.rival = scaled(evidence.whole, alone.rival.median / alone.whole.median);
    std::tie(evidence.rival_size, evidence.slowed_by) = std::tie(alone.rival_size, alone.slowed_by);
  }
  if (known != measured.evidence.end()) *known = evidence;
  explanation.verdict = judge_kernels({.ceilings = measured.ceilings, .evidence = {evidence}});
}

struct SceneJobs {
  std::vector<std::string_view> names;          // the slowest first
  std::map<std::string_view, Job> jobs;         // of its first launch
  std::map<std::string_view, size_t> launches;  // in a frame
  uint64_t model_particles = 0;
};

SceneJobs capture_scene(const Inquiry& inquiry, std::string_view only,
                        const std::filesystem::path& folder, Monitor& monitor) {
  monitor.begin_stage("Capturing the scene's kernels");
  SceneProbe probe(inquiry.simulation(), inquiry.input, model_bytes, monitor);
  SceneJobs found{.model_particles = probe.model_particles()};
  if (!only.empty()) found.names = named_kernel(probe, only);
  for (const KernelWork& kernel :
       only.empty() ? probe.slow_kernels(monitor) : std::vector<KernelWork>())
    found.names.push_back(kernel.name);
  Simulation& run = probe.simulation();
  run.on_launch = [&](std::string_view kernel, const LaunchShape& shape,
                      std::span<const PassedArgument> arguments) {
    if (std::ranges::count(found.names, kernel) > 0 && found.launches[kernel]++ == 0)
      found.jobs[kernel] = job_of(run, kernel, shape, arguments, folder);
  };
  monitor.aside([&] { probe.run_frame().back().event.wait(); });
  return found;
}

}  // namespace

Job job_of(const Simulation& run, std::string_view kernel, const LaunchShape& shape,
           std::span<const PassedArgument> arguments, const std::filesystem::path& folder) {
  const ProgramSpec& spec = run.spec;
  Job job{
      .kernel = std::make_shared<KernelFile>(kernel_file_of(
          spec.users_file ? spec.users_file->path : std::filesystem::path(spec.scene->code.file),
          run.launcher_of(run.scene().kernels[run.scene().kernel_index(kernel)])
              .program.handle.getInfo<CL_PROGRAM_SOURCE>())),
      .build = spec.build,
      .build_options = fmt::format("{} {}", spec.scene->code.options, spec.options),
      .entry = std::string(shape.function),
      .global = std::to_string(round_up(std::max<size_t>(shape.work_items, 1),
                                        ClContext::launch_multiple(shape.local_size))),
      .local = local_size_name(shape.local_size)};
  for (const PassedArgument& argument : arguments) {
    if (!argument.bytes.empty()) {
      job.arguments.push_back(bytes_spec(
          {reinterpret_cast<const char*>(argument.bytes.data()), argument.bytes.size()}));
    } else if (argument.local_bytes > 0) {
      job.arguments.push_back(fmt::format("local:bytes:{}", argument.local_bytes));
    } else if (argument.buffer() == nullptr) {
      job.arguments.emplace_back("null");
    } else {
      const std::filesystem::path file =
          folder / fmt::format("{}-{}.bin", shape.function, job.arguments.size());
      const std::vector<char> content =
          run.context.read<char>(argument.buffer, argument.buffer.getInfo<CL_MEM_SIZE>());
      write_file(file, {content.data(), content.size()});
      job.arguments.push_back("buffer:auto:@" + file.string());
    }
  }
  return job;
}

FixOutcome fix_scene(const Inquiry& inquiry, const std::string& kernel, Monitor& monitor) {
  const Device device = inquiry.simulation().context.device;
  FixRequest request{.keeps_launch = true};
  for (const std::filesystem::path& file : inquiry.settings.kernel->files)
    request.files.insert(file.filename().string());
  const TemporaryFolder folder;
  const SceneJobs captured = capture_scene(inquiry, kernel, folder.path(), monitor);
  FixOutcome outcome{.kernel = kernel, .obstacle = "it was not launched"};
  if (!captured.jobs.empty())
    fix_job(device, captured.jobs.begin()->second, request, monitor, outcome);
  return outcome;
}

void explain_scene(const Inquiry& inquiry, Measurements& measured, Monitor& monitor,
                   std::vector<Explanation>& explanations, std::string_view only) {
  const Device device = inquiry.simulation().context.device;
  const bool is_built_in = !inquiry.simulation().spec.users_file;
  const TemporaryFolder folder;
  auto [names, jobs, launches, model_particles] =
      capture_scene(inquiry, only, folder.path(), monitor);
  for (const std::string_view name : names) {
    if (!jobs.contains(name)) continue;
    Explanation explanation{std::string(name)};
    bool was_cancelled = false;
    try {
      explain_job(device, jobs[name], measured.ceilings, monitor, explanation);
      share_verdict(inquiry, measured, explanation, monitor);
    } catch (const Cancelled&) {
      if (!explanation.evidence) throw;
      explanation.verdict = {};
      was_cancelled = true;
    }

    // The scenes' own kernels hand out places by atomics, in whatever order they come.
    if (is_built_in)
      std::erase_if(explanation.warnings, [](const Warning& warning) {
        return warning.id == "output-varies" || warning.id == "not-compared";
      });
    if (launches[name] > 1)
      explanation.launch += fmt::format(", the first of a frame's {} launches", launches[name]);
    if (model_particles > 0)
      explanation.launch += ", in a model of " + format_count(model_particles);
    explanations.push_back(std::move(explanation));
    if (was_cancelled) throw Cancelled();
  }
}

}  // namespace embers
