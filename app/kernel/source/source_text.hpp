// OpenCL C as tokens, with enough of its grammar to find an expression and wrap it. Macros are not
// expanded.
#pragma once

#include <map>
#include <optional>

#include "kernel/explain/explanation.hpp"

namespace embers {

struct Token {
  std::string_view text;
  size_t line = 0;  // an index into the lines
  int column = 0;
  size_t directive = 0;  // the number of the # line that it is in; 0 for none

  bool is_name() const;
};

// Tokens from `first` up to and including `last`.
struct TokenSpan {
  size_t first = 0;
  size_t last = 0;
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 of the comparison
  auto operator<=>(const TokenSpan&) const = default;
};

class SourceText {
 public:
  // `whole` has #line marks, and must outlive this.
  explicit SourceText(std::string_view whole);

  // Past either end there are empty tokens.
  const Token& operator[](size_t index) const {
    return index < tokens_.size() ? tokens_[index] : none_;
  }
  size_t size() const { return tokens_.size(); }
  bool is(size_t index, std::string_view words) const;  // one of these, with spaces between

  const Place& place_of(size_t index) const { return lines[tokens_[index].line].place; }
  std::optional<size_t> find(const std::string& file, int line, int column) const;
  std::string text_of(TokenSpan span) const;

  // The bracket that matches this one, or itself if there is none.
  size_t partner(size_t index) const { return index < partners_.size() ? partners_[index] : index; }
  std::vector<TokenSpan> arguments_of(size_t function) const;

  // Where an operand starts that ends here, such as a.b[i]; and where one ends that starts here.
  size_t postfix_start(size_t last) const;
  size_t unary_end(size_t first) const;
  size_t product_start(size_t last) const;

  // The token, the body of each macro of that name, and those of the macros that they use.
  std::vector<size_t> with_macros(size_t index) const;

  // The tokens of a function's body, and of the functions and macros that it uses. All of them, if
  // there is no such function.
  std::vector<size_t> reached_from(std::string_view function) const;

  struct Function {
    std::string_view name;
    bool is_kernel = false;
    TokenSpan parameters;
    TokenSpan body;
  };
  std::vector<Function> functions;
  std::vector<CostedLine> lines;
  std::string_view source;

 private:
  void split_lines();
  void read_tokens(std::string_view line, size_t number, bool& in_comment, size_t directive);
  void find_structure();

  Token none_;
  std::vector<Token> tokens_;
  std::vector<size_t> partners_;
  std::multimap<std::string_view, TokenSpan> macros_;
};

// Changes to a source that leave each line where it is.
class Edits {
 public:
  explicit Edits(const SourceText& text) : text_(text) {}

  // A second change to the same tokens is ignored.
  void wrap(TokenSpan span, const std::string& before, const std::string& after = ")");
  void replace(size_t token, const std::string& text) { replacements_.try_emplace(token, text); }

  bool empty() const { return wraps_.empty() && replacements_.empty(); }
  std::string apply() const;

 private:
  const SourceText& text_;
  std::map<TokenSpan, std::pair<std::string, std::string>> wraps_;
  std::map<size_t, std::string> replacements_;
};

// Where the source makes a site's load or store: an element such as a[i].x, or a vload or vstore.
struct Access {
  TokenSpan span;
  std::optional<size_t> vector_call;
};

// Several if it is in a macro, whose parts have no place of their own.
std::vector<Access> accesses_of(const SourceText& text, const Site& site);

// Puts `opening` before the element and a bracket after it.
void wrap_access(const SourceText& text, const Access& access, const std::string& opening,
                 Edits& edits);

}  // namespace embers
