#include "cli/commands.hpp"
#include "demo/frame/renderer_choice.hpp"
#include "demo/scenes/plan.hpp"
#include "interop/device_choice.hpp"
#include "interop/gl/surface.hpp"

namespace embers {

Target choose_target(const Arguments& arguments, Settings& settings,
                     std::vector<Warning>& warnings) {
  const auto surface = arguments.job ? nullptr : any_surface(arguments.headless);
  const GlFacts gl = surface ? current_gl_facts() : GlFacts{};
  const std::vector<Device> devices = list_devices();
  if (arguments.device_is_saved)
    append(warnings, forgive_device(settings.device, facts_of(devices), gl));
  const Device& device = devices[choose_device(facts_of(devices), settings.device, gl)];
  if (!surface || settings.renderer != Renderer::automatic)
    return {device, settings.renderer == Renderer::points ? Renderer::points : Renderer::splat};
  Painter painter;
  return {device, RendererChoice(painter).choose(
                      arguments.scene(), settings,
                      resolve_particles(arguments.scene(), settings, device.facts))};
}

}  // namespace embers
