#include "demo/gl/gl_objects.hpp"
#include "demo/gl/surface.hpp"

namespace embers {
namespace {

// The window gives only the context. GL need not keep pixels that no screen shows, so the picture
// goes to a framebuffer of its own.
class BehindHiddenWindow final : public Surface {
 public:
  explicit BehindHiddenWindow(Size size) : size_(size) {
    glBindRenderbuffer(GL_RENDERBUFFER, pixels_.name());
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size.width, size.height);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                              pixels_.name());
    check_gl("make the off-screen picture");
  }

  Size size() const override { return size_; }
  unsigned framebuffer() const override { return framebuffer_.name(); }
  void swap() override {}
  void set_vsync(bool /*on*/) override {}
  GLFWwindow* window() const override { return nullptr; }

 private:
  Size size_;
  std::unique_ptr<Surface> context_ = open_window({16, 16}, SurfaceKind::hidden_window);
  GlRenderbuffer pixels_;
  GlFramebuffer framebuffer_;
};

}  // namespace

std::unique_ptr<Surface> open_behind_hidden_window(Size size) {
  return std::make_unique<BehindHiddenWindow>(size);
}

}  // namespace embers
