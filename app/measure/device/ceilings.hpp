#pragma once

#include <cstdint>

#include "measure/device/context.hpp"
#include "measure/monitor.hpp"
#include "measure/work.hpp"

namespace embers {

// Takes well under a second on a GPU, and two buffers of 1 GiB at most, within `room_bytes`.
Ceilings measure_ceilings(const ClContext& context, Monitor& monitor,
                          uint64_t room_bytes = UINT64_MAX);

}  // namespace embers
