#pragma once

#include "render/camera.hpp"
#include "render/gl_objects.hpp"
#include "render/look.hpp"

namespace embers {

// Runs the fragment shader of a scene whose kernels draw solids. They write a word for each pixel,
// UINT_MAX where there is nothing, and one more, which counts down from UINT_MAX for each particle
// out of view. The shader gets the words, the camera, palette() and the scene's own uniforms.
class SolidShader {
 public:
  SolidShader(std::string_view text, const std::string& start)
      : source(text), program_("fullscreen.vert", {}, start, text) {}

  // Sets up a pass that the caller then draws.
  void bind(const GlBuffer& words, const Camera& camera, const Look& look) const;

  // It also serves a finished picture, as both leave the top byte of an empty pixel full.
  static Coverage coverage(std::span<const uint32_t> words, uint64_t particles);

  const std::string_view source;

 private:
  GlProgram program_;
  GlTexture texture_;
};

}  // namespace embers
