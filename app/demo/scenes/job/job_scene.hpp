// A job, described as a scene.
#pragma once

#include "demo/scenes/scene.hpp"
#include "kernel/job/declared.hpp"

namespace embers {

// What is known only once it is built. The dry run tells it.
struct JobFacts {
  std::vector<std::string> entries;  // of the steps of a frame
  uint64_t count = 1;                // of the points or pixels that are drawn
  uint64_t bytes = 0;
  bool is_picture = false;
  size_t promised_size = 0;  // the work-items in a group that the driver takes for every step
};

// The scene's text points into the rest, so it is never copied.
struct JobScene {
  JobScene(JobRecipe made_by, Job given, std::optional<JobFacts> known = {});
  JobScene(const JobScene&) = delete;
  JobScene& operator=(const JobScene&) = delete;

  // With the build and the further options that the user has chosen.
  Job built_as(Build build, std::string_view options) const;
  // Also with its sliders where they have been set.
  Job set_as(const Settings& settings) const;

  // Whether these local sizes might lead a kernel out of its memory, or be refused.
  bool risks_sizes(const Settings& settings) const;

  const JobRecipe recipe;
  const Job job;
  const std::optional<JobFacts> facts;
  std::vector<std::string> names;  // of its steps, in the table of kernels
  std::vector<Parameter> sliders;
  Scene scene;
};

// Makes that job the scene of `settings`, and drops what no longer suits it. Throws InputError.
void take_job(Settings& settings, JobRecipe recipe,
              const std::shared_ptr<const KernelFile>& kernel);

}  // namespace embers
