// Accesses out of range, races, and barriers that not all reach, as the simulator sees them.
#pragma once

#include "kernel/counting/simulator.hpp"
#include "kernel/explain/explanation.hpp"

namespace embers {

// A few work-groups from all over a range whose last one is this.
std::vector<std::array<size_t, 3>> sample_groups(std::array<size_t, 3> last);

// If the plugin's record is of one that is not listed yet.
void add_error(const Message& record, LocalSize size, std::vector<KernelError>& errors);

// The first error in as many work-groups as `instructions` allow, the corners first. The launch
// must name its size. Throws Error if it cannot be simulated.
std::optional<KernelError> find_error(Simulator& simulator, const JobLaunch& launch, Range global,
                                      int64_t instructions, size_t most_groups);

}  // namespace embers
