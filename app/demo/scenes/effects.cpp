#include "demo/scenes/effects.hpp"

#include <cmath>

#include "demo/scenes/declarations.hpp"
#include "demo/scenes/job/job_scene.hpp"

namespace embers {

Effects effects_of(const Scene& scene, const Settings& settings, uint64_t particles) {
  const Declarations declared = declarations_of(settings.kernel.get(), scene.is_job);
  const bool has_points = !scene.draws_solids && !scene.draws_picture;
  const Effects preset = scene.preset(settings.preset).effects;
  const auto chosen = [&](auto Settings::*member, auto otherwise) {
    return (settings.*member).value_or((declared.settings.*member).value_or(otherwise));
  };
  const double shadow = chosen(&Settings::shadow, preset.shadow);
  // With very few, each particle is bright, and would leave a row of beads.
  const bool denoises = settings.denoise && scene.style.is_continuous && has_points &&
                        16 * particles >= settings.size.pixels();
  // A few thousand single pixels would hardly show, and smoke needs several to a pixel to look
  // whole.
  double wanted_pixels = shadow > 0 && !scene.style.shines && !denoises
                             ? 4 * static_cast<double>(settings.size.pixels())
                             : 0;
  if (scene.is_job && has_points && settings.renderer != Renderer::points)
    wanted_pixels = std::max(wanted_pixels, 4e4);
  const double usual_size =
      std::clamp(std::floor(std::sqrt(wanted_pixels / static_cast<double>(particles))), 1.0, 6.0);
  Effects effects{
      chosen(&Settings::trails, preset.trail_seconds),
      chosen(&Settings::point_size, usual_size),
      scene.is_job ? has_points && !settings.job->job.colour.empty() : !declared.colour.empty(),
      shadow,
      chosen(&Settings::sun, preset.sun),
      chosen(&Settings::aperture, preset.aperture),
      chosen(&Settings::focus, preset.focus)};
  effects.is_denoised = denoises && !effects.are_developed();
  if (effects.any() && !has_points)
    throw InputError(
        "{} draws {}, which have no trails and no point size, shadow or aperture. Leave those out.",
        scene.is_job ? settings.kernel->name() : scene.name,
        scene.draws_solids ? "solids" : scene.noun);
  return effects;
}

}  // namespace embers
