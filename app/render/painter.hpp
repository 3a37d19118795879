#pragma once

#include <optional>
#include <span>
#include <vector>

#include "measure/status.hpp"
#include "render/camera.hpp"
#include "render/gl_objects.hpp"
#include "render/solid_shader.hpp"
#include "render/surface.hpp"

namespace embers {

struct Look {
  uint64_t particles = 1;  // each shines with its share, so exposure holds at any count
  double exposure_stops = 0;
  double glow = 1;
  // Behind the UI. It is cleared to this colour, which costs software GL far less than drawing the
  // scene there and then blending a window over it.
  Rect plate;
  glm::vec3 plate_colour{};
  SceneStyle style;
  std::vector<Uniform> uniforms;
};

// Turns the kernels' output into the picture. Both renderers give the same thing, a count and a
// sum of heat for each pixel, and share all that follows: colour, glow, floor and tone mapping.
class Painter {
 public:
  // `buffers` hold vertices for points, or the one buffer of pixels for splat.
  void draw(Renderer renderer, std::span<const GlBuffer> buffers, const Camera& camera,
            const Look& look, GLuint framebuffer);

  // Of the last draw. It reads every pixel back, so it is not for each frame.
  Coverage coverage(Renderer renderer, std::span<const GlBuffer> buffers) const;

  // Times a trial draw of scattered points.
  double ms_per_point();

  static bool can_splat(Size size);

 private:
  struct Target {
    Target(Size extent, GLenum format);
    void bind() const;
    Size size;
    GlTexture texture;
    GlFramebuffer framebuffer;
  };

  // The passes that read the per-pixel sums, built for one renderer's way of holding them
  // and one palette.
  struct Resolve {
    Resolve(Renderer reads, std::string_view colours, const std::string& start);
    Renderer renderer;
    std::string_view palette;
    GlProgram reduce;
    GlProgram compose;
  };

  void draw_points(std::span<const GlBuffer> buffers, const Camera& camera);
  void bind_light(Renderer renderer, std::span<const GlBuffer> buffers, const Camera& camera,
                  const Look& look);
  void blur_glow(const Camera& camera, const Look& look);

  // Software GL gets a coarser glow: there, each pass costs as much as the kernels do.
  int glow_shrink() const { return software_ ? 8 : 4; }
  std::string defines() const;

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
  Look last_look_;
};

}  // namespace embers
