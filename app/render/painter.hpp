#pragma once

#include <optional>
#include <span>
#include <vector>

#include "measure/status.hpp"
#include "render/camera.hpp"
#include "render/finished_picture.hpp"
#include "render/gl_objects.hpp"
#include "render/solid_shader.hpp"
#include "render/spark_shader.hpp"
#include "render/surface.hpp"

namespace embers {

// Turns the kernels' output into the picture. Both renderers give the same thing, a count and a
// sum of heat for each pixel, and share all that follows: colour, glow, floor and tone mapping.
class Painter {
 public:
  // `buffers` hold vertices for points, or the one buffer of pixels for splat, and then any sparks.
  void draw(Renderer renderer, std::span<const GlBuffer> buffers, const Camera& camera,
            const Look& look, GLuint framebuffer);

  // Of the last draw. It reads every pixel back, so it is not for each frame.
  Coverage coverage(Renderer renderer, std::span<const GlBuffer> buffers) const;

  // Times a trial draw of scattered points.
  double ms_per_point();

  static bool can_splat(Size size);
  static void lay_plate(const Look& look, Size size);

 private:
  struct Target {
    Target(Size extent, GLenum format);
    void bind() const;
    Size size;
    GlTexture texture;
    GlFramebuffer framebuffer;
  };

  // The passes that read the per-pixel sums, built for one renderer's way of holding them.
  struct Resolve {
    Resolve(Renderer reads, const std::string& start);
    Renderer renderer;
    GlProgram reduce;
    GlProgram compose;
  };

  void draw_points(std::span<const GlBuffer> buffers, const Camera& camera);
  void bind_light(Renderer renderer, std::span<const GlBuffer> buffers, const Camera& camera,
                  const Look& look);
  void blur_glow(const Camera& camera, const Look& look);

  // Software GL gets a coarser glow: there, each pass costs as much as the kernels do.
  int glow_shrink() const { return software_ ? 8 : 4; }
  std::string shader_start() const;

  bool software_ = current_gl_facts().software;
  Size size_;
  GlVertexArray no_vertices_;

  GlTexture splat_sums_;
  std::optional<Target> point_sums_;
  std::vector<Target> glow_;  // the picture's size over glow_shrink(), then halves
  std::optional<Target> backdrop_;
  GlProgram points_{"points.vert", {"points.frag"}};
  GlProgram blur_{"fullscreen.vert", {"blur.frag"}};
  GlProgram floor_{"fullscreen.vert", {"backdrop.frag"}};
  std::optional<Resolve> resolve_;
  std::optional<SolidShader> solids_;
  FinishedPicture finished_;
  std::optional<SparkShader> sparks_;
  Look last_look_;
};

}  // namespace embers
