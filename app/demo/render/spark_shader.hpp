#pragma once

#include <string>

#include "demo/gl/gl_objects.hpp"
#include "demo/settings/settings.hpp"

namespace embers {

// Draws the streaks of kernels/output/sparks.cl over the bound picture.
class SparkShader {
 public:
  explicit SparkShader(const std::string& start)
      : program_("sparks.vert", {"sparks.frag"}, start) {}

  void draw(GLuint streaks, uint32_t count, Size size) const;

 private:
  GlProgram program_;
  GlTexture texture_;
};

}  // namespace embers
