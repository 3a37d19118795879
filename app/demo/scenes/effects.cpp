#include "demo/scenes/effects.hpp"

#include <cmath>

#include "demo/scenes/declarations.hpp"
#include "demo/scenes/job/job_scene.hpp"

namespace embers {

Effects effects_of(const Scene& scene, const Settings& settings) {
  const Declarations declared = declarations_of(settings.kernel.get(), scene.is_job);
  const bool has_points = !scene.draws_solids && !scene.draws_picture;
  double usual_size = 1;
  // A few thousand single pixels would hardly show.
  if (scene.is_job && has_points && settings.renderer != Renderer::points)
    usual_size =
        std::clamp(std::floor(std::sqrt(4e4 / static_cast<double>(scene.gpu_particles))), 1.0, 6.0);
  const Effects effects{
      settings.trails.value_or(declared.settings.trails.value_or(0)),
      settings.point_size.value_or(declared.settings.point_size.value_or(usual_size)),
      scene.is_job ? has_points && !settings.job->job.colour.empty() : !declared.colour.empty()};
  if (effects.any() && !has_points)
    throw InputError("{} draws {}, which have no trails and no point size. Leave those out.",
                     scene.is_job ? settings.kernel->name() : scene.name, scene.noun);
  return effects;
}

}  // namespace embers
