// OpenCL C as Clang understands it. This is the one front end.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "kernel/source/clang.hpp"
#include "kernel/source/space.hpp"
#include "measure/verdict/finding.hpp"

namespace embers {

// Letters of a source's text, up to but not including `end`.
struct TextSpan {
  size_t begin = 0;
  size_t end = 0;

  bool operator==(const TextSpan&) const = default;
  bool holds(TextSpan other) const { return begin <= other.begin && other.end <= end; }
};

struct Type {
  std::string written;  // with its typedefs
  std::string plain;    // without the outermost of those
  std::string scalar;   // such as "uint"; empty unless it is a number or a vector
  int bits = 0;
  int width = 1;
  Space space = Space::none;  // of a pointer, the one that it points into
  bool is_pointer = false;
  bool is_array = false;

  bool is_number() const { return !scalar.empty(); }
  bool is_real() const { return scalar == "half" || scalar == "float" || scalar == "double"; }
  bool has(std::string_view word) const { return plain.find(word) != std::string::npos; }
  std::string number_name() const { return width > 1 ? scalar + std::to_string(width) : scalar; }
};

struct Node {
  // clang-format off
  enum class Kind {
    other, absent,
    function, parameter, variable, field, record, type_name, enumerator, kernel_mark, packed_mark,
    compound, declarations, empty, if_else, for_loop, while_loop, do_loop, choice, label, hinted,
    leave, next_turn, go_to, give_back, assembly,
    name, literal, unevaluated, brackets, member, component, subscript, unary, binary, assignment,
    conditional, conversion, cast, as_type, list, call, statements, closure,
  };
  // clang-format on

  Kind kind = Kind::other;
  // Of a declaration, or of what it names; or its operator, its value, or its kind of conversion.
  std::string name;
  TextSpan span;
  size_t name_at = 0;  // of a declaration
  const Type* type = nullptr;
  bool is_lvalue = false;
  bool ends_in_macro = false;
  bool is_in_argument = false;  // of a macro, where its span then is
  TextSpan spelling;            // of its first and last word, if they come of a macro
  const Node* parent = nullptr;
  const Node* declaration = nullptr;  // of what it names; null if that is built in
  std::vector<const Node*> children;
  std::vector<const Node*> uses;  // the names that refer to this declaration
  size_t size = 1;                // with all that is in it

  template <class... Kinds>
  bool is(Kinds... kinds) const {
    return ((kind == kinds) || ...);
  }
  bool is_loop() const { return is(Kind::for_loop, Kind::while_loop, Kind::do_loop); }
  const Node& operator[](size_t child) const { return *children.at(child); }
  // Itself, and then all that is in it.
  std::span<const Node> all() const { return {this, size}; }
  bool holds(const Node& inner) const { return this <= &inner && &inner < this + size; }
  // Without the brackets and the unwritten conversions around it.
  const Node& bare() const;
  // What it is an operand of, past any brackets.
  const Node& user() const;
  const Node* first(Kind wanted) const;  // among its children

  // Of a function; null for a prototype.
  const Node* body() const { return first(Kind::compound); }
  std::vector<const Node*> parameters() const;
  // Of a call.
  const std::string& callee_name() const { return (*this)[0].bare().name; }
  const Node* callee() const;  // null unless the source defines it
  std::span<const Node* const> arguments() const { return std::span(children).subspan(1); }
  // Of a loop. The condition may be absent.
  const Node& condition() const {
    return (*this)[is(Kind::for_loop) ? 2 : (is(Kind::do_loop) ? 1 : 0)];
  }
  const Node& turn() const { return is(Kind::do_loop) ? (*this)[0] : *children.back(); }
};

class Source {
 public:
  // The text may still have its macros. What comes of one then has the span of its use. Throws
  // Error.
  explicit Source(Preprocessed input);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  const Preprocessed& input() const { return input_; }
  const std::string& text() const { return input_.text; }
  // The same letters in the same places, but without hints such as #pragma unroll.
  const std::string& text_without_hints() const { return unhinted_; }
  std::string text_of(TextSpan span) const {
    return unhinted_.substr(span.begin, span.end - span.begin);
  }
  std::string text_of(const Node& node) const { return text_of(node.span); }
  TextSpan statement_span(const Node& statement) const;  // with its semicolon
  // Whether its span has its own text and no more, which does not hold for a part of a macro.
  static bool is_spelt_out(const Node& node);
  // Between a function's brackets; empty for (void).
  TextSpan parameters_span(const Node& function) const;
  Place place_of(const Node& node) const;

  const Node& file() const { return nodes_.front(); }
  const Node& operator[](size_t index) const { return nodes_.at(index); }
  size_t index_of(const Node& node) const { return static_cast<size_t>(&node - nodes_.data()); }
  // Throws Error if it is not defined.
  const Node& kernel(std::string_view name) const;
  // The struct that a type's name stands for; null if it is none.
  const Node* record(std::string_view type) const;

 private:
  void take_in_macro_arguments();
  void place_in_macro_arguments();

  Preprocessed input_;
  std::string unhinted_;
  std::deque<Type> types_;
  std::vector<Node> nodes_;         // each before those that are in it
  std::map<size_t, Place> places_;  // by where each line starts
};

// A function and those that it calls, each after all that it calls itself.
std::vector<const Node*> reached_from(const Node& function);
// Whether it, or a function that it calls, has a call of a built-in function with such a name.
bool calls(const Node& node, const std::function<bool(std::string_view)>& is_wanted);

// From Clang's dump, without what its own headers declare.
void read_syntax(std::string_view dump, std::vector<Node>& nodes, std::deque<Type>& types);

}  // namespace embers
