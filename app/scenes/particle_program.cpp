#include "scenes/particle_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/error.hpp"
#include "scenes/dynamics.hpp"
#include "scenes/user_kernel.hpp"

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
  define("WHOLE_GROUPS", int{spec.on_cpu});
  define("MAY_SATURATE", int{spec.may_saturate});
  define("PIXEL_CEILING", fmt::format("{}u", pixel_ceiling));
  define("BLOCK", band_block);
  define("BANDS_PER_UNIT", bands_per_compute_unit);

  define("CYCLE_STEPS", fmt::format("{}u", cycle_steps));
  for (const auto& [name, value] : spec.scene->dynamics->defines(spec)) define(name, value);
  for (auto [name, value] : spec.fixed) {
    std::string macro = "FIXED_" + name;
    std::ranges::transform(macro, macro.begin(), [](unsigned char c) { return std::toupper(c); });
    define(macro, value);
  }

  // Parameters travel as a float16: drivers disagree about passing structs by value.
  std::string members;
  std::string lanes;
  for (size_t i = 0; i < spec.scene->parameters.size(); ++i) {
    const std::string_view name = spec.scene->parameters[i].name;
    members += fmt::format(" float {};", name);
    lanes += fmt::format("values.s{:x},", i);
  }
  lanes += "values.sf,{";
  for (size_t i = 0; i < 4 * max_wells; i += 4)
    lanes +=
        fmt::format("{{wells.s{:x},wells.s{:x},wells.s{:x},wells.s{:x}}},", i, i + 1, i + 2, i + 3);
  const char* stored = spec.layout == StateLayout::compact ? "uint4" : "float";
  return text + fmt::format(
                    "typedef struct {{{} float cycle; float wells[{}][4]; }} Parameters;\n"
                    "#define PARAMETER_ARGUMENTS float16 values, float16 wells\n"
                    "#define PARAMETERS {{{}}}}}\n"
                    "typedef {} Stored;\n",
                    members, max_wells, lanes,
                    spec.output == OutputStage::spheres ? "float4" : stored);
}

// `output` takes the place of the last file, unless it is empty.
std::string whole_source(const ProgramSpec& spec, const std::string& users_source,
                         const std::string& output = "") {
  std::string source = preamble(spec) + kernel_source("kernels/particle.cl");
  for (const std::string_view file : spec.scene->helper_files) source += kernel_source(file);
  std::vector<std::string> files = spec.scene->dynamics->files(spec);
  if (!output.empty()) files.pop_back();
  for (const std::string& file : files)
    source +=
        spec.users_file && file == spec.scene->kernel_file ? users_source : kernel_source(file);
  return source + output;
}

Program build_with(const ClContext& context, const ProgramSpec& spec,
                   const std::string& output = "") {
  const std::string_view own = spec.scene->dynamics->build_options();
  if (!spec.users_file) {
    return build_program(context, whole_source(spec, "", output), spec.build, spec.options, "",
                         own);
  }
  require_scene_functions(*spec.scene, *spec.users_file);
  try {
    return build_program(context, whole_source(spec, spec.users_file->source, output), spec.build,
                         spec.options, spec.users_file->path.string(), own);
  } catch (const InputError& error) {
    throw InputError("{}{}", build_advice(*spec.scene, *spec.users_file, error.what()),
                     error.what());
  }
}

}  // namespace

std::string source_identity(const ProgramSpec& spec) {
  return whole_source(spec, spec.users_file ? spec.users_file->code : "");
}

Program build_removals(const ClContext& context, const ProgramSpec& spec, bool mouse_idle) {
  return build_with(context, spec,
                    fmt::format("#define PROJECTS {:d}\n#define MOUSE_IDLE {:d}\n{}",
                                spec.output != OutputStage::points, mouse_idle,
                                kernel_source("kernels/removals.cl")));
}

ParticleProgram::ParticleProgram(const ClContext& context, const ProgramSpec& wanted)
    : ParticleProgram(context, wanted, build_with(context, wanted)) {}

ParticleProgram::ParticleProgram(const ClContext& context, ProgramSpec wanted, Program finished)
    : spec(std::move(wanted)),
      built(std::move(finished)),
      main_row(spec.scene->dynamics->rows().front().row) {
  const auto kernel = [&](const char* name) { return cl::Kernel(built.handle, name); };
  for (const auto& [row, name] : spec.scene->dynamics->rows()) rows[row] = kernel(name);
  if (spec.output == OutputStage::atomics || (spec.output == OutputStage::spheres && !spec.on_cpu))
    rows[Timing::clear] = kernel("clear_pixels");
  if (spec.output == OutputStage::bands) {
    rows[Timing::bounds] = kernel("bound_blocks");
    rows[Timing::gather] = kernel("gather_bands");
  }
  if (spec.output != OutputStage::spheres) redraw = kernel("redraw_particles");

  // Copies are made first and then moved: a failed copy assignment would spoil the handle's count.
  if (main_row == Timing::step) {
    step = cl::Kernel(rows[main_row]);
    if (spec.output == OutputStage::bands || (spec.output == OutputStage::points && spec.on_cpu)) {
      step_whole_groups = kernel("step_whole_groups");
      step_whole_groups_idle = kernel("step_whole_groups_idle");
      rows[main_row] = cl::Kernel(step_whole_groups_idle);
      tuned_kernels.push_back(step_whole_groups_idle);
      tuned_kernels.push_back(step_whole_groups);
    }
    tuned_kernels.push_back(step);
    tuned_kernels.push_back(redraw);
  } else {
    tuned_kernels.push_back(rows[main_row]);
  }
  for (const auto& [row, helper] : rows) {
    if (row != main_row) helper_local_size = context.safe_local_size(helper, helper_local_size);
  }
}

}  // namespace embers
