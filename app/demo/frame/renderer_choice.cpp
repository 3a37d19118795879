#include "demo/frame/renderer_choice.hpp"

#include "demo/scenes/effects.hpp"

namespace embers {
namespace {

// `auto` keeps points while GL draws them all in this time.
constexpr double points_budget_ms = 1;

}  // namespace

Renderer RendererChoice::choose(const Scene& scene, const Settings& settings, uint64_t particles) {
  if (settings.renderer == Renderer::points) return Renderer::points;
  if (settings.renderer == Renderer::splat || software_ || scene.draws_solids ||
      scene.draws_picture || effects_of(scene, settings, particles).any())
    return Renderer::splat;
  if (!ms_per_point_) ms_per_point_ = painter_.ms_per_point();
  return *ms_per_point_ * static_cast<double>(particles) <= points_budget_ms ? Renderer::points
                                                                             : Renderer::splat;
}

}  // namespace embers
