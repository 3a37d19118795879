// New lines for a kernel, in the style of those that it has.
#pragma once

#include <fmt/format.h>

#include "kernel/source/edits.hpp"

namespace embers {

// The blanks that start the line which `at` is on.
std::string indentation_at(const Source& source, size_t at);
// The type as the declaration spells it, without qualifiers. Of a pointer, the type that it points
// to.
std::string spelt_type(const Source& source, const Node& declaration);
// In brackets, unless it needs none.
std::string operand_text(const Source& source, const Node& expression, const Edits& edits = {});

class Code {
 public:
  // For the kernel's whole body, or else to stand where `statement` does.
  Code(const Source& source, const Node& kernel, const Node* statement = nullptr);

  // Like `wanted`, and not yet in use.
  std::string new_name(const std::string& wanted);
  std::string local_word() const { return has_underscores_ ? "__local" : "local"; }

  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    add(fmt::format(format, std::forward<Values>(values)...));
  }
  template <class... Values>
  void open(fmt::format_string<Values...> format, Values&&... values) {
    open_block(fmt::format(format, std::forward<Values>(values)...));
  }
  void close();
  void close_to(size_t depth);
  TextSpan replaced() const { return replaced_; }
  void gap();  // an empty line, unless one would be out of place

  // The user's own text, with the edits that are in it, at this depth.
  void paste(TextSpan span, const Edits& edits = {});
  // The statements of a block, without its braces.
  void paste_inside(const Node& block, const Edits& edits);
  void paste_notes(std::string_view notes);
  // Puts it in place of the body or of the statement.
  void finish(Edits& edits);

 private:
  void add(const std::string& text);
  void open_block(const std::string& head);
  std::string margin() const;

  const Source& source_;
  TextSpan replaced_;
  bool is_body_;
  bool has_underscores_;
  bool has_braces_below_ = false;
  std::string unit_, base_;
  size_t depth_ = 0;
  std::string text_;
  std::set<std::string, std::less<>> taken_;
};

}  // namespace embers
