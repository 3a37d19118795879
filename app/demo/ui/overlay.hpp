// The figures without the controls, for a screenshot or to leave on.
#pragma once

#include "demo/ui/view.hpp"

namespace embers {

void draw_overlay(const View& view);
void draw_compact_overlay(const View& view);

}  // namespace embers
