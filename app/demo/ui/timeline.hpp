#pragma once

#include "demo/ui/view.hpp"

namespace embers {

// One frame from acquire to the end of its drawing, on the host, in OpenCL and in OpenGL.
void draw_timeline(const View& view, const RecentFrame& frame);

}  // namespace embers
