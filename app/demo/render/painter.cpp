#include "demo/render/painter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <random>

#include "demo/settings/glow.hpp"
#include "measure/stopwatch.hpp"

namespace embers {
namespace {

constexpr GLsizei vertex_stride = 16;
// One long draw would freeze the desktop, as one long kernel does.
constexpr GLint points_at_once = 8 * mebi;

void fill_target() { glDrawArrays(GL_TRIANGLES, 0, 3); }

bool clip_to(Rect part, Size size) {
  if (part.right <= part.left || part.bottom <= part.top) return false;
  glScissor(part.left, size.height - part.bottom, part.right - part.left, part.bottom - part.top);
  return true;
}

void fill_around(Rect hole, Size size) {
  glEnable(GL_SCISSOR_TEST);
  for (const Rect& part :
       {Rect{0, 0, size.width, hole.top}, Rect{0, hole.bottom, size.width, size.height},
        Rect{0, hole.top, hole.left, hole.bottom},
        Rect{hole.right, hole.top, size.width, hole.bottom}}) {
    if (clip_to(part, size)) fill_target();
  }
  glDisable(GL_SCISSOR_TEST);
}

void bind_floats(GLuint attribute, std::span<const GLuint> buffers,
                 const VertexLayout::Floats& floats) {
  glEnableVertexAttribArray(attribute);
  glBindBuffer(GL_ARRAY_BUFFER, buffers[floats.buffer]);
  glVertexAttribPointer(attribute, static_cast<GLint>(floats.count), GL_FLOAT, GL_FALSE,
                        static_cast<GLsizei>(floats.stride),
                        std::bit_cast<const void*>(floats.offset));
}

void draw_vertices(GLint count) {
  for (GLint first = 0; first < count; first += points_at_once) {
    if (first > 0) glFlush();
    glDrawArrays(GL_POINTS, first, std::min(points_at_once, count - first));
  }
}

void bind_texture(GLenum unit, GLenum kind, const GlTexture& texture) {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(kind, texture.name());
}

}  // namespace

Painter::Painter() {
  GLint texels = 0;  // GL 3.3 promises only 65,536, though drivers give far more
  glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &texels);
  most_buffer_texels_ = static_cast<size_t>(texels);
}

Painter::Target::Target(Size extent, GLenum format) : size(extent) {
  glBindTexture(GL_TEXTURE_2D, texture.name());
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format), size.width, size.height, 0, GL_RGBA,
               GL_FLOAT, nullptr);
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, GL_LINEAR);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.name());
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture.name(), 0);
  check_gl("make a render target");
}

void Painter::Target::bind() const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.name());
  glViewport(0, 0, size.width, size.height);
}

void Painter::lay_plate(const Look& look, Size size) {
  glEnable(GL_SCISSOR_TEST);
  glClearColor(look.plate_colour.r, look.plate_colour.g, look.plate_colour.b, 1);
  if (clip_to(look.plate, size)) glClear(GL_COLOR_BUFFER_BIT);
  glDisable(GL_SCISSOR_TEST);
}

std::string Painter::shader_start() const {
  return fmt::format("#define GLOW_SHRINK {}\n{}", glow_shrink(), last_look_.palette_glsl());
}

Painter::Resolve::Resolve(const std::string& start)
    : reduce("fullscreen.vert", {"light.glsl", "reduce.frag"}, start),
      compose("fullscreen.vert", {"light.glsl", "compose.frag"}, start) {
  compose.use();
  glUniform1i(compose.uniform("backdrop"), 1);
}

void Painter::draw(Renderer renderer, std::span<const GLuint> buffers, const Camera& camera,
                   const Look& look, GLuint framebuffer) {
  if (std::exchange(size_, camera.size()) != camera.size()) backdrop_.reset();
  if (look.palette != last_look_.palette || look.style.fades != last_look_.style.fades) {
    resolve_.reset();
    sparks_.reset();
  }
  last_look_ = look;
  if (renderer == Renderer::points) {
    bind_light(buffers.first(buffers.size() - (look.streaks > 0 ? 1 : 0)), camera, look);
  } else if (software_) {
    glFlush();  // llvmpipe times next to nothing of a query that spans one batch
  }
  glBindVertexArray(no_vertices_.name());
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glViewport(0, 0, size_.width, size_.height);
  if (renderer == Renderer::points) {
    fill_around(look.plate, size_);
  } else {
    show_finished(buffers[0], look, framebuffer);
  }
  if (look.streaks > 0) {
    if (!sparks_) sparks_.emplace(shader_start());
    sparks_->draw(buffers.back(), look.streaks, size_);
  }
}

// A GPU reads the buffer in place, in half the time of two copies. Software GL copies far faster
// than it shades.
void Painter::show_finished(GLuint pixels, const Look& look, GLuint framebuffer) {
  if (software_ || size_.pixels() > most_buffer_texels_) {
    const Rect seen{look.hidden_columns(size_), 0, size_.width, size_.height};
    finished_.load(seen, pixels, size_);
    return finished_.show(seen, framebuffer);
  }
  if (!finished_shader_)
    finished_shader_.emplace("fullscreen.vert",
                             std::initializer_list<std::string_view>{"finished.frag"});
  finished_shader_->use();
  glUniform2i(finished_shader_->uniform("size"), size_.width, size_.height);
  bind_texture(0, GL_TEXTURE_BUFFER, finished_pixels_);
  glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA8, pixels);
  fill_around(look.plate, size_);
}

// Draws the glow, and sets up the pass that composes the picture.
void Painter::bind_light(std::span<const GLuint> buffers, const Camera& camera, const Look& look) {
  if (!backdrop_) {
    glow_.clear();
    for (const Size level : glow_levels(size_, glow_shrink()))
      glow_.emplace_back(level, GL_RGBA16F);
    backdrop_.emplace(glow_.front().size, GL_RGBA8);
  }
  draw_points(buffers, camera, look);

  const double gain = look.style.light_of_each(look.particles, camera.pixels_per_metre()) *
                      std::exp2(look.exposure_stops);
  const auto read_sums_with = [&](const GlProgram& program) {
    program.use();
    glUniform2i(program.uniform("size"), size_.width, size_.height);
    glUniform1f(program.uniform("gain"), static_cast<float>(gain));
    bind_texture(0, GL_TEXTURE_2D, point_sums_->texture);
  };
  if (!resolve_) resolve_.emplace(shader_start());

  glBindVertexArray(no_vertices_.name());
  glow_.front().bind();
  read_sums_with(resolve_->reduce);
  fill_target();

  blur_glow(camera, look);

  bind_texture(1, GL_TEXTURE_2D, backdrop_->texture);
  read_sums_with(resolve_->compose);
}

void Painter::draw_points(std::span<const GLuint> buffers, const Camera& camera, const Look& look) {
  if (!point_sums_ || point_sums_->size != camera.size())
    point_sums_.emplace(camera.size(), GL_RG32F);
  point_sums_->bind();
  glClearColor(0, 0, 0, 0);
  glClear(GL_COLOR_BUFFER_BIT);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  std::optional<GlProgram>& program = look.vertices ? jobs_points_ : points_;
  if (!program)
    program.emplace("points.vert", std::initializer_list<std::string_view>{"points.frag"},
                    look.vertices ? "#define HAS_TINT\n" : "");
  program->use();
  glUniformMatrix4x3fv(program->uniform("projection"), 1, GL_FALSE,
                       glm::value_ptr(camera.projection()));
  glUniform2i(program->uniform("size"), camera.size().width, camera.size().height);
  const GlVertexArray vertices;  // not kept: it would hold on to buffers that have been replaced
  glBindVertexArray(vertices.name());
  if (look.vertices) {
    const auto& [position, tint, heat] = *look.vertices;
    bind_floats(0, buffers, position);
    if (tint.count > 0) bind_floats(1, buffers, tint);
    glUniform2fv(program->uniform("heat_range"), 1, heat.data());
    glUniform1i(program->uniform("tints"), static_cast<GLint>(tint.count));
    draw_vertices(static_cast<GLint>(look.particles));
  }
  for (size_t i = 0; i < buffers.size() && !look.vertices; ++i) {
    bind_floats(0, buffers, {i, 0, vertex_stride, 4});
    GLint bytes = 0;
    glGetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &bytes);
    draw_vertices(bytes / vertex_stride);
  }
  glDisable(GL_BLEND);
}

// Blurs down a pyramid and back up, mixing each level into the next larger one.
void Painter::blur_glow(const Camera& camera, const Look& look) {
  const auto pass = [](const Target& from, const Target& to) {
    to.bind();
    bind_texture(0, GL_TEXTURE_2D, from.texture);
    fill_target();
  };
  resolve_->blur.use();
  for (size_t level = 1; level < glow_.size(); ++level) pass(glow_[level - 1], glow_[level]);
  glEnable(GL_BLEND);
  glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
  for (size_t level = glow_.size() - 1; level > 1; --level) pass(glow_[level], glow_[level - 1]);
  glDisable(GL_BLEND);

  const GlProgram& floor = resolve_->floor;
  floor.use();
  glUniform1i(floor.uniform("near_glow"), 1);
  glUniform1f(floor.uniform("glow"), static_cast<float>(look.glow * look.style.glow));
  glUniform1i(floor.uniform("has_floor"), static_cast<GLint>(look.style.has_floor));
  glUniform3fv(floor.uniform("floor_light"), 1, floor_light(look.palette).data());
  glUniform2i(floor.uniform("size"), size_.width, size_.height);
  glUniform3fv(floor.uniform("eye"), 1, glm::value_ptr(camera.eye()));
  glUniformMatrix3fv(floor.uniform("rays"), 1, GL_FALSE, glm::value_ptr(camera.rays()));
  bind_texture(1, GL_TEXTURE_2D, glow_[0].texture);
  pass(glow_[1], *backdrop_);
}

Coverage Painter::points_coverage() const {
  std::vector<glm::vec2> sums(size_.pixels());
  bind_texture(0, GL_TEXTURE_2D, point_sums_->texture);
  glGetTexImage(GL_TEXTURE_2D, 0, GL_RG, GL_FLOAT, sums.data());
  Coverage coverage;
  for (const glm::vec2& sum : sums) coverage.add_pixel(static_cast<uint64_t>(sum.x));
  return coverage;
}

double Painter::ms_per_point() {
  std::vector<glm::vec4> vertices(256 * kibi);
  std::minstd_rand random;
  std::uniform_real_distribution<float> spread(-0.3F, 0.3F);
  for (glm::vec4& vertex : vertices) vertex = {spread(random), spread(random), 0, 1};
  const GlBuffer buffer;
  glBindBuffer(GL_ARRAY_BUFFER, buffer.name());
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(vertices.size() * vertex_stride),
               vertices.data(), GL_STATIC_DRAW);

  double best_ms = HUGE_VAL;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const Stopwatch watch;
    draw_points(std::array{buffer.name()}, Camera({}, {512, 512}), {});
    glFinish();
    best_ms = std::min(best_ms, watch.elapsed_ms());
  }
  return best_ms / static_cast<double>(vertices.size());
}

}  // namespace embers
