#include "kernel/nest/phases.hpp"

namespace embers {
namespace {

const Node& own_part(const Line& line) {
  return line.guard != nullptr ? *line.guard : *line.statement;
}

}  // namespace

Phases::Phases(const Nest& nest, const Outline& outline, size_t first, const std::set<size_t>& cuts,
               const std::set<const Node*>& kept)
    : nest_(nest), outline_(outline), first_(first), cuts_(cuts) {
  std::multiset<std::string> declared;
  for (const Node* parameter : nest.kernel.parameters()) declared.insert(parameter->name);
  for (size_t at = 0; at < outline.lines.size(); ++at) {
    const Node& statement = *outline.lines[at].statement;
    if (!statement.is(Node::Kind::declarations)) continue;
    for (const Node* variable : statement.children) declared.insert(variable->name);
    const auto cut = cuts.upper_bound(at);
    const auto must_last = [&](const Node* variable) {
      // A guard is tested again in each later phase.
      const bool is_needed =
          cut != cuts.end() &&
          std::ranges::any_of(std::span(outline.lines).subspan(at), [&](const Line& line) {
            return (line.guard != nullptr || &line >= outline.lines.data() + *cut ||
                    statement.children.size() > 1 ||
                    line.statement->is(Node::Kind::declarations, Node::Kind::assignment)) &&
                   mentions(own_part(line), *variable);
          });
      return kept.contains(variable) || (is_needed && !can_repeat(*variable, *cut));
    };
    if (at < first || std::ranges::none_of(statement.children, must_last)) continue;
    split_.insert(at);
    for (const Node* variable : statement.children) {
      carried.push_back(variable);
      is_possible &= variable->is(Node::Kind::variable) && !variable->type->is_pointer &&
                     !variable->type->is_array && !spelt_type(*nest.source, *variable).empty() &&
                     variable->first(Node::Kind::list) == nullptr &&
                     (variable->children.empty() || Source::is_spelt_out((*variable)[0]));
    }
  }
  for (const Node* variable : carried) is_possible &= declared.count(variable->name) == 1;
}

// As in C89, where a variable gets its one value after its declaration.
const Node* Phases::variable_defined_by(const Node& statement) const {
  const Node* variable = statement.is(Node::Kind::assignment) && statement[0].is(Node::Kind::name)
                             ? statement[0].declaration
                             : nullptr;
  return variable != nullptr && nest_.definition_of(*variable) == &statement[1] &&
                 nest_.is_repeatable(statement[1]) && nest_.touches_in(statement).empty()
             ? variable
             : nullptr;
}

bool Phases::can_repeat(const Node& variable, size_t cut) const {
  if (!variable.children.empty() &&
      (!nest_.is_repeatable(variable[0]) ||
       (!nest_.touches_in(variable).empty() && !variable.type->is_pointer)))
    return false;
  if (std::ranges::none_of(variable.uses, [](const Node* use) { return may_change(*use); }) ||
      std::ranges::any_of(std::span(outline_.lines).first(cut), [&](const Line& line) {
        return variable_defined_by(*line.statement) == &variable;
      }))
    return true;
  return std::ranges::all_of(outline_.lines, [&](const Line& line) {
    const bool is_later = &line >= outline_.lines.data() + cut || line.guard != nullptr ||
                          line.statement->is(Node::Kind::declarations) ||
                          variable_defined_by(*line.statement) != nullptr;
    return !is_later || std::ranges::all_of(variable.uses, [&](const Node* use) {
      return !own_part(line).holds(*use) ||
             (line.statement->is_loop() && Nest::is_set_before(*use, own_part(line)));
    });
  });
}

void Phases::write(Code& code, size_t line, const Edits& edits) const {
  const Line& own = outline_.lines.at(line);
  const Source& source = *nest_.source;
  code.paste_notes(own.notes);
  if (own.guard != nullptr) return code.open("if ({})", Outline::condition_of(source, own, edits));
  // A declaration that only later phases use is made there.
  const size_t cut = cuts_.upper_bound(line) == cuts_.end() ? 0 : *cuts_.upper_bound(line);
  const bool is_for_later = cut > 0 && line >= first_ &&
                            own.statement->is(Node::Kind::declarations) && !split_.contains(line) &&
                            !needed_by(line + 1, statements(line + 1, cut)).contains(line) &&
                            !has_side_effects(*own.statement);
  if (is_for_later) return;
  if (!split_.contains(line)) return code.paste(own.span, edits);
  const Node* last = nullptr;
  for (const Node* variable : own.statement->children)
    last = variable->children.empty() ? last : variable;
  for (const Node* variable : own.statement->children) {
    if (!variable->children.empty())
      code.line("{}{} = {};{}", variable->name, subscript,
                edits.apply(source.text(), (*variable)[0].span),
                variable == last ? source.text_of({own.statement->span.end, own.span.end}) : "");
  }
}

std::vector<const Node*> Phases::statements(size_t begin, size_t end) const {
  std::vector<const Node*> list;
  for (size_t at = begin; at < end; ++at) list.push_back(&own_part(outline_.lines.at(at)));
  return list;
}

std::set<size_t> Phases::needed_by(size_t line, std::vector<const Node*> users) const {
  std::set<size_t> needed;
  for (size_t at = line; at-- > first_;) {
    const Node& statement = *outline_.lines[at].statement;
    const Node* defined = variable_defined_by(statement);
    const bool is_declared_within = defined != nullptr &&
                                    defined > outline_.lines[first_].statement &&
                                    std::ranges::count(carried, defined) == 0;
    if ((!statement.is(Node::Kind::declarations) && !is_declared_within) || split_.contains(at))
      continue;
    const auto is_used = [&](const Node* variable) {
      return std::ranges::any_of(users,
                                 [&](const Node* user) { return mentions(*user, *variable); });
    };
    if (is_declared_within ? !is_used(defined) : std::ranges::none_of(statement.children, is_used))
      continue;
    needed.insert(at);
    users.push_back(&statement);
  }
  return needed;
}

void Phases::repeat(Code& code, size_t line, std::vector<const Node*> users, const Edits& edits,
                    bool has_guards) const {
  const std::span<const Line> lines = std::span(outline_.lines).first(line);
  for (const Line& own : lines) {
    if (own.guard != nullptr && has_guards) users.push_back(own.guard);
  }
  const std::set<size_t> needed = needed_by(line, users);
  for (size_t at = first_; at < line; ++at) {
    if (needed.contains(at)) code.paste(nest_.source->statement_span(*lines[at].statement), edits);
    if (lines[at].guard != nullptr && has_guards)
      code.open("if ({})", Outline::condition_of(*nest_.source, lines[at], edits));
  }
}

}  // namespace embers
