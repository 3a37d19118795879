#pragma once

#include <span>

#include "measure/status.hpp"
#include "render/camera.hpp"
#include "render/gl_objects.hpp"

namespace embers {

// Runs the fragment shader of a scene whose kernels draw solids. They write a word for each pixel,
// UINT_MAX where there is nothing, and one more, which counts down from UINT_MAX for each particle
// out of view. The shader gets the words, the camera and the scene's own uniforms.
class SolidShader {
 public:
  SolidShader(std::string_view text, const std::string& defines)
      : source(text), program_("fullscreen.vert", {}, defines + std::string(text)) {}

  // Sets up a pass that the caller then draws.
  void bind(const GlBuffer& words, const Camera& camera, std::span<const Uniform> own,
            float gain) const;

  static Coverage coverage(const GlBuffer& words, Size size, uint64_t particles);

  const std::string_view source;

 private:
  GlProgram program_;
  GlTexture texture_;
};

}  // namespace embers
