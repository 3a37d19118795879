#pragma once

#include <optional>

#include "demo/ui/view.hpp"

namespace embers {

// A slider over powers of two.
// Returns the size under the pointer while it is held.
std::optional<size_t> local_size_slider(const View& view, size_t now);

}  // namespace embers
