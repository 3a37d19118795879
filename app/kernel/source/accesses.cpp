#include "base/text.hpp"
#include "kernel/source/source_text.hpp"

namespace embers {
namespace {

// 0 if it is no vloadN or vstoreN.
int vector_width(std::string_view name) {
  for (const std::string_view start : name_list("vload", "vstore")) {
    if (name.starts_with(start)) return std::atoi(std::string(name.substr(start.size())).c_str());
  }
  return 0;
}

// A vector's component has no address.
bool is_component(std::string_view member) {
  return member.find_first_not_of("xyzw") == std::string_view::npos || member == "lo" ||
         member == "hi" ||
         (member[0] == 's' &&
          member.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string_view::npos);
}

std::optional<Access> element_from(const SourceText& text, size_t first, bool in_struct) {
  if (text.is(first, "*")) return Access{{first, text.unary_end(first)}};
  if (vector_width(text[first].text) > 0) return Access{{first, first}, first};
  size_t last = std::max(first, text.partner(first));
  bool reaches_memory = text.is(first, "(") && text.is(first + 1, "*");
  bool has_member = false;
  while (text.is(last + 1, "[ -> .")) {
    if (text.is(last + 1, ".") && reaches_memory &&
        (!in_struct || (has_member && is_component(text[last + 2].text))))
      break;
    reaches_memory |= !text.is(last + 1, ".");
    has_member |= reaches_memory && !text.is(last + 1, "[");
    last = text.is(last + 1, "[") ? std::max(last + 1, text.partner(last + 1)) : last + 2;
  }
  return reaches_memory ? std::optional(Access{{first, last}}) : std::nullopt;
}

std::vector<Access> accesses_in_macro(const SourceText& text, size_t use, const Site& site) {
  std::vector<Access> named;
  std::vector<Access> others;
  for (const size_t at : text.with_macros(use)) {
    if (at == use || !text[at].is_name() || text.is(at - 1, ". ->")) continue;
    const size_t first =
        text.is(at - 1, "(") && text.is(at + 1, ")") && text.is(at + 2, "[") ? at - 1 : at;
    if (const auto access = element_from(text, first, site.in_struct))
      (text[at].text == site.name ? named : others).push_back(*access);
  }
  return named.empty() && others.size() == 1 ? others : named;
}

}  // namespace

std::vector<Access> accesses_of(const SourceText& text, const Site& site) {
  for (auto token : {text.find(site.file, site.line, site.column),
                     text.find(site.file, site.address_line, site.address_column)}) {
    if (!token) continue;
    size_t first = text.postfix_start(*token);
    if (text.is(*token, "= += -= *= /= %= &= |= ^= <<= >>= ++ --")) {
      const bool is_prefix =
          text.is(*token, "++ --") && !text.is(*token - 1, "] )") && !text[*token - 1].is_name();
      first = is_prefix ? *token + 1 : text.postfix_start(*token - 1);
      if (text.is(first - 1, "*") && !text[first - 2].is_name()) --first;
    }
    if (text.with_macros(first).size() > 1) {
      if (auto found = accesses_in_macro(text, first, site); !found.empty()) return found;
    }
    if (const auto access = element_from(text, first, site.in_struct)) return {*access};
    // A struct is copied at its declaration, as in Body b = bodies[i].
    if (text.is(first + 1, "=")) {
      if (const auto access = element_from(text, first + 2, site.in_struct)) return {*access};
    }
  }
  return {};
}

void wrap_access(const SourceText& text, const Access& access, const std::string& opening,
                 Edits& edits) {
  if (!access.vector_call) return edits.wrap(access.span, opening);
  const std::vector<TokenSpan> arguments = text.arguments_of(*access.vector_call);
  if (arguments.size() < 2) return;
  const TokenSpan offset = arguments[arguments.size() - 2];
  edits.wrap(offset, "0 * (");
  edits.wrap(arguments.back(), "&" + opening + "(",
             fmt::format(")[{} * ({})])", vector_width(text[*access.vector_call].text),
                         text.text_of(offset)));
}

}  // namespace embers
