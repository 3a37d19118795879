#pragma once

#include <string>
#include <string_view>

#include "measure/device/device.hpp"

namespace embers {

// A line on each optional feature that a failed build's log complains of, and that the device lacks
// or the options leave off. Empty if there is none.
std::string missing_features(const Device& device, std::string_view source,
                             std::string_view options, std::string_view log);

}  // namespace embers
