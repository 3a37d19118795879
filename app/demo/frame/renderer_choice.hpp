#pragma once

#include <cstdint>
#include <optional>

#include "demo/render/painter.hpp"
#include "demo/scenes/scene.hpp"

namespace embers {

// Decides `--renderer auto` for the current GL context.
class RendererChoice {
 public:
  explicit RendererChoice(Painter& painter) : painter_(painter) {}

  // Throws Error if the settings ask for splat and this driver cannot.
  Renderer choose(const Scene& scene, const Settings& settings, uint64_t particles);

 private:
  Painter& painter_;
  bool software_ = current_gl_facts().software;
  std::optional<double> ms_per_point_;
};

}  // namespace embers
