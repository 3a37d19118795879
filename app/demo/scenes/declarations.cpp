#include "demo/scenes/declarations.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {
namespace {

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

void declare_slider(Declarations& declared, std::string_view text) {
  // Members of Parameters, keys of the report, and likely words of OpenCL C.
  constexpr auto members =
      name_list("cycle", "wells", "time", "count", "index", "age", "random", "dt", "time_s", "half",
                "float", "double", "int", "uint", "long", "short", "char", "bool", "global",
                "local", "constant", "private", "kernel");
  Parameter slider{take_word(text)};
  const std::array words{take_word(text), take_word(text), take_word(text)};
  if (words.back().empty() || !std::ranges::all_of(slider.name, is_name_letter) ||
      std::isalpha(static_cast<unsigned char>(slider.name.front())) == 0)
    throw InputError("write it as @slider NAME VALUE LEAST MOST, then any words of help.");
  if (std::ranges::count(members, slider.name) > 0)
    throw InputError("the name '{}' is taken. Choose another name.", slider.name);
  for (const Parameter& earlier : declared.sliders) {
    if (canonical_name(earlier.name) == canonical_name(slider.name))
      throw InputError("'{}' is declared twice. Keep one.", slider.name);
  }
  if (declared.sliders.size() == max_own_sliders)
    throw InputError("a file can have {} sliders at most.", max_own_sliders);
  const auto number = [](std::string_view word, double min, double max) {
    return parse_real(word.substr(0, word.size() - (word.ends_with('f') ? 1 : 0)), min, max);
  };
  slider.min = number(words[1], -1e9, 1e9);
  slider.max = number(words[2], -1e9, 1e9);
  slider.initial = number(words[0], -1e9, 1e9);
  if (slider.min >= slider.max || slider.initial < slider.min || slider.initial > slider.max) {
    throw InputError(
        "{} starts at {}, which is not within a range from {} to {}. The order is VALUE LEAST "
        "MOST.",
        slider.name, slider.initial, slider.min, slider.max);
  }
  slider.help = text;
  declared.sliders.push_back(slider);
}

// Any other word is left alone: it may be Doxygen's.
void declare(Declarations& declared, const std::string& word, std::string_view text) {
  for (const std::string_view known : name_list("@slider", "@palette", "@spares", "@camera")) {
    const std::string hint = word.starts_with(known.substr(0, 4)) && word != known
                                 ? nearest_hint(word, {&known, 1})
                                 : "";
    if (!hint.empty()) throw InputError("it is not a declaration. {}", trim(hint));
  }
  text = trim(text.substr(0, text.find("//")));
  if (word == "@slider") declare_slider(declared, text);
  if (word == "@palette") declared.palette = parse_palette(text);
  if (word == "@spares") declared.spares = static_cast<uint32_t>(parse_count(text, 0, max_spares));
  if (word == "@floor") declared.has_floor = parse_switch(text);
  if (word == "@camera" || word == "@set")
    find_field(word.substr(1)).parse(declared.settings, text);
}

}  // namespace

Declarations declarations_of(const KernelFile* file) {
  Declarations declared;
  if (file == nullptr) return declared;
  for (const SourceLine& line : source_lines(file->source)) {
    std::string_view text = trim(line.text);
    if (!text.starts_with("//")) continue;
    text = trim(text.substr(2));
    const std::string word = lower_case(take_word(text));
    try {
      declare(declared, word, text);
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}: {}", line.file, line.line, word, error.what());
    }
  }
  return declared;
}

}  // namespace embers
