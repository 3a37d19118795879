#pragma once

#include <string>

#include "render/camera.hpp"
#include "render/gl_objects.hpp"
#include "render/look.hpp"

namespace embers {

// Draws the few particles of kernels/output/sparks.cl as streaks, over the bound picture.
class SparkShader {
 public:
  explicit SparkShader(const std::string& start)
      : program_("sparks.vert", {"sparks.frag"}, start) {}

  void draw(const GlBuffer& sparks, const Camera& camera, const Look& look) const;

 private:
  GlProgram program_;
  GlTexture texture_;
};

}  // namespace embers
