// A scene that nothing in app/ knows of: particles on springs, moved by two kernels.
#pragma once

#include "demo/scenes/scene.hpp"

namespace embers::test {

// The built-in ones, then "swing".
Scenes scenes_with_swing();

}  // namespace embers::test
