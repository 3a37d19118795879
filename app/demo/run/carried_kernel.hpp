// The user's kernel inside a screenshot, with its launch and its data files.
#pragma once

#include "demo/settings/settings.hpp"
#include "kernel/job/job.hpp"

namespace embers {

constexpr int carried_format = 1;
constexpr size_t max_carried_data_bytes = 8 * mebi;

struct CarriedKernel {
  std::shared_ptr<const KernelFile> kernel;
  std::optional<Job> job;

  // All that would be compiled, after a comment with its launch.
  std::string text(std::string_view build_options) const;
};

// For `encode_png`. There are none without a kernel. Data files past the limit are left out.
std::vector<std::string> parcels_of(const Settings& settings);

// Empty if the file is no PNG, or has none. Throws InputError.
std::optional<CarriedKernel> load_carried_kernel(const std::filesystem::path& path);

}  // namespace embers
