#include "kernel/source/source_text.hpp"

#include <cctype>
#include <filesystem>
#include <set>

#include "base/files/kernel_file.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

constexpr std::string_view statement_words = "return if else while for do switch case sizeof";

bool starts_number(std::string_view text) {
  if (text.starts_with('.')) text.remove_prefix(1);
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) != 0;
}

size_t token_length(std::string_view rest) {
  size_t end = 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (end < rest.size() && rest[end] != rest[0]) end += rest[end] == '\\' ? 2 : 1;
    return std::min(end + 1, rest.size());
  }
  if (const bool number = starts_number(rest); number || is_name_letter(rest[0])) {
    const auto in_number = [&] {
      return rest[end] == '.' ||
             ((rest[end] == '-' || rest[end] == '+') &&
              std::string_view("eEpP").find(rest[end - 1]) != std::string_view::npos);
    };
    while (end < rest.size() && (is_name_letter(rest[end]) || (number && in_number()))) ++end;
    return end;
  }
  for (const std::string_view symbol :
       name_list("<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
                 "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=")) {
    if (rest.starts_with(symbol)) return symbol.size();
  }
  return 1;
}

}  // namespace

bool Token::is_name() const {
  return !text.empty() && is_name_letter(text[0]) && !starts_number(text);
}

SourceText::SourceText(std::string_view whole) : source(whole) {
  split_lines();
  find_structure();
}

void SourceText::split_lines() {
  bool in_comment = false;
  bool continues = false;
  size_t directive = 0;
  for (const auto& [text, file, line, is_mark] : source_lines(source)) {
    if (is_mark) continue;
    if (!continues) directive = !in_comment && trim(text).starts_with('#') ? lines.size() + 1 : 0;
    continues = text.ends_with('\\');
    read_tokens(text, lines.size(), in_comment, directive);
    lines.push_back({{std::filesystem::path(file).filename().string(), line}, std::string(text)});
  }
}

void SourceText::read_tokens(std::string_view line, size_t number, bool& in_comment,
                             size_t directive) {
  for (size_t at = 0; at < line.size();) {
    const std::string_view rest = line.substr(at);
    if (!in_comment && rest.starts_with("//")) return;
    if (rest.starts_with(in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      at += 2;
    } else if (in_comment || rest[0] == '\\' ||
               std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
      ++at;
    } else {
      tokens_.push_back(
          {rest.substr(0, token_length(rest)), number, static_cast<int>(at + 1), directive});
      at += tokens_.back().text.size();
    }
  }
}

void SourceText::find_structure() {
  partners_.resize(size());
  std::map<size_t, std::vector<size_t>> open;  // a macro's brackets need not match
  for (size_t i = 0; i < size(); ++i) {
    partners_[i] = i;
    std::vector<size_t>& stack = open[tokens_[i].directive];
    if (is(i, "( [ {")) stack.push_back(i);
    if (!is(i, ") ] }") || stack.empty()) continue;
    std::swap(partners_[i], partners_[stack.back()]);
    stack.pop_back();
  }
  for (size_t i = 0; i < size(); ++i) {
    if (!is(i, "#") || !is(i + 1, "define")) continue;
    const bool takes_arguments =
        is(i + 3, "(") && tokens_[i + 3].text.begin() == tokens_[i + 2].text.end();
    TokenSpan body{takes_arguments ? partner(i + 3) + 1 : i + 3, i + 2};
    while ((*this)[body.last + 1].directive == tokens_[i].directive && body.last + 1 < size())
      ++body.last;
    macros_.emplace((*this)[i + 2].text, body);
  }
  bool is_kernel = false;
  for (size_t i = 0; i < size(); ++i) {
    if (tokens_[i].directive != 0) continue;
    is_kernel = (is_kernel && !is(i, ";")) || contains_any_case(tokens_[i].text, "kernel");
    if (!is(i, "{")) continue;
    if (is(i - 1, ")") && (*this)[partner(i - 1) - 1].is_name())
      functions.push_back(
          {tokens_[partner(i - 1) - 1].text, is_kernel, {partner(i - 1), i - 1}, {i, partner(i)}});
    is_kernel = false;
    i = partner(i);
  }
}

bool SourceText::is(size_t index, std::string_view words) const {
  const std::string_view text = (*this)[index].text;
  for (size_t at = 0; at < words.size();) {
    const size_t end = std::min(words.find(' ', at), words.size());
    if (words.substr(at, end - at) == text) return true;
    at = end + 1;
  }
  return false;
}

std::optional<size_t> SourceText::find(const std::string& file, int line, int column) const {
  for (size_t i = 0; i < size(); ++i) {
    if (tokens_[i].column == column && place_of(i).line == line && place_of(i).file == file)
      return i;
  }
  return std::nullopt;
}

std::string SourceText::text_of(TokenSpan span) const {
  std::string text;
  for (size_t i = span.first; i <= span.last; ++i) text.append((*this)[i].text).append(" ");
  return text;
}

std::vector<TokenSpan> SourceText::arguments_of(size_t function) const {
  std::vector<TokenSpan> arguments;
  if (!is(function + 1, "(")) return arguments;
  const size_t end = partner(function + 1);
  for (size_t i = function + 2, first = i; i <= end; ++i) {
    if (i == end || is(i, ",")) arguments.push_back({std::exchange(first, i + 1), i - 1});
    i = std::max(i, partner(i));
  }
  return arguments;
}

size_t SourceText::postfix_start(size_t last) const {
  for (size_t at = last;;) {
    if (is(at, ") ]") && partner(at) < at) {
      at = partner(at);
      if (!is(at, "[") && (!(*this)[at - 1].is_name() || is(at - 1, statement_words))) return at;
      --at;
    } else if (is(at, "++ --")) {
      --at;
    } else if (is(at - 1, ". ->")) {
      at -= 2;
    } else {
      return at;
    }
  }
}

size_t SourceText::unary_end(size_t first) const {
  size_t at = first;
  while (is(at, "* & - + ! ~ ++ --")) ++at;
  const bool is_bracket = is(at, "(");
  at = std::max(at, partner(at));
  const Token& next = (*this)[at + 1];
  if (is_bracket && next.directive == (*this)[at].directive &&
      (next.is_name() || starts_number(next.text) || is(at + 1, "(")))
    return unary_end(at + 1);  // it was a cast
  while (is(at + 1, "[ ( . -> ++ --") && (*this)[at + 1].directive == (*this)[at].directive)
    at = is(at + 1, ". ->") ? at + 2 : std::max(at + 1, partner(at + 1));
  return at;
}

size_t SourceText::product_start(size_t last) const {
  size_t at = postfix_start(last);
  while (true) {
    const bool ends_operand = is(at - 2, ") ]") || starts_number((*this)[at - 2].text) ||
                              ((*this)[at - 2].is_name() && !is(at - 2, statement_words));
    if (is(at - 1, "* / %") && ends_operand) {
      at = postfix_start(at - 2);
    } else if (is(at - 1, "* ~ !")) {
      --at;
    } else if (is(at - 1, ")") && partner(at - 1) < at - 1 &&
               !(*this)[partner(at - 1) - 1].is_name()) {
      at = partner(at - 1);  // a cast
    } else {
      return at;
    }
  }
}

std::vector<size_t> SourceText::with_macros(size_t index) const {
  std::vector<size_t> found{index};
  std::set<std::string_view> seen;
  for (size_t i = 0; i < found.size(); ++i) {
    const std::string_view name = (*this)[found[i]].text;
    if (!seen.insert(name).second) continue;
    for (auto [macro, end] = macros_.equal_range(name); macro != end; ++macro) {
      for (size_t at = macro->second.first; at <= macro->second.last; ++at) found.push_back(at);
    }
  }
  return found;
}

std::vector<size_t> SourceText::reached_from(std::string_view function) const {
  std::vector<size_t> found;
  std::set<std::string_view> seen;
  const auto add = [&](TokenSpan span) {
    for (size_t at = span.first; at <= span.last && at < size(); ++at) found.push_back(at);
  };
  const auto visit = [&](std::string_view name) {
    if (!seen.insert(name).second) return;
    for (auto [macro, end] = macros_.equal_range(name); macro != end; ++macro) add(macro->second);
    for (const Function& other : functions) {
      if (other.name == name) add(other.body);
    }
  };
  visit(function);
  if (found.empty()) add({0, size()});
  for (size_t done = 0; done < found.size();) visit(tokens_[found[done++]].text);
  return found;
}

void Edits::wrap(TokenSpan span, const std::string& before, const std::string& after) {
  if (span.first <= span.last && span.last < text_.size()) wraps_.try_emplace(span, before, after);
}

std::string Edits::apply() const {
  std::map<size_t, std::string> before;
  std::map<size_t, std::string> after;
  for (const auto& [span, texts] : wraps_) {  // by their first token, and the shorter first
    before[span.first].insert(0, texts.first);
    after[span.last].insert(0, texts.second);
  }
  std::string result;
  const char* copied = text_.source.data();
  for (size_t i = 0; i < text_.size(); ++i) {
    const std::string_view token = text_[i].text;
    result.append(std::exchange(copied, token.data() + token.size()), token.data());
    if (before.contains(i)) result += " " + before[i];
    result += replacements_.contains(i) ? std::string_view(replacements_.at(i)) : token;
    if (after.contains(i)) result += after[i];
  }
  return result.append(copied, text_.source.data() + text_.source.size());
}

}  // namespace embers
