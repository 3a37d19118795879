#include "frame/renderer_choice.hpp"

#include "core/error.hpp"

namespace embers {
namespace {

// `auto` keeps points while GL draws them all in this time.
constexpr double points_budget_ms = 1;

}  // namespace

Renderer RendererChoice::choose(const Scene& scene, const Settings& settings, uint64_t particles) {
  if (settings.renderer == Renderer::points) return Renderer::points;
  const bool solids = scene.draws_solids();
  if (!Painter::can_splat(settings.size)) {
    if (settings.renderer == Renderer::automatic && !solids) return Renderer::points;
    throw Error(
        "this OpenGL driver's buffer textures are too small for splat at {}x{}. Choose points or a "
        "smaller size.",
        settings.size.width, settings.size.height);
  }
  if (settings.renderer == Renderer::splat || software_ || solids) return Renderer::splat;
  if (!ms_per_point_) ms_per_point_ = painter_.ms_per_point();
  return *ms_per_point_ * static_cast<double>(particles) <= points_budget_ms ? Renderer::points
                                                                             : Renderer::splat;
}

}  // namespace embers
