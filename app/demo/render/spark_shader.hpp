#pragma once

#include <string>

#include "demo/settings/settings.hpp"
#include "interop/gl/gl_objects.hpp"

namespace embers {

// Draws the streaks of kernels/output/sparks.cl over the bound picture.
class SparkShader {
 public:
  explicit SparkShader(const std::string& start)
      : program_("sparks.vert", {"sparks.frag"}, start) {}

  void draw(const GlBuffer& streaks, uint32_t count, Size size) const;

 private:
  GlProgram program_;
  GlTexture texture_;
};

}  // namespace embers
