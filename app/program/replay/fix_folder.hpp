// The folder that `profile --fix` writes and `profile --with` reads.
#pragma once

#include "program/layer/swap.hpp"
#include "program/records/profile.hpp"

namespace embers {

// The job, with its source from the user's own file if one in or below `folder` has it.
Job with_users_file(Job job, const std::filesystem::path& folder);

// Writes the kernel's patch, job and swap, and replaces no file. Returns the patch's path.
std::filesystem::path keep_fix(const ProfiledKernel& kernel, const Job& original,
                               const std::string& device, const std::filesystem::path& folder);

// One patch with all the kernels' fixes, as two for one file may not apply after each other. Empty
// unless it is needed.
std::filesystem::path keep_joint_patch(const Profile& profile, const std::filesystem::path& folder);

// The newest first. Throws InputError if the folder has none, or one cannot be read.
std::vector<layer::Swap> load_swaps(const std::filesystem::path& folder,
                                    std::vector<Warning>& warnings);
std::string swaps_text(std::vector<layer::Swap> swaps);

// Gives each kernel its time in the run that made its fix, and warns of fixes that were not used.
void tell_of_swaps(std::span<const layer::Swap> swaps, Profile& profile);

}  // namespace embers
