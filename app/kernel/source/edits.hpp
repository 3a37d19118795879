#pragma once

#include <variant>

#include "kernel/source/syntax.hpp"

namespace embers {

// Changes to a source's text. They may lie within each other, and of two on one span the first is
// the outer. One that has been made already is ignored.
class Edits {
 public:
  // A span stands for its text, with the edits that are in it.
  using Piece = std::variant<std::string, TextSpan>;

  void replace(TextSpan span, std::vector<Piece> pieces);
  void wrap(TextSpan span, std::string before, std::string after = ")") {
    replace(span, {std::move(before), span, std::move(after)});
  }
  // At the start of a function's body.
  void open(const Node& function, const std::string& text);
  void add(const Edits& inner);

  bool operator==(const Edits&) const = default;
  bool empty() const { return edits_.empty(); }
  std::string apply(std::string_view text) const { return apply(text, {0, text.size()}); }
  std::string apply(std::string_view text, TextSpan part) const;

 private:
  void append(std::string_view text, TextSpan span, size_t done, std::string& result) const;

  struct OuterFirst {
    bool operator()(TextSpan one, TextSpan other) const {
      return one.begin != other.begin ? one.begin < other.begin : one.end > other.end;
    }
  };
  std::map<TextSpan, std::vector<std::vector<Piece>>, OuterFirst> edits_;
};

// Adds restrict to the global pointers that lack it, and gives their names.
std::vector<std::string> add_restrict(const Source& source, const Node& kernel, Edits& edits);

}  // namespace embers
