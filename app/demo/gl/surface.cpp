#include "demo/gl/surface.hpp"

#include <glad/gl.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "measure/device_facts.hpp"

namespace embers {

std::unique_ptr<Surface> open_surface(SurfaceKind kind, Size size) {
  if (kind != SurfaceKind::offscreen) return open_window(size, kind);
  try {
    return open_egl_pbuffer(size);
  } catch (const Error& without_egl) {
    try {
      return open_behind_hidden_window(size);
    } catch (const Error&) {
      throw Error("{} No hidden window could be opened either.", without_egl.what());
    }
  }
}

// A window comes first, because the interop paths that work there differ from those off screen.
std::unique_ptr<Surface> any_surface(bool headless) {
  for (const SurfaceKind kind : {SurfaceKind::hidden_window, SurfaceKind::offscreen}) {
    if (headless && kind != SurfaceKind::offscreen) continue;
    try {
      return open_surface(kind, {16, 16});
    } catch (const Error& error) {
      if (kind == SurfaceKind::offscreen) log_message(error.what());
    }
  }
  return nullptr;
}

GlFacts current_gl_facts() {
  GlFacts facts = interop::gl_facts(gl_function);
  for (std::string* text : {&facts.vendor, &facts.renderer, &facts.version})
    *text = one_line(*text);
  return facts;
}

Picture read_framebuffer(unsigned framebuffer, Size size) {
  Picture picture{size, std::vector<uint8_t>(size.pixels() * 3)};
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size.width, size.height, GL_RGB, GL_UNSIGNED_BYTE, picture.rgb.data());
  return picture;
}

}  // namespace embers
