#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace embers {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
bool contains_any_case(std::string_view text, std::string_view part);

// The trimmed pieces between separators.
std::vector<std::string_view> split(std::string_view text, char separator);

// Lower case with underscores for hyphens and spaces: the form in which typed names are compared.
std::string canonical_name(std::string_view text);

// With U+FFFD for each byte that is not UTF-8, such as an accent in Latin-1.
std::string valid_utf8(std::string_view text);

// Text from a user or driver, fit for a message: one line, of bounded length.
std::string one_line(std::string_view text, size_t max_bytes = 200);

// The same, with nothing in it that Markdown or HTML would act on.
std::string markdown_text(std::string_view text);

// Markdown for a terminal, which would show its escapes and stars.
std::string without_markup(std::string_view markdown);

bool is_name_letter(char letter);
// Each run of such letters that does not start with a digit.
std::vector<std::string_view> names_in(std::string_view text);

// "Did you mean 'x'? ", or nothing when no name is near.
std::string nearest_hint(std::string_view typed, std::span<const std::string_view> names);

// That, then "Choose from: x, y."
std::string suggest(std::string_view typed, std::span<const std::string_view> names);

// What users call each value, in the enum's order.
template <class... Names>
constexpr auto name_list(Names... names) {
  return std::array{std::string_view(names)...};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<size_t>(value));
}

// "on" or "off". Throws InputError.
bool parse_switch(std::string_view text);

// The place of a typed name among `names`, or its value. These throw InputError.
size_t place_of_name(std::string_view text, std::span<const std::string_view> names);
template <class Enum>
Enum parse_name(std::string_view text) {
  return static_cast<Enum>(place_of_name(text, names_of(Enum{})));
}

}  // namespace embers
