#include "base/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/error.hpp"

namespace embers {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);  // drivers pad their strings with NULs
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

bool contains_any_case(std::string_view text, std::string_view part) {
  return lower_case(text).find(lower_case(part)) != std::string::npos;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const size_t end = text.find(separator);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string canonical_name(std::string_view text) {
  std::string name = lower_case(trim(text));
  std::ranges::replace_if(
      name, [](char letter) { return letter == '-' || letter == ' '; }, '_');
  return name;
}

std::string valid_utf8(std::string_view text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string one_line(std::string_view text, size_t max_bytes) {
  text = trim(text);
  std::string line(text.substr(0, max_bytes));
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text.size() > max_bytes ? line + "..." : line;
}

std::vector<std::string_view> names_in(std::string_view text) {
  std::vector<std::string_view> names;
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    for (end = at; end < text.size() && is_name_letter(text[end]);) ++end;
    if (end > at && std::isdigit(static_cast<unsigned char>(text[at])) == 0)
      names.push_back(text.substr(at, end - at));
  }
  return names;
}

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string markdown_text(std::string_view text) {
  const std::string line = valid_utf8(one_line(text, 1000));
  const auto is_word = [&](size_t at) {
    return at < line.size() && is_name_letter(line[at]) && line[at] != '_';
  };
  std::string escaped;
  for (size_t i = 0; i < line.size(); ++i) {
    const bool inside_word = line[i] == '_' && is_word(i - 1) && is_word(i + 1);
    if (!inside_word && std::string_view("\\`*_[]<>|#&~").find(line[i]) != std::string_view::npos)
      escaped += '\\';
    escaped += line[i];
  }
  return escaped;
}

std::string without_markup(std::string_view markdown) {
  std::string plain;
  bool in_code = false;
  for (size_t i = 0; i < markdown.size(); ++i) {
    const std::string_view rest = markdown.substr(i);
    if (i == 0 || markdown[i - 1] == '\n') in_code = rest.starts_with("    ");
    if (!in_code && rest.starts_with("**")) {
      ++i;
      continue;
    }
    if (!in_code && rest.size() > 1 && rest[0] == '\\') ++i;
    plain += markdown[i];
  }
  return plain;
}

std::string nearest_hint(std::string_view typed, std::span<const std::string_view> names) {
  const std::string wanted = canonical_name(one_line(typed));
  std::string guess;
  size_t nearest = wanted.size() / 3 + 2;
  for (const std::string_view name : names) {
    const bool starts_it = wanted.size() > 4 && canonical_name(name).starts_with(wanted);
    const size_t distance =
        std::min(edit_distance(wanted, canonical_name(name)), starts_it ? 1 : SIZE_MAX);
    if (distance < nearest) {
      nearest = distance;
      guess = fmt::format("Did you mean '{}'? ", name);
    }
  }
  return guess;
}

std::string suggest(std::string_view typed, std::span<const std::string_view> names) {
  return fmt::format("{}Choose from: {}.", nearest_hint(typed, names), fmt::join(names, ", "));
}

size_t place_of_name(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, canonical_name(text), canonical_name);
  if (found == names.end())
    throw InputError("'{}' is not known. {}", one_line(text), suggest(text, names));
  return static_cast<size_t>(found - names.begin());
}

bool parse_switch(std::string_view text) {
  const std::string word = canonical_name(text);
  if (word == "on" || word == "true") return true;
  if (word == "off" || word == "false") return false;
  throw InputError("'{}' is neither on nor off.", one_line(text));
}

}  // namespace embers
