#pragma once

#include "demo/ui/view.hpp"

namespace embers {

// The findings on the scene's slowest kernels, over their source with its costly lines marked.
void draw_source_sheet(View& view);

}  // namespace embers
