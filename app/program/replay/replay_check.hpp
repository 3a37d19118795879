#pragma once

#include "measure/verdict/equality.hpp"
#include "program/replay/captured_job.hpp"

namespace embers {

// Whether the job writes what its launch wrote in the program.
Equality check_replay(const Device& device, const Replay& replay);

}  // namespace embers
