#include "scenes/particle_program.hpp"

#include <fmt/core.h>

#include "scenes/user_kernel.hpp"

#include "core/error.hpp"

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
  define("WHOLE_GROUPS", int{spec.whole_groups});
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

std::string whole_source(const ProgramSpec& spec, const std::string& users_source,
                         const std::string& last) {
  return preamble(spec) + kernel_source("kernels/particle.cl") +
         (spec.users_file ? users_source : kernel_source(spec.scene->kernel_file)) +
         (spec.without_arithmetic ? kernel_source("kernels/without_arithmetic.cl") : "") +
         kernel_source("kernels/state.cl") + kernel_source("kernels/schedule.cl") +
         kernel_source("kernels/step.cl") + last;
}

std::string output_source(const ProgramSpec& spec) {
  return kernel_source(fmt::format("kernels/output_{}.cl", name_of(spec.output)));
}

Program build_with(const ClContext& context, const ProgramSpec& spec, const std::string& last) {
  if (!spec.users_file)
    return build_program(context, whole_source(spec, "", last), spec.build, spec.options);
  require_scene_functions(*spec.users_file);
  try {
    return build_program(context, whole_source(spec, spec.users_file->source, last), spec.build,
                         spec.options, spec.users_file->path.string());
  } catch (const InputError& error) {
    throw InputError("{}{}", build_advice(*spec.users_file, error.what()), error.what());
  }
}

}  // namespace

std::string source_identity(const ProgramSpec& spec) {
  return whole_source(spec, spec.users_file ? spec.users_file->code : "", output_source(spec));
}

Program build_removals(const ClContext& context, const ProgramSpec& spec, bool mouse_idle) {
  return build_with(context, spec,
                    fmt::format("#define PROJECTS {:d}\n#define MOUSE_IDLE {:d}\n{}",
                                spec.output != OutputStage::points, mouse_idle,
                                kernel_source("kernels/removals.cl")));
}

ParticleProgram::ParticleProgram(const ClContext& context, const ProgramSpec& wanted)
    : ParticleProgram(context, wanted, build_with(context, wanted, output_source(wanted))) {}

cl::Kernel ParticleProgram::kernel_for(Timing row) const {
  if (row == Timing::emit) return emit;
  if (row == Timing::clear) return clear_pixels;
  if (row == Timing::bounds) return bound_blocks;
  return row == Timing::gather ? gather_bands : tuned_kernels().front();
}

ParticleProgram::ParticleProgram(const ClContext& context, ProgramSpec wanted, Program finished)
    : spec(std::move(wanted)), built(std::move(finished)), helper_local_size(128) {
  step = cl::Kernel(built.handle, "step_particles");
  redraw = cl::Kernel(built.handle, "redraw_particles");

  const auto helper = [&](const char* name) {
    cl::Kernel kernel(built.handle, name);
    helper_local_size = context.safe_local_size(kernel, helper_local_size);
    return kernel;
  };
  emit = helper("emit");
  export_particles = helper("export_particles");
  import_particles = helper("import_particles");
  if (spec.output == OutputStage::atomics) clear_pixels = helper("clear_pixels");
  if (spec.output == OutputStage::bands || spec.whole_groups) {
    step_whole_groups = cl::Kernel(built.handle, "step_whole_groups");
    step_whole_groups_idle = cl::Kernel(built.handle, "step_whole_groups_idle");
  }
  if (spec.output == OutputStage::bands) {
    bound_blocks = helper("bound_blocks");
    gather_bands = helper("gather_bands");
  }
}

}  // namespace embers
