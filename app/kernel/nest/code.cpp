#include "kernel/nest/code.hpp"

#include <fmt/ranges.h>

#include "base/files/kernel_file.hpp"
#include "base/text.hpp"

namespace embers {

std::string indentation_at(const Source& source, size_t at) {
  const size_t start = source.text().rfind('\n', at) + 1;
  return source.text().substr(start, source.text().find_first_not_of(" \t", start) - start);
}

std::string spelt_type(const Source& source, const Node& declaration) {
  const Node& first =
      declaration.parent->is(Node::Kind::declarations) ? (*declaration.parent)[0] : declaration;
  const std::string text =
      source.text_of({first.span.begin, std::max(first.name_at, first.span.begin)});
  std::vector<std::string_view> words = names_in(text);
  std::erase_if(words, [](std::string_view word) {
    if (word.starts_with("__")) word.remove_prefix(2);
    return std::ranges::count(
               name_list("const", "global", "constant", "private", "restrict", "volatile"), word) >
           0;
  });
  // A macro or a typedef may hold a qualifier, or the star.
  const bool is_plain = (words.size() == 1 || (words.size() == 2 && words[0] == "unsigned")) &&
                        declaration.type->is_pointer == (text.find('*') != std::string::npos);
  return is_plain ? fmt::format("{}", fmt::join(words, " ")) : "";
}

std::string operand_text(const Source& source, const Node& expression, const Edits& edits) {
  using enum Node::Kind;
  const Node* node = &expression;
  while (node->is(conversion)) node = &(*node)[0];
  const std::string text = edits.apply(source.text(), expression.span);
  return node->is(name, literal, brackets, call, subscript, member, component) ? text
                                                                               : "(" + text + ")";
}

Code::Code(const Source& source, const Node& kernel, const Node* statement)
    : source_(source),
      replaced_(statement != nullptr ? source.statement_span(*statement) : kernel.body()->span),
      is_body_(statement == nullptr),
      has_underscores_(source.text_of(kernel).find("__global") != std::string::npos) {
  // A comment after the statement stays beside it.
  const std::string_view rest =
      std::string_view(source.text())
          .substr(replaced_.end, source.text().find('\n', replaced_.end) - replaced_.end);
  if (!is_body_ && trim(rest).starts_with("//")) replaced_.end += rest.size();
  // Of the rest of the file, only its macros and its own top-level names could clash.
  const std::string code = kernel_file_of("", source.text_of(kernel)).code;
  for (const std::string_view name : names_in(code)) taken_.emplace(name);
  for (const Node* declaration : source.file().children) taken_.insert(declaration->name);
  for (const std::string_view line : split(source.text(), '\n')) {
    if (!line.starts_with('#')) continue;
    for (const std::string_view name : names_in(line)) taken_.emplace(name);
  }
  const Node& body = *kernel.body();
  const std::string outer = indentation_at(source, kernel.span.begin);
  const std::string inner =
      body.children.empty() ? outer : indentation_at(source, body.children.back()->span.begin);
  unit_ = inner.size() > outer.size() ? inner.substr(outer.size()) : "    ";
  if (unit_.ends_with('\t')) unit_ = "\t";
  base_ = is_body_ ? outer + unit_ : indentation_at(source, replaced_.begin);
  // Many who put a function's brace below keep the others beside their statements.
  const auto blocks = body.all().subspan(1);
  const auto inner_block = std::ranges::find(blocks, Node::Kind::compound, &Node::kind);
  const size_t brace = (inner_block != blocks.end() ? *inner_block : body).span.begin;
  has_braces_below_ =
      source.text().rfind('\n', brace) + 1 + indentation_at(source, brace).size() == brace;
}

std::string Code::new_name(const std::string& wanted) {
  std::string name = wanted;
  for (int number = 2; !taken_.insert(name).second; ++number)
    name = wanted + std::to_string(number);
  return name;
}

std::string Code::margin() const {
  std::string blanks = base_;
  for (size_t level = 0; level < depth_; ++level) blanks += unit_;
  return blanks;
}

void Code::add(const std::string& text) { text_ += margin() + text + "\n"; }

void Code::open_block(const std::string& head) {
  if (has_braces_below_ && !head.empty()) add(head);
  add(has_braces_below_ || head.empty() ? "{" : head + " {");
  ++depth_;
}

void Code::close() {
  --depth_;
  add("}");
}

void Code::close_to(size_t depth) {
  while (depth_ > depth) close();
}

void Code::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n") && !text_.ends_with("{\n")) text_ += "\n";
}

void Code::paste(TextSpan span, const Edits& edits) {
  const std::string own = indentation_at(source_, span.begin);
  const std::string text = edits.apply(source_.text(), span);
  // Blanks that look the same as the margin stay, so that the patch does not show the line.
  const std::string start =
      own.ends_with('\t') && std::ranges::count(own, '\t') == std::ssize(margin()) && unit_ == "\t"
          ? own
          : margin();
  text_ += start;
  for (size_t at = 0; at < text.size(); ++at) {
    text_ += text[at];
    if (text[at] != '\n' || text.compare(at + 1, own.size(), own) != 0 || text[at + 1] == '\n')
      continue;
    text_ += start;
    at += own.size();
  }
  text_ += "\n";
}

void Code::paste_inside(const Node& block, const Edits& edits) {
  const std::string& text = source_.text();
  if (!block.is(Node::Kind::compound) || text[block.span.begin] != '{')
    return paste(source_.statement_span(block), edits);
  if (!block.children.empty())
    paste({text.find_first_not_of(" \t\n", block.span.begin + 1),
           text.find_last_not_of(" \t\n", block.span.end - 2) + 1},
          edits);
}

void Code::paste_notes(std::string_view notes) {
  if (notes.empty()) return;
  for (const std::string_view note : split(notes.substr(0, notes.size() - 1), '\n')) {
    if (note.empty()) gap();
    if (!note.empty()) line("{}{}", note.starts_with('*') ? " " : "", note);
  }
}

void Code::finish(Edits& edits) {
  close_to(0);
  edits.replace(replaced_,
                {is_body_ ? "{\n" + text_ + base_.substr(0, base_.size() - unit_.size()) + "}"
                          : text_.substr(base_.size(), text_.size() - base_.size() - 1)});
}

}  // namespace embers
