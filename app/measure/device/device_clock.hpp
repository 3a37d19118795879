#pragma once

#include "measure/device/context.hpp"

namespace embers {

// What the device's event times must be multiplied by, or 0 if they are useless. Apple silicon
// counts ticks of 125/3 ns, and some drivers give constants. With a true clock it takes about 4 ms.
double measure_clock_scale(const ClContext& context);

}  // namespace embers
