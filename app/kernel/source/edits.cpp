#include "kernel/source/edits.hpp"

#include <algorithm>

namespace embers {

void Edits::replace(TextSpan span, std::vector<Piece> pieces) {
  auto& list = edits_[span];
  if (std::ranges::count(list, pieces) == 0) list.push_back(std::move(pieces));
}

void Edits::open(const Node& function, const std::string& text) {
  const size_t brace = function.body()->span.begin;
  wrap({brace, brace + 1}, "", " " + text + " ");
}

void Edits::add(const Edits& inner) {
  for (const auto& [span, list] : inner.edits_) {
    for (const std::vector<Piece>& pieces : list) replace(span, pieces);
  }
}

std::string Edits::apply(std::string_view text, TextSpan part) const {
  std::string result;
  append(text, part, 0, result);
  return result;
}

// `done` counts the edits of just this span that have been made around it.
void Edits::append(std::string_view text, TextSpan span, size_t done, std::string& result) const {
  size_t copied = span.begin;
  for (auto edit = edits_.lower_bound(span);
       edit != edits_.end() && edit->first.begin < span.end;) {
    const auto& [own, list] = *edit;
    const size_t next = own == span ? done : 0;
    if (next >= list.size() || own.end > span.end || own.begin == own.end) {
      ++edit;
      continue;
    }
    result += text.substr(copied, own.begin - copied);
    for (const Piece& piece : list[next]) {
      if (const TextSpan* part = std::get_if<TextSpan>(&piece)) {
        append(text, *part, *part == own ? next + 1 : 0, result);
      } else {
        result += std::get<std::string>(piece);
      }
    }
    copied = own.end;
    edit = edits_.lower_bound({copied, SIZE_MAX});
  }
  result += text.substr(copied, span.end - copied);
}

std::vector<std::string> add_restrict(const Source& source, const Node& kernel, Edits& edits) {
  std::vector<std::string> names;
  for (const Node* parameter : kernel.parameters()) {
    const Type& type = *parameter->type;
    const TextSpan name{parameter->name_at, parameter->name_at + parameter->name.size()};
    if (!type.is_pointer || type.space != Space::global || type.has("restrict") ||
        source.text_of(*parameter).ends_with(']') || name.begin == 0 ||
        source.text_of(name) != parameter->name)
      continue;
    const bool hugs_type =
        source.text()[name.begin - 1] == '*' && source.text()[name.begin - 2] != ' ';
    edits.wrap(name, hugs_type ? " restrict " : "restrict ", "");
    names.push_back(parameter->name);
  }
  return names;
}

}  // namespace embers
