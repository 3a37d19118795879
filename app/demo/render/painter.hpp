#pragma once

#include <optional>
#include <span>
#include <vector>

#include "demo/gl/gl_objects.hpp"
#include "demo/gl/surface.hpp"
#include "demo/render/camera.hpp"
#include "demo/render/finished_picture.hpp"
#include "demo/render/spark_shader.hpp"
#include "demo/status/status.hpp"

namespace embers {

// Draws the kernels' output. For splat that is a finished picture. For points it makes the same one
// here: a count and a sum of heat for each pixel, and then colour, glow, floor and tone mapping.
class Painter {
 public:
  Painter();

  // `buffers` hold vertices for points, or the picture for splat, and then any streaks.
  void draw(Renderer renderer, std::span<const GLuint> buffers, const Camera& camera,
            const Look& look, GLuint framebuffer);

  // Of the last draw of points. It reads every pixel back, so it is not for each frame.
  Coverage points_coverage() const;

  // Times a trial draw of scattered points.
  double ms_per_point();

  static void lay_plate(const Look& look, Size size);

 private:
  struct Target {
    Target(Size extent, GLenum format);
    void bind() const;
    Size size;
    GlTexture texture;
    GlFramebuffer framebuffer;
  };

  // The passes that read the per-pixel sums.
  struct Resolve {
    explicit Resolve(const std::string& start);
    GlProgram reduce;
    GlProgram compose;
    GlProgram blur{"fullscreen.vert", {"blur.frag"}};
    GlProgram floor{"fullscreen.vert", {"backdrop.frag"}};
  };

  void show_finished(GLuint pixels, const Look& look, GLuint framebuffer);
  void draw_points(std::span<const GLuint> buffers, const Camera& camera, const Look& look);
  void bind_light(std::span<const GLuint> buffers, const Camera& camera, const Look& look);
  void blur_glow(const Camera& camera, const Look& look);

  // Software GL gets a coarser glow: there, each pass costs as much as the kernels do.
  int glow_shrink() const { return software_ ? 8 : 4; }
  std::string shader_start() const;

  bool software_ = current_gl_facts().software;
  Size size_;
  GlVertexArray no_vertices_;

  std::optional<Target> point_sums_;
  std::vector<Target> glow_;  // the picture's size over glow_shrink(), then halves
  std::optional<Target> backdrop_;
  std::optional<GlProgram> points_, jobs_points_;
  std::optional<Resolve> resolve_;
  FinishedPicture finished_;
  std::optional<GlProgram> finished_shader_;
  GlTexture finished_pixels_;
  size_t most_buffer_texels_;
  std::optional<SparkShader> sparks_;
  Look last_look_;
};

}  // namespace embers
