#include "demo/scenes/job/job_scene.hpp"

#include "base/text.hpp"
#include "demo/scenes/declarations.hpp"
#include "demo/scenes/job/job_simulation.hpp"
#include "demo/scenes/output_stage.hpp"

namespace embers {
namespace {

Job with_options(Job job, std::string_view options) {
  job.build_options = trim(fmt::format("{} {}", job.build_options, options));
  return job;
}

std::vector<KernelInfo> drawing_kernels(bool is_picture) {
  constexpr KernelInfo::Shape unswept = KernelInfo::Shape::unswept;
  if (is_picture)
    return {{.name = "paint",
             .help = "Gives each pixel its colour.",
             .shape = unswept,
             .editable = false,
             .finishes = true}};
  std::vector<KernelInfo> kernels = with_output_stage({.kernels = {plot_kernel}}).kernels;
  kernels.push_back({.name = "sample",
                     .help = "Picks a few points to fit the camera to.",
                     .function = "take_sample"});
  for (KernelInfo& kernel : kernels) {
    kernel.editable = false;
    if (kernel.shape == KernelInfo::Shape::tunable) kernel.shape = unswept;
  }
  return kernels;
}

}  // namespace

JobScene::JobScene(JobRecipe made_by, Job given, std::optional<JobFacts> known)
    : recipe(std::move(made_by)), job(std::move(given)), facts(std::move(known)) {
  const JobFacts told = facts.value_or(JobFacts());
  const std::vector<KernelInfo> drawing = drawing_kernels(told.is_picture);
  std::set<std::string> taken;
  for (const KernelInfo& kernel : drawing) taken.emplace(kernel.name);
  for (std::string_view step : job.steps.empty() ? Job::List{job.entry} : job.steps) {
    const std::string entry(facts ? told.entries.at(names.size()) : take_word(step));
    std::string& name = names.emplace_back(entry);
    for (int twin = 2; !taken.insert(canonical_name(name)).second; ++twin)
      name = fmt::format("{}_{}", entry, twin);
    taken.insert("step");  // saved settings call the first kernel so
  }
  for (const Slider& slider : parse_sliders(job.sliders)) sliders.push_back(parameter_of(slider));
  scene = {.name = job_scene_name,
           .about = "Your own kernel, as it is",
           .noun = told.is_picture ? "pixels" : "points",
           .make = make_simulation<JobSimulation>,
           .parameters = sliders,
           .is_job = true,
           .draws_picture = told.is_picture,
           .stored_bytes = std::max<uint64_t>(told.bytes / told.count, 1),
           .gpu_particles = told.count,
           .integrated_particles = told.count,
           .cpu_particles = told.count,
           .camera = {0, 0, 10, {}},
           .style = {.palette = "embers",
                     .fades = false,
                     .light_m2 = 1,
                     .has_floor = false,
                     .is_continuous = false}};
  for (const std::string& name : names)
    scene.kernels.push_back({name, "Your own kernel, launched as your job says."});
  scene.kernels.insert(scene.kernels.end(), drawing.begin(), drawing.end());
}

Job JobScene::built_as(Build build, std::string_view options) const {
  Job built = with_options(job, options);
  built.build = build;
  return built;
}

Job JobScene::set_as(const Settings& settings) const {
  Job set = built_as(settings.build, settings.build_options);
  const std::vector<double> values = scene.parameter_values(settings);
  set.sliders.clear();
  for (const Slider& slider : parse_sliders(job.sliders))
    set.sliders.emplace_back(
        trim(fmt::format("{} {} {} {} {}", slider.name, values.at(set.sliders.size()), slider.min,
                         slider.max, slider.help)));
  return set;
}

bool JobScene::risks_sizes(const Settings& settings) const {
  size_t largest = settings.local_size.value_or(0);
  for (const auto& [kernel, size] : settings.named_local_sizes)
    largest = std::max(largest, size.value_or(0));
  return job.pads() || !job.units.empty() || largest > facts.value_or(JobFacts()).promised_size ||
         std::ranges::any_of(name_list("local", "group"), [&](std::string_view word) {
           return job.kernel->code.find(word) != std::string::npos;
         });
}

void take_job(Settings& settings, JobRecipe recipe,
              const std::shared_ptr<const KernelFile>& kernel) {
  Job job = recipe.make(kernel);
  check_job(with_options(job, settings.build_options));
  if (!job.steps.empty() && !recipe.flags.entry.empty())
    throw InputError("the steps name the kernels that run. Leave out --entry.");
  if (!job.tuned.empty())
    throw InputError(
        "the window takes one version of a kernel. Tune with 'sweep', then give the best values "
        "with -D.");
  const auto launch = [](const Job& of) {
    return std::tie(of.entry, of.global, of.local, of.steps, of.defines);
  };
  if (settings.job && launch(settings.job->job) != launch(job)) {
    settings.local_size.reset();
    settings.named_local_sizes.clear();
  }
  settings.scene = job_scene_name;
  settings.kernel = job.kernel;
  settings.job = std::make_shared<JobScene>(std::move(recipe), std::move(job));
}

}  // namespace embers
