#include "scenes/particle_program.hpp"

#include <fmt/core.h>

namespace embers {
namespace {

std::string preamble(const ProgramSpec& spec) {
  std::string text;
  const auto define = [&](std::string_view name, const auto& value) {
    // The host sizes buffers and launches by these, so a -D option must not change them.
    text += fmt::format(
        "#ifdef {0}\n#error \"{0} follows from the settings: leave it out of the "
        "options\"\n#endif\n#define {0} {1}\n",
        name, value);
  };
  define("DT", fmt::format("{}f", step_seconds));
  define("COMPACT", int{spec.layout == StateLayout::compact});
  define("DEBUG_CHECKS", int{spec.build == Build::debug});
  define("ITEMS", spec.items_per_work_item);
  define("TILE_SIDE", spec.tile_side);
  define("WIDE_ATOMICS", int{spec.wide_atomics});
  define("MAY_SATURATE", int{spec.may_saturate});
  define("PIXEL_CEILING", fmt::format("{}u", pixel_ceiling));
  define("BLOCK", band_block);
  define("BANDS_PER_UNIT", bands_per_compute_unit);

  // Parameters travel as a float16: drivers disagree about passing structs by value.
  std::string members;
  std::string lanes;
  for (size_t i = 0; i < spec.scene->parameters.size(); ++i) {
    members += fmt::format(" float {};", spec.scene->parameters[i].name);
    lanes += fmt::format("values.s{:x},", i);
  }
  return text +
         fmt::format("typedef struct {{{} }} Parameters;\n#define PARAMETERS(values) {{{}}}\n",
                     members, lanes);
}

}  // namespace

ParticleProgram::ParticleProgram(const ClContext& context, ProgramSpec wanted)
    : spec(std::move(wanted)), helper_local_size(128) {
  const std::string source =
      preamble(spec) + kernel_source("kernels/particle.cl") + spec.scene_source +
      kernel_source("kernels/state.cl") + kernel_source("kernels/schedule.cl") +
      kernel_source("kernels/step.cl") +
      kernel_source(fmt::format("kernels/output_{}.cl", name_of(spec.output)));
  const Program program = build_program(context, source, spec.build, spec.options);
  facts = program.facts;
  step = cl::Kernel(program.handle, "step_particles");
  redraw = cl::Kernel(program.handle, "redraw_particles");

  const auto helper = [&](const char* name) {
    cl::Kernel kernel(program.handle, name);
    helper_local_size = context.safe_local_size(kernel, helper_local_size);
    return kernel;
  };
  emit = helper("emit");
  export_particles = helper("export_particles");
  import_particles = helper("import_particles");
  if (spec.output == OutputStage::atomics) clear_pixels = helper("clear_pixels");
  if (spec.output == OutputStage::bands) {
    step_whole_groups = cl::Kernel(program.handle, "step_whole_groups");
    step_whole_groups_idle = cl::Kernel(program.handle, "step_whole_groups_idle");
    bound_blocks = helper("bound_blocks");
    gather_bands = helper("gather_bands");
  }
}

}  // namespace embers
