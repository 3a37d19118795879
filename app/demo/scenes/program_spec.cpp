#include "demo/scenes/program_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "demo/scenes/optics.hpp"
#include "demo/scenes/user_kernel.hpp"

namespace embers {
namespace {

// Parameters travel as float16s, because drivers disagree about passing structs by value.
// Simulation::parameter_lanes and the two after it fill them.
std::string parameters_type(const ProgramSpec& spec) {
  const std::vector<Parameter> parameters = spec.scene->parameters_with(spec.users_file.get());
  const size_t of_scene = spec.scene->parameters.size();
  std::string members;
  std::string lanes;
  for (size_t i = 0; i < parameters.size(); ++i) {
    members += fmt::format(" float {};", parameters[i].name);
    lanes += i < of_scene ? fmt::format("values.s{:x},", i)
                          : fmt::format("embers_own.s{:x},", i - of_scene);
  }
  lanes += "values.sf,{";
  for (size_t i = 0; i < 4 * max_wells; i += 4)
    lanes +=
        fmt::format("{{wells.s{:x},wells.s{:x},wells.s{:x},wells.s{:x}}},", i, i + 1, i + 2, i + 3);
  return fmt::format(
      "typedef struct {{{} float cycle; float wells[{}][4]; float time, count, age; uint index, "
      "random;{} }} Parameters;\n"
      "#define PARAMETER_ARGUMENTS float16 values, float16 wells, float16 embers_own\n"
      "#define PARAMETERS {{{}}},embers_own.sc,embers_own.sd,0,0,(uint)embers_own.se{}}}\n",
      members, max_wells, spec.has_picture ? " __global const uint* embers_picture;" : "", lanes,
      spec.has_picture ? ",(__global const uint*)embers_data0" : "");
}

std::string preamble(const ProgramSpec& spec) {
  std::string text;
  const auto define = [&](std::string_view name, const auto& value) {
    // The host sizes buffers and launches by these, so a -D option must not change them.
    text += fmt::format(
        "#ifdef {0}\n#error \"{0} follows from the settings: leave it out of the "
        "options\"\n#endif\n#define {0} {1}\n",
        name, value);
  };
  define("DT", fmt::format("{}f", frame_seconds));
  define("COMPACT", int{spec.layout == StateLayout::compact});
  define("DEBUG_CHECKS", int{spec.build == Build::debug});
  define("EMBERS_SPARES", spec.spares);
  define("EMBERS_PICTURE", int{spec.has_picture});
  if (!spec.colour.empty()) define("EMBERS_COLOUR", spec.colour);
  for (const auto& [name, value] : spec.macros) define(name, value);
  define("ITEMS", spec.items_per_work_item);
  define("TILE_SIDE", spec.tile_side);
  define("WIDE_ATOMICS", int{spec.wide_atomics});
  define("WHOLE_GROUPS", int{spec.on_cpu});
  define("MAY_SATURATE", int{spec.may_saturate});
  define("PIXEL_CEILING", fmt::format("{}u", pixel_ceiling));
  define("EMBERS_DEFOCUSED", int{spec.is_defocused});
  define("EMBERS_SHADOWED", int{spec.is_shadowed});
  define("EMBERS_FULL_WEIGHT", full_weight(spec));
  define("EMBERS_VEIL_SLICES", veil_slices(spec.on_cpu));
  // A colour of the user's own has no colder end.
  define("EMBERS_SHADE_COOLS", spec.is_coloured || spec.scene->style.shines ? "0.0f" : "0.45f");
  define("BLOCK", band_block);
  define("BANDS_PER_UNIT", bands_per_compute_unit);

  define("CYCLE_STEPS", fmt::format("{}u", cycle_steps));
  define("OUTPUT_PROJECTS", int{spec.output != OutputStage::points});
  // An experiment times one kernel, and a GPU's driver would compile them all.
  define("EMBERS_EXPERIMENT", int{!spec.experiment.empty()});
  for (const Experiment& experiment : spec.scene->experiments)
    define(experiment.macro, int{experiment.macro == spec.experiment});
  if (spec.scene->code.defines != nullptr) {
    for (const auto& [name, value] : spec.scene->code.defines(spec)) define(name, value);
  }
  for (auto [name, value] : spec.fixed) {
    std::string macro = "FIXED_" + name;
    std::ranges::transform(macro, macro.begin(), [](unsigned char c) { return std::toupper(c); });
    define(macro, value);
  }

  return text + parameters_type(spec) +
         fmt::format("typedef {} Stored;\n",
                     spec.layout == StateLayout::compact ? "uint4" : spec.scene->code.stored);
}

std::string whole_source(const ProgramSpec& spec, const std::string& users_source) {
  const SceneCode& code = spec.scene->code;
  std::string source = preamble(spec) + kernel_source("kernels/particle.cl");
  for (const std::string_view file : code.before) source += kernel_source(file);
  source += spec.users_file ? users_source : kernel_source(code.file, code.source);
  if (!spec.users_file && !code.sequel.empty()) source += kernel_source(code.sequel);
  for (const std::string_view file : code.after) source += kernel_source(file);
  if (spec.output == OutputStage::solids) return source;
  for (const std::string_view file :
       name_list("optics", "update", "samples", "sparks", "removals", name_of(spec.output)))
    source += kernel_source(fmt::format("kernels/output/{}.cl", file));
  return source;
}

}  // namespace

std::string source_identity(const ProgramSpec& spec) {
  return whole_source(spec, spec.users_file ? spec.users_file->code : "");
}

Program build_scene(const ClContext& context, const ProgramSpec& spec) {
  const std::string_view own = spec.scene->code.options;
  if (!spec.users_file)
    return build_program(context, whole_source(spec, ""), spec.build, spec.options, "", own);
  require_scene_functions(*spec.scene, *spec.users_file);
  try {
    return build_program(context, whole_source(spec, spec.users_file->source), spec.build,
                         spec.options, spec.users_file->path.string(), own);
  } catch (const InputError& error) {
    throw InputError("{}{}", build_advice(*spec.scene, *spec.users_file, error.what()),
                     error.what());
  }
}

}  // namespace embers
