#pragma once

#include <glm/vec4.hpp>

#include "measure/status.hpp"
#include "render/camera.hpp"
#include "render/gl_objects.hpp"

namespace embers {

// Shades the buffer that kernels/output_spheres.cl fills.
class SphereShader {
 public:
  explicit SphereShader(std::string_view defines)
      : program_("fullscreen.vert", {"spheres.frag"}, defines) {}

  // Sets up a pass that the caller then draws. `ball` is a centre and a radius.
  void bind(const GlBuffer& words, const Camera& camera, glm::vec4 ball, float gain) const;

  static Coverage coverage(const GlBuffer& words, Size size, uint64_t spheres);

 private:
  GlProgram program_;
  GlTexture texture_;
};

}  // namespace embers
