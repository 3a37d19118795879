#include "kernel/nest/outline.hpp"

#include "base/files/kernel_file.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

std::string negation(const Source& source, const Node& condition, const Edits& edits) {
  const auto text_of = [&](const Node& part) { return edits.apply(source.text(), part.span); };
  const Node& node = condition.bare();
  const auto has_own_text = [](const Node* part) { return Source::is_spelt_out(*part); };
  if (node.is(Node::Kind::binary) && std::ranges::all_of(node.children, has_own_text)) {
    if (node.name == "||")
      return negation(source, node[0], edits) + " && " + negation(source, node[1], edits);
    static const std::map<std::string, std::string> opposites{
        {"<", ">="}, {"<=", ">"}, {">", "<="}, {">=", "<"}, {"==", "!="}, {"!=", "=="}};
    if (opposites.contains(node.name) && !node[0].type->is_real())
      return fmt::format("{} {} {}", text_of(node[0]), opposites.at(node.name), text_of(node[1]));
  }
  return "!(" + text_of(condition) + ")";
}

// Its whole lines, without the braces that the outline writes for itself.
std::string notes_in(std::string_view gap) {
  std::string notes;
  for (size_t at = 0, end = 0; (end = gap.find('\n', at)) != std::string_view::npos; at = end + 1) {
    std::string line(gap.substr(at, end - at));
    const size_t first = line.find_first_not_of(" \t){}");
    const bool has_brace = line.substr(0, first).find_first_of("){}") != std::string::npos;
    if (first == std::string::npos && (at == 0 || has_brace)) continue;
    notes += (at == 0 || has_brace ? line.substr(first) : line) + "\n";
  }
  return notes;
}

bool add_lines(const Nest& nest, const Node& block, size_t& done, Outline& outline) {
  const Source& source = *nest.source;
  const std::string_view text = source.text();
  const std::vector<const Node*> statements = statements_of(block);
  for (const Node* statement : statements) {
    Line line{statement, exit_condition(*statement), true, source.statement_span(*statement)};
    const bool encloses = line.guard == nullptr && statement == statements.back() &&
                          statement->is(Node::Kind::if_else) && statement->children.size() == 2;
    if (encloses)
      std::tie(line.guard, line.leaves, line.span.end) =
          std::tuple(&(*statement)[0], false, (*statement)[0].span.end);
    if (line.guard != nullptr &&
        (!nest.is_repeatable(*line.guard) || !Source::is_spelt_out(*line.guard)))
      std::tie(line.guard, line.span) = std::pair(nullptr, source.statement_span(*statement));
    if (line.span.begin < done || !Source::is_spelt_out(*statement) ||
        (line.guard == nullptr && may_jump_out(*statement)))
      return false;
    line.notes = notes_in(text.substr(done, line.span.begin - done));
    const std::string_view rest =
        text.substr(line.span.end, text.find('\n', line.span.end) - line.span.end);
    if (line.guard == nullptr && (trim(rest).starts_with("//") ||
                                  (trim(rest).starts_with("/*") && trim(rest).ends_with("*/"))))
      line.span.end += rest.size();
    done = line.span.end;
    outline.lines.push_back(line);
    if (encloses && line.guard != nullptr) return add_lines(nest, (*statement)[1], done, outline);
  }
  return true;
}

}  // namespace

std::string Outline::condition_of(const Source& source, const Line& guard, const Edits& edits) {
  return guard.leaves ? negation(source, *guard.guard, edits)
                      : edits.apply(source.text(), guard.guard->span);
}

size_t Outline::first_guard() const {
  return static_cast<size_t>(
      std::ranges::find_if(lines, [](const Line& line) { return line.guard != nullptr; }) -
      lines.begin());
}

bool stands_alone(const Nest& nest) {
  const Node& kernel = nest.kernel;
  const std::string head = nest.source->text_of({kernel.span.begin, kernel.body()->span.begin});
  if (!kernel.uses.empty() || head.find("work_group_size") != std::string::npos ||
      nest.source->text()[kernel.body()->span.begin] != '{')
    return false;
  const size_t dimensions = nest.plan().sides.size();
  // A question for its place in a branch that was left out could not be rewritten.
  const std::string code = kernel_file_of("", nest.source->text_of(kernel)).code;
  if (code.find("\n#") != std::string::npos &&
      std::ranges::count_if(names_in(code), [](std::string_view name) {
        return name.starts_with("get_");
      }) != std::ranges::count_if(kernel.all(), [](const Node& node) {
        return node.is(Node::Kind::name) && node.name.starts_with("get_");
      }))
    return false;
  for (const Node* function : reached_from(kernel)) {
    const Node* place = nullptr;  // the last expression that asked for one
    for (const Node& node : function->all()) {
      if (node.type->space == Space::local || node.is(Node::Kind::assembly, Node::Kind::closure))
        return false;
      for (const char* question : {"get_global_id", "get_global_size"}) {
        const std::optional<size_t> dimension = dimension_asked(node, question);
        if (dimension >= dimensions) return false;  // a new launch might have it
        if (dimension) place = &node;
      }
      if (place == &node && (function != &kernel || !Source::is_spelt_out(node))) return false;
      if (!node.is(Node::Kind::call) || node.callee() != nullptr ||
          (place != nullptr && place->holds(node)))
        continue;
      const std::string& name = node.callee_name();
      if ((name.starts_with("get_") && !name.starts_with("get_image")) || meets_group(name) ||
          name == "printf" || name.find("group") != std::string::npos ||
          node[0].bare().declaration != nullptr)
        return false;
    }
  }
  return true;
}

std::optional<Outline> outline_of(const Nest& nest) {
  const Node& body = *nest.kernel.body();
  Outline outline;
  size_t done = body.span.begin + 1;
  if (!add_lines(nest, body, done, outline)) return std::nullopt;
  outline.last_notes =
      notes_in(std::string_view(nest.source->text()).substr(done, body.span.end - 1 - done));
  if (trim(outline.last_notes).empty()) outline.last_notes.clear();
  std::string notes = outline.last_notes;
  for (const Line& line : outline.lines) notes += line.notes;
  for (const std::string_view note : split(notes, '\n')) {
    if (note.starts_with('#') && !note.starts_with("#pragma")) return std::nullopt;
  }
  return outline;
}

std::vector<const Node*> calls_of(const Nest& nest, std::string_view function, size_t dimension) {
  std::vector<const Node*> found;
  for (const Node& node : nest.kernel.all()) {
    if (dimension_asked(node, function) == dimension) found.push_back(&node);
  }
  return found;
}

std::optional<Polynomial> guarded_count(const Nest& nest, size_t dimension) {
  if (nest.touches.empty() || !calls_of(nest, "get_global_size", dimension).empty())
    return std::nullopt;
  const Polynomial id = Polynomial::symbol(Nest::id_symbol(dimension));
  const std::optional<int64_t> launched = nest.in_launch(nest.plan().sides.at(dimension).count);
  std::optional<Polynomial> least;
  for (const Polynomial& fact : nest.facts_at(*nest.touches.front().node)) {
    const Polynomial count = fact + id + 1;
    const int64_t value = nest.in_launch(count).value_or(0);
    if (value > 0 && value <= (least ? nest.in_launch(*least) : launched) &&
        std::ranges::all_of(nest.touches, [&](const Touch& touch) {
          return std::ranges::count(nest.facts_at(*touch.node), fact) > 0;
        }))
      least = count;
  }
  return least;
}

bool fit_side(const Nest& nest, LaunchPlan& plan, size_t dimension, int64_t group,
              int64_t per_item) {
  LaunchPlan::Side& side = plan.sides.at(dimension);
  if (const auto count = side.is_guarded ? std::nullopt : guarded_count(nest, dimension)) {
    if (!(side.count - *count).value()) plan.assume(side.count - *count);
    side = {*count, 0, 1, true};
  }
  std::tie(side.group, side.per_item) = std::pair(group, per_item);
  const int64_t count = nest.in_launch(side.count).value_or(0);
  return side.is_guarded ? side.per_group() < 2 * count || group * per_item <= 32
                         : count % side.per_group() == 0;
}

void drop_unused_sides(const Nest& nest, LaunchPlan& plan) {
  for (size_t d = plan.sides.size() - 1;
       d > 0 && nest.in_launch(plan.sides[d].count) == 1 &&
       calls_of(nest, "get_global_id", d).empty() && calls_of(nest, "get_global_size", d).empty();
       --d) {
    plan.assume(1 - plan.sides[d].count);
    plan.sides.pop_back();
  }
}

}  // namespace embers
