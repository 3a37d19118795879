#include "kernel/source/syntax.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files/kernel_file.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

void add_reached(const Node& node, std::set<const Node*>& seen, std::vector<const Node*>& found) {
  for (const Node& inner : node.all()) {
    const Node* callee = inner.is(Node::Kind::call) ? inner.callee() : nullptr;
    if (callee != nullptr && seen.insert(callee).second) add_reached(*callee, seen, found);
  }
  found.push_back(&node);
}

}  // namespace

const Node& Node::bare() const {
  return is(Kind::brackets, Kind::conversion) ? (*this)[0].bare() : *this;
}

const Node& Node::user() const { return parent->is(Kind::brackets) ? parent->user() : *parent; }

const Node* Node::first(Kind wanted) const {
  const auto found = std::ranges::find(children, wanted, &Node::kind);
  return found == children.end() ? nullptr : *found;
}

std::vector<const Node*> Node::parameters() const {
  std::vector<const Node*> list = children;
  std::erase_if(list, [](const Node* child) { return !child->is(Kind::parameter); });
  return list;
}

const Node* Node::callee() const {
  const Node* function = (*this)[0].bare().declaration;
  return function != nullptr && function->is(Kind::function) && function->body() != nullptr
             ? function
             : nullptr;
}

Source::Source(Preprocessed input) : input_(std::move(input)), unhinted_(input_.text) {
  for (const SourceLine& line : source_lines(input_.text)) {
    const auto start = static_cast<size_t>(line.text.data() - input_.text.data());
    places_[start] = {std::filesystem::path(line.file).filename().string(), line.line};
    // Drivers take hints in places where Clang does not.
    if (const std::string_view text = trim(line.text); text.starts_with("#pragma") &&
                                                       !text.starts_with("#pragma OPENCL") &&
                                                       !text.starts_with("#pragma pack"))
      unhinted_.replace(start, line.text.size(), line.text.size(), ' ');
  }
  read_syntax(dump_syntax(unhinted_, input_.options), nodes_, types_);
  take_in_macro_arguments();
  place_in_macro_arguments();
}

// Clang ends a macro's use at the macro's name.
void Source::take_in_macro_arguments() {
  for (Node& node : nodes_) {
    const Node* user = node.ends_in_macro ? node.parent : nullptr;
    if (user == nullptr) continue;
    while (user->is(Node::Kind::conversion, Node::Kind::brackets)) user = user->parent;
    if (user->is(Node::Kind::call) && !user->ends_in_macro && (*user)[0].holds(node)) continue;
    size_t at = unhinted_.find_first_not_of(" \t\n", node.span.end);
    if (at == std::string::npos || unhinted_[at] != '(') continue;
    for (int depth = 1;
         depth > 0 && (at = unhinted_.find_first_of("()", at + 1)) != std::string::npos;)
      depth += unhinted_[at] == '(' ? 1 : -1;
    if (at != std::string::npos) node.span.end = at + 1;
  }
}

// What lies wholly within one argument of a macro has a text of its own there.
void Source::place_in_macro_arguments() {
  for (size_t at = nodes_.size(); at-- > 0;) {
    Node* node = &nodes_[at];
    const TextSpan own = node->spelling;
    if (!node->ends_in_macro || own.begin <= node->span.begin || own.begin >= own.end ||
        own.end >= node->span.end)
      continue;
    int depth = 0;
    bool is_whole = true;
    for (const char letter : text_of(own)) {
      depth += letter == '(' ? 1 : (letter == ')' ? -1 : 0);
      is_whole &= depth > 0 || (depth == 0 && letter != ',');
    }
    // As in v * v, a macro may use its argument twice.
    size_t done = own.begin;
    for (const Node* child : node->children) {
      if (!child->is_in_argument) continue;
      is_whole &= done <= child->span.begin && own.holds(child->span) &&
                  (child->span != own || node->is(Node::Kind::conversion));
      done = child->span.end;
    }
    if (!is_whole || depth != 0) continue;
    std::tie(node->span, node->is_in_argument, node->ends_in_macro) = std::tuple(own, true, false);
  }
}

bool Source::is_spelt_out(const Node& node) {
  if (node.is_in_argument) return true;
  for (const Node* part = &node; part->parent != nullptr && !part->is(Node::Kind::function);
       part = part->parent) {
    const Node& whole = *part->parent;
    if (whole.span == node.span && !whole.is(Node::Kind::conversion, Node::Kind::brackets))
      return false;
    for (const Node* other : whole.children) {
      if (other != part && !other->is(Node::Kind::variable) && other->span.begin < node.span.end &&
          node.span.begin < other->span.end)
        return false;
    }
  }
  return node.span.begin < node.span.end;
}

TextSpan Source::statement_span(const Node& statement) const {
  using enum Node::Kind;
  const Node* last = &statement;
  while (last->is(if_else, for_loop, while_loop, choice, label, hinted))
    last = last->children.back();
  return {statement.span.begin, last->is(compound, declarations, empty)
                                    ? statement.span.end
                                    : unhinted_.find(';', statement.span.end) + 1};
}

TextSpan Source::parameters_span(const Node& function) const {
  const size_t begin = unhinted_.find('(', function.name_at) + 1;
  size_t end = begin;
  for (int depth = function.parameters().empty() ? 0 : 1; depth > 0;) {
    end = unhinted_.find_first_of("()", end + 1);
    depth += unhinted_.at(end) == '(' ? 1 : -1;
  }
  return {begin, end};
}

Place Source::place_of(const Node& node) const {
  // An operator is on the line where its right side starts, as a rule.
  const bool has_sides = node.is(Node::Kind::binary);
  return std::prev(places_.upper_bound((has_sides ? node[1] : node).span.begin))->second;
}

const Node& Source::kernel(std::string_view name) const {
  for (const Node* node : file().children) {
    if (node->is(Node::Kind::function) && node->name == name && node->body() != nullptr)
      return *node;
  }
  throw Error("Clang finds no kernel '{}' in the file.", one_line(name));
}

const Node* Source::record(std::string_view type) const {
  const std::vector<std::string_view> words = names_in(type);
  const bool is_tag = std::ranges::count(words, "struct") > 0;
  for (const Node& node : nodes_) {
    if (words.empty() || node.name != words.back()) continue;
    if (is_tag && node.is(Node::Kind::record) && node.first(Node::Kind::field) != nullptr)
      return &node;
    if (is_tag || !node.is(Node::Kind::type_name) || node.type->is_array || node.type->is_pointer)
      continue;
    for (const Node& part : node.all()) {
      if (part.declaration != nullptr && part.declaration->is(Node::Kind::record))
        return part.declaration;
    }
  }
  return nullptr;
}

std::vector<const Node*> reached_from(const Node& function) {
  std::set<const Node*> seen{&function};
  std::vector<const Node*> found;
  add_reached(function, seen, found);
  return found;
}

bool calls(const Node& node, const std::function<bool(std::string_view)>& is_wanted) {
  return std::ranges::any_of(reached_from(node), [&](const Node* function) {
    return std::ranges::any_of(function->all(), [&](const Node& inner) {
      return inner.is(Node::Kind::call) && inner.callee() == nullptr &&
             is_wanted(inner.callee_name());
    });
  });
}

}  // namespace embers
