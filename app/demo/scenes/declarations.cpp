#include "demo/scenes/declarations.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {
namespace {

constexpr auto setting_words = name_list("camera", "set", "exposure", "glow", "trails",
                                         "point_size", "shadow", "sun", "aperture", "focus");
constexpr auto other_look_words = name_list("palette", "floor");
constexpr auto function_words = name_list("slider", "colour", "spares", "picture", "rebirth");

// Doxygen's and the like, which other people's kernels are full of.
constexpr std::string_view documentation_words =
    "addtogroup arg attention author authors brief bug class code cond copybrief copydoc copyright "
    "date def defgroup deprecated description details endcode endcond endverbatim enum example "
    "exception file fn generated image in ingroup internal invariant kernel li licence license "
    "link "
    "name note out par param params post pre private ref remark remarks result return returns "
    "retval "
    "sa section see short since struct summary test throws todo tparam typedef var verbatim "
    "version warning";

bool is_among(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::count(words, word) > 0;
}

[[noreturn]] void refuse_word(const std::string& word, bool is_job) {
  std::vector<std::string> known;
  for (const JobField& field : job_fields()) {
    if (is_job && field.use != JobField::Use::tuning) known.push_back(declared_word(field));
  }
  if (!is_job) known.assign(function_words.begin(), function_words.end());
  known.insert(known.end(), other_look_words.begin(), other_look_words.end());
  known.insert(known.end(), setting_words.begin(), setting_words.end());
  for (std::string& name : known) {
    std::ranges::replace(name, '_', '-');
    name.insert(0, "@");
  }
  const char* kind = "it is not a declaration.";
  if (is_among(function_words, word)) kind = "it is for a file with spawn() and advance().";
  if (declared_field(word) != nullptr)
    kind = "it is for a file that launches its own __kernel, and so has @global.";
  throw InputError("{} {}", kind,
                   suggest("@" + word, std::vector<std::string_view>(known.begin(), known.end())));
}

void declare_for_functions(Declarations& declared, const KernelFile& file, const std::string& word,
                           std::string_view text) {
  // Members of Parameters, keys of the report, and likely words of OpenCL C.
  constexpr auto members =
      name_list("cycle", "wells", "time", "count", "index", "age", "random", "dt", "time_s", "half",
                "float", "double", "int", "uint", "long", "short", "char", "bool", "global",
                "local", "constant", "private", "kernel");
  if (word == "slider") {
    add_slider(declared.sliders, text);
    if (is_among(members, declared.sliders.back().name))
      throw InputError("the name '{}' is taken. Choose another name.",
                       declared.sliders.back().name);
  }
  if (word == "spares") declared.spares = static_cast<uint32_t>(parse_count(text, 0, max_spares));
  if (word == "rebirth") declared.has_rebirth = parse_switch(text);
  if (word == "picture") {
    if (text.empty()) throw InputError("name a PNG or a JPEG.");
    declared.picture = file.data_file(text);
  }
  if (word != "colour") return;
  if (text.empty() || !std::ranges::all_of(text, is_name_letter) || !file.mentions(text))
    throw InputError(
        "name a function of this file, float3 NAME(Particle p, float age, Parameters scene).");
  declared.colour = text;
}

}  // namespace

Declarations declarations_of(const KernelFile* file, bool is_job) {
  Declarations declared;
  if (file == nullptr) return declared;
  for_each_declaration(*file, [&](const std::string& word, std::string_view text) {
    if (word == "palette") {
      declared.palette = parse_palette(text);
    } else if (word == "floor") {
      declared.has_floor = parse_switch(text);
    } else if (is_among(setting_words, word)) {
      find_field(word).parse(declared.settings, text);
    } else if (!is_job && is_among(function_words, word)) {
      declare_for_functions(declared, *file, word, text);
    } else if ((!is_job || declared_field(word) == nullptr) &&
               !is_among(split(documentation_words, ' '), word)) {
      refuse_word(word, is_job);
    }
  });
  return declared;
}

}  // namespace embers
