#include "kernel/probes/access_probes.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "kernel/probes/book.hpp"

namespace embers {
namespace {

std::string_view keyword_of(Space space) {
  return name_list("", "__global", "__constant", "__local", "__private")
      .at(static_cast<size_t>(space));
}

uint64_t bytes_of(const Type& type) {
  return static_cast<uint64_t>(type.bits / 8) * (type.width == 3 ? 4 : type.width);
}

bool may_be_shared(const Type& type) {
  return type.space == Space::global || type.space == Space::local || type.has("__generic");
}

bool is_value_used(const Node& expression) {
  using enum Node::Kind;
  const Node& user = expression.user();
  const bool is_condition = (user.is(if_else, choice) && user[0].span.holds(expression.span)) ||
                            (user.is_loop() && user.condition().span.holds(expression.span));
  return is_condition ||
         !(user.is(compound, if_else, label) || user.is_loop() || user.name == "ToVoid");
}

}  // namespace

std::optional<Root> AccessProbes::root_for(const Node* origin) const {
  if (origin == nullptr || !origin->is(Node::Kind::variable, Node::Kind::parameter))
    return std::nullopt;
  const Type& type = *origin->type;
  if (origin->parent == &kernel_ && (type.is_pointer || type.has("image")))
    return Root{origin, type.is_pointer && type.space != Space::none ? type.space : Space::global,
                true};
  // No statement can follow what the head of a loop declares.
  const Node* outer = origin->parent->parent;
  if (type.has("[]") || (outer != nullptr && outer->is(Node::Kind::for_loop))) return std::nullopt;
  return Root{origin, type.space == Space::none ? Space::own : type.space, false};
}

// Empty unless all are known, and lie in one space.
std::vector<size_t> AccessProbes::roots_of(const Access& access) {
  const Space space =
      access.form == Access::Form::image ? Space::global : access.target->type->space;
  const bool knows_space =
      space != Space::none && !(access.has_address() && access.target->type->is_pointer);
  std::vector<Root> found;
  for (const Node* origin : access.origins(origins_)) {
    const std::optional<Root> root = root_for(origin);
    if (!root) return {};
    if (!knows_space || root->space == space) found.push_back(*root);
  }
  std::vector<size_t> places;
  for (const Root& root : found) {
    if (root.space != found.front().space || plan_.roots.size() + found.size() > Book::most_roots)
      return {};
  }
  for (const Root& root : found) {
    const auto known = std::ranges::find(plan_.roots, root.declaration, &Root::declaration);
    places.push_back(static_cast<size_t>(known - plan_.roots.begin()));
    if (known == plan_.roots.end()) plan_.roots.push_back(root);
  }
  return places;
}

// A private variable, or such a part of one as the compiler can tell.
bool AccessProbes::is_in_registers(const Access& access) {
  using enum Node::Kind;
  const Origins::Set origins = access.origins(origins_);
  const auto is_own = [&](const Node* origin) {
    const std::optional<Root> root = root_for(origin);
    return root ? root->space == Space::own : !may_be_shared(*access.target->type);
  };
  if (origins.empty() || !std::ranges::all_of(origins, is_own)) return false;
  if (!access.has_address()) return access.form != Access::Form::vector;
  for (const Node* part = access.target; !part->is(name); part = &(*part)[0].bare()) {
    if (!part->is(member, subscript, unary) ||
        (part->is(subscript) && !steadiness_.is_steady((*part)[1])))
      return part->is(cast, call, statements) && !part->type->is_pointer;
    if (part->is(unary) && part->name != "*") return false;
    // An array's length is the first in its type.
    const Type& array = *(*part)[0].bare().type;
    if (part->is(subscript) && array.is_array &&
        literal_value((*part)[1]) >= std::atof(&array.plain[array.plain.find('[') + 1]))
      return false;
  }
  return true;
}

void AccessProbes::leave_unchecked(const Node& node) {
  if (!plan_.unchecked) plan_.unchecked = source_.place_of(node);
}

// The first arguments of EMBERS_AT or EMBERS_FITS, for a new probe.
std::string AccessProbes::opening(const Probe& probe, unsigned flags) {
  const Space space = probe.site.space;
  if (space == Space::global) flags |= Book::sinks;
  const bool is_buffer = std::ranges::all_of(probe.roots, [&](size_t root) {
    return plan_.roots[root].is_argument && space != Space::local;
  });
  if (is_buffer && !probe.is_whole)
    flags |= (probe.access.reads ? Book::reads : 0) | (probe.access.writes ? Book::writes : 0);
  std::string root = std::to_string(probe.roots.front());
  for (const size_t other : std::span(probe.roots).subspan(1))
    root = fmt::format("embers_nearer(embers, embers_at, embers_size, {}, {})", root, other);
  plan_.probes.push_back(probe);
  return fmt::format("{}, {}, {}, {}", keyword_of(space), plan_.probes.size() - 1, root, flags);
}

// For the next probe. Work-items may all store one value, and that is no race.
void AccessProbes::note_value(const Node& value) {
  const Type& type = *value.type;
  if (type.is_number())
    edits_.wrap(value.span,
                fmt::format("EMBERS_STORED({}, {}, {}, (", plan_.probes.size(), type.number_name(),
                            type.bits / 8 * type.width),
                "))");
}

void AccessProbes::probe_element(Probe probe, const Node& user) {
  const Access access = probe.access;
  const std::string plain = source_.text_of(*access.target);
  if (!access.has_address())
    return edits_.wrap(access.target->span,
                       fmt::format("EMBERS_AT({}, sizeof *embers_p, (({}) + 0), (",
                                   opening(probe, Book::traced), plain),
                       "))");
  if (user.name == "=" && probe.site.space != Space::own) note_value(user);
  probe.is_whole = !access.members.empty() && access.components != 0;
  std::string before = fmt::format("EMBERS_AT({}, sizeof *embers_p, &({}), &(",
                                   opening(probe, probe.is_whole ? 0 : Book::traced), plain);
  if (!probe.is_whole) return edits_.wrap(access.target->span, "(*" + before, ")))");

  probe.is_whole = false;
  std::string members;
  for (const std::string& member : access.members)
    members += fmt::format("EMBERS_FITS({0}, sizeof embers_whole->{1}, &embers_whole->{1}); ",
                           opening(probe, Book::traced), member);
  edits_.wrap(access.target->span,
              fmt::format("(*({{ __typeof__(&({})) embers_whole = {}", plain, before),
              fmt::format(")); {}embers_whole; }}))", members));
}

void AccessProbes::probe_vector(const Probe& probe) {
  const Node& call = *probe.access.node;
  const VectorCall vector(call);
  if (probe.access.writes) note_value(call[1]);
  const std::string before = fmt::format(
      "0, EMBERS_AT({}, {} * {}, (({}) + 0), (", opening(probe, Book::traced), vector.width,
      vector.is_half ? "2" : "sizeof *embers_p", source_.text_of(vector.pointer));
  edits_.replace({vector.offset.span.begin, vector.pointer.span.end},
                 {before, vector.pointer.span, fmt::format(") + {} * (size_t)(", vector.step),
                  vector.offset.span, "))"});
}

// One that would stray copies nothing.
void AccessProbes::probe_copy(const Probe& probe) {
  const Node& call = *probe.access.node;
  const Node& pointer = *probe.access.target;
  const bool is_strided = call.arguments().size() == 5 && probe.site.space != Space::local;
  if (has_side_effects(pointer) || has_side_effects(call[3]) ||
      (is_strided && has_side_effects(call[4])))
    return leave_unchecked(call);
  const std::string count = fmt::format("(size_t)({})", source_.text_of(call[3]));
  const std::string reach =
      is_strided ? fmt::format("(({} - 1) * ({}) + 1)", count, source_.text_of(call[4])) : count;
  edits_.wrap(call[3].span,
              fmt::format("({0} == 0 || !EMBERS_FITS({1}, ({2} * sizeof *({3})), ({3})) ? 0 : (",
                          count, opening(probe, 0), reach, source_.text_of(pointer)),
              "))");
}

// A sampler says what lies outside.
void AccessProbes::probe_image(const Probe& probe) {
  plan_.probes.push_back(probe);
  const Node& call = *probe.access.node;
  if (probe.access.writes) edits_.wrap(call.span, "(embers->is_busy = 1, ");
  if (call.arguments().size() != (probe.access.writes ? 3 : 2) || call[2].type->scalar != "int")
    return;

  const Type& type = *call[1].type;
  const std::string image = source_.text_of(call[1]);
  const auto side = [&](const char* name) {
    return fmt::format("(int)get_image_{}({})", name, image);
  };
  std::vector<std::string> sides{side("width")};
  if (!type.has("image1d")) sides.push_back(side("height"));
  if (type.has("image3d")) sides.push_back(side("depth"));
  if (type.has("_array")) sides.push_back(side("array_size"));
  sides.resize(4, "1");
  const int width = call[2].type->width;
  edits_.wrap(
      call[2].span,
      fmt::format("embers_pixel(embers, {}, {}, (int4)(({})(", plan_.probes.size() - 1,
                  probe.roots.front(), call[2].type->number_name()),
      fmt::format("){}), (int4)({})){}", width == 1 ? ", 0, 0, 0" : (width == 2 ? ", 0, 0" : ""),
                  fmt::join(sides, ", "), width == 1 ? ".x" : (width == 2 ? ".xy" : "")));
}

void AccessProbes::add(const Access& access, const Node& user, int block, const Node* loop) {
  const Type& type = *access.target->type;
  if (access.has_address() && access.target->is(Node::Kind::name) &&
      (type.is_pointer || (type.space != Space::local && type.space != Space::global)))
    return;
  if ((!access.target->is_lvalue && !type.is_pointer && access.form != Access::Form::image) ||
      is_in_registers(access))
    return;
  Probe probe{access, site_at(*access.node, source_), block, roots_of(access)};
  if (probe.roots.empty()) {
    if (may_be_shared(type)) leave_unchecked(*access.node);
    return;
  }

  Site& site = probe.site;
  site.space = plan_.roots[probe.roots.front()].space;
  site.in_struct = access.in_struct;
  site.bytes = access.has_address() ? bytes_of(type) : 0;
  site.kind = access.reads ? Site::Kind::load : Site::Kind::store;
  if (access.is_atomic && access.reads && access.writes) site.kind = Site::Kind::atomic;
  if (access.form == Access::Form::image || access.form == Access::Form::copy)
    site.kind = Site::Kind::bulk;
  probe.synchronises = access.is_atomic || (site.space == Space::global && type.has("volatile"));
  probe.is_heeded = probe.synchronises && access.reads && is_value_used(user);
  probe.counts =
      access.is_atomic &&
      std::ranges::any_of(name_list("_add", "_sub", "_inc", "_dec"), [&](std::string_view word) {
        return user.callee_name().find(word) != std::string::npos;
      });
  probe.accumulates = access.has_address() && access.writes && site.space == Space::global &&
                      loop != nullptr && !probe.synchronises &&
                      steadiness_.stays_in_place(*access.target, *loop);

  switch (access.form) {
    case Access::Form::element:
    case Access::Form::pointer:
      return probe_element(probe, user);
    case Access::Form::vector:
      return probe_vector(probe);
    case Access::Form::copy:
      return probe_copy(probe);
    case Access::Form::image:
      return probe_image(probe);
  }
}

std::map<const Node*, std::string> AccessProbes::declare_roots() {
  std::map<const Node*, std::string> openings;
  for (size_t i = 0; i < plan_.roots.size(); ++i) {
    const auto& [declaration, space, is_argument] = plan_.roots[i];
    const Node* owner = declaration->parent;
    if (is_argument && !declaration->type->is_pointer) continue;
    const std::string statement =
        is_argument ? fmt::format(" embers->starts[{}] = (size_t){};", i, declaration->name)
                    : fmt::format(" embers_declare(embers, {0}, (size_t)&{1}, sizeof {1});", i,
                                  declaration->name);
    if (owner->is(Node::Kind::declarations)) {
      edits_.wrap({owner->span.end - 1, owner->span.end}, "", statement);
    } else {
      openings[owner->is(Node::Kind::function) ? owner : nullptr] += statement;
    }
  }
  return openings;
}

}  // namespace embers
