#pragma once

#include "demo/ui/view.hpp"

namespace embers {

// At a scale of 1. It is fixed, so that no control moves with the words.
constexpr float unit_picture_height = 136;

// The main kernel's work-groups of `size` on one compute unit, or where the driver does not tell
// that, one of them. Under it is what a sweep has measured of that size.
void draw_unit_picture(const View& view, size_t size);

}  // namespace embers
