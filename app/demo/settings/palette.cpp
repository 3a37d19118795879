#include "demo/settings/palette.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

struct NamedPalette {
  std::string_view name;
  std::array<float, 3 * max_palette_colours> channels;
};

// clang-format off
constexpr auto named_palettes = std::to_array<NamedPalette>({
    {"embers",    {.05F, .03F, .57F,  .14F, .03F, .30F,  .49F, .07F, .14F,  1.2F, .25F, .08F,  2.5F, .72F, .14F,  4.5F, 1.7F, .47F}},
    {"lagoon",    {.42F, .02F, .60F,  .18F, .08F, 1.1F,  .05F, .30F, 1.3F,  .06F, .70F, 1.3F,  .56F, 1.3F, 1.1F,  3.2F, 1.9F, .50F}},
    {"starlight", {.12F, .34F, 1.6F,  .22F, .33F, 1.3F,  .50F, .36F, 1.0F,  .95F, .48F, .72F,  1.5F, .72F, .45F,  2.2F, 1.1F, .35F}},
    {"candy",     {.02F, .26F, .99F,  .12F, .13F, .72F,  .42F, .09F, .48F,  .87F, .16F, .28F,  1.4F, .39F, .13F,  2.0F, .89F, .04F}},
    {"ice",       {.02F, .03F, .40F,  .02F, .10F, .70F,  .04F, .28F, 1.0F,  .14F, .62F, 1.4F,  .55F, 1.2F, 1.9F,  1.9F, 2.4F, 2.8F}},
    {"gold",      {.20F, .02F, .01F,  .45F, .07F, .01F,  .90F, .24F, .02F,  1.5F, .60F, .06F,  2.2F, 1.2F, .22F,  3.0F, 2.3F, 1.1F}},
    {"orchid",    {.01F, .30F, .45F,  .06F, .14F, .80F,  .40F, .06F, 1.0F,  1.2F, .08F, .80F,  2.2F, .35F, .70F,  3.0F, 1.6F, 1.5F}},
    {"aurora",    {.45F, .02F, .40F,  .16F, .06F, .70F,  .02F, .40F, .70F,  .02F, .95F, .45F,  .25F, 1.7F, .25F,  2.0F, 2.6F, .50F}},
});
// clang-format on

// The picture has a gamma of 2, and its tone mapping halves a light of 1.
std::array<float, 3> parse_colour(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('#') ? 1 : 0);
  unsigned bits = 0;
  const char* end = digits.data() + digits.size();
  if ((digits.size() != 3 && digits.size() != 6) ||
      std::from_chars(digits.data(), end, bits, 16).ptr != end)
    throw InputError("'{}' is not a colour. Write one as #ff8040 or #f84.", one_line(text));
  const unsigned width = digits.size() == 3 ? 4 : 8;
  const unsigned full = (1U << width) - 1;
  const auto channel = [&](unsigned place) {
    const float shown =
        static_cast<float>(bits >> (place * width) & full) / static_cast<float>(full);
    return 2 * shown * shown;
  };
  return {channel(2), channel(1), channel(0)};
}

}  // namespace

std::vector<std::string_view> palette_names() {
  std::vector<std::string_view> names(named_palettes.size());
  std::ranges::transform(named_palettes, names.begin(), &NamedPalette::name);
  return names;
}

Palette parse_palette(std::string_view text) {
  Palette palette;
  const auto named = std::ranges::find(named_palettes, canonical_name(text), &NamedPalette::name);
  if (named != named_palettes.end()) {
    const auto& channels = named->channels;
    for (size_t i = 0; i < channels.size(); i += 3)
      palette.push_back({channels.at(i), channels.at(i + 1), channels.at(i + 2)});
    return palette;
  }
  std::string list(trim(text));
  if (list.find_first_of("#, \t") == std::string::npos) {
    throw InputError("'{}' is not a palette. {} Or give colours, such as '#204,#f80,#ffe'.",
                     one_line(text), suggest(text, palette_names()));
  }
  std::ranges::replace_if(
      list, [](char letter) { return letter == ' ' || letter == '\t'; }, ',');
  for (const std::string_view word : split(list, ',')) {
    if (!word.empty()) palette.push_back(parse_colour(word));
  }
  if (palette.size() < 2 || palette.size() > max_palette_colours)
    throw InputError("a palette has 2 to {} colours, not {}.", max_palette_colours, palette.size());
  return palette;
}

}  // namespace embers
