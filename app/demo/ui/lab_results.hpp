#pragma once

#include "demo/ui/view.hpp"

namespace embers {

// The last lab's figures as they come in, its finding, and the source of the variant clicked.
void draw_lab_results(View& view);

}  // namespace embers
