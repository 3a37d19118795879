#include "kernel/source/accesses.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "kernel/source/values.hpp"

namespace embers {
namespace {

using Lanes = std::vector<int>;

// Which components of the innermost vector an expression such as v.hi.x has.
Lanes lanes_of(const Node& part, const Source& source) {
  const Node& node = part.bare();
  Lanes all(node.type->is_pointer ? 16 : static_cast<size_t>(node.type->width));
  std::iota(all.begin(), all.end(), 0);
  if (!node.is(Node::Kind::component)) return all;

  Lanes whole = lanes_of(node[0], source);
  if (whole.size() == 3) whole.push_back(3);
  const std::string rest = source.text_of({node[0].span.end, node.span.end});
  if (node.ends_in_macro || names_in(rest).empty()) return whole;  // a macro hides which
  const std::string letters = lower_case(names_in(rest).at(0));
  Lanes own;
  for (size_t i = 0; i < all.size(); ++i) {
    size_t at = 0;
    if (letters == "lo" || letters == "hi") {
      at = i + (letters == "hi" ? all.size() : 0);
    } else if (letters == "even" || letters == "odd") {
      at = 2 * i + (letters == "odd" ? 1 : 0);
    } else {
      at = letters[0] == 's' ? std::string_view("0123456789abcdef").find(letters.at(i + 1))
                             : std::string_view("xyzwrgba").find(letters.at(i)) % 4;
    }
    own.push_back(whole.at(at));
  }
  return own;
}

// Those that are taken of this vector where it stands.
uint32_t components_taken(const Node& vector, const Source& source) {
  const Node* part = &vector;
  while (part->user().is(Node::Kind::component)) part = &part->user();
  if (part->user().is(Node::Kind::subscript) && part->type->width > 1) return 0;
  if (part == &vector) return ~0U;
  uint32_t bits = 0;
  for (const int lane : lanes_of(*part, source)) bits |= 1U << lane;
  return bits;
}

// A compiler loads only those parts of a variable's first value that are used.
void narrow_to_uses(Access& access, const Node& load, const Source& source) {
  const Node& variable = load.user();
  if (!variable.is(Node::Kind::variable) || variable.uses.empty()) return;
  if (load.type->width > 1 && access.components == ~0U) {
    access.components = 0;
    for (const Node* use : variable.uses) access.components |= components_taken(*use, source);
  }
  if (load.type->is_number() || load.type->is_pointer) return;
  std::set<std::string> members;
  for (const Node* use : variable.uses) {
    if (!use->user().is(Node::Kind::member) || use->user().name.empty()) return;
    members.insert(use->user().name);
  }
  access.members.assign(members.begin(), members.end());
  access.in_struct = true;
}

bool is_packed(const Node& lvalue) {
  const Node& node = lvalue.bare();
  if (!node.is(Node::Kind::member, Node::Kind::subscript)) return false;
  const Node* field = node.declaration;
  return (field != nullptr && (field->first(Node::Kind::packed_mark) != nullptr ||
                               field->parent->first(Node::Kind::packed_mark) != nullptr)) ||
         (!node[0].bare().type->is_pointer && is_packed(node[0]));
}

// A component has no address, and that of a packed member may not be followed.
Access element_access(const Node& lvalue, const Source& source) {
  using enum Node::Kind;
  const Node* element = &lvalue.bare();
  while (element->is(component) || (element->is(subscript) && (*element)[0].type->width > 1)) {
    element = (*element)[0].is_lvalue ? &(*element)[0].bare() : (*element).children[0];
  }
  Access access{.components = components_taken(*element, source)};
  while (element->is_lvalue && is_packed(*element)) {
    element = (*element)[0].bare().type->is_pointer ? element->children[0] : &(*element)[0].bare();
    access.components = 0;
  }
  access.node = access.target = element;
  for (const Node* part = element; part->is(member, subscript); part = &(*part)[0].bare())
    access.in_struct |= part->is(member);
  access.in_struct |=
      element->is_lvalue && !element->type->is_number() && !element->type->is_pointer;
  return access;
}

std::vector<Access> call_accesses(const Node& call, const Source& source) {
  using Form = Access::Form;
  const std::string& name = call.callee_name();
  const auto arguments = call.arguments();
  if (call.callee() != nullptr || arguments.empty()) return {};

  if (name.starts_with("read_image") || name.starts_with("write_image"))
    return {{Form::image, &call, arguments[0], name[0] == 'r', name[0] == 'w'}};
  if (name.starts_with("async_work_group_") && arguments.size() >= 4)
    return {{Form::copy, &call, arguments[0], false, true},
            {Form::copy, &call, arguments[1], true}};
  if ((name.starts_with("atomic_") || name.starts_with("atom_")) &&
      arguments[0]->type->is_pointer) {
    const bool stores = name.starts_with("atomic_store") || name.starts_with("atomic_flag_clear") ||
                        name == "atomic_init";
    return {{Form::pointer, &call, arguments[0], !stores, !name.starts_with("atomic_load"), true}};
  }
  if (!arguments.back()->type->is_pointer) return {};
  if (name.starts_with("vload") || name.starts_with("vstore")) {
    Access access{Form::vector, &call, arguments.back(), name[1] == 'l', name[1] == 's'};
    if (access.reads) access.components = components_taken(call, source);
    if (access.reads) narrow_to_uses(access, call, source);
    return {access};
  }
  if (std::ranges::count(name_list("sincos", "fract", "modf", "frexp", "remquo", "lgamma_r"),
                         name) > 0)
    return {{Form::pointer, &call, arguments.back(), false, true}};
  return {};
}

}  // namespace

std::vector<Access> accesses_by(const Node& node, const Source& source) {
  using enum Node::Kind;
  if (node.is(call)) return call_accesses(node, source);
  if (node.children.empty() || !node[0].is_lvalue) return {};
  const bool loads = node.name == "LValueToRValue" || node.is(as_type);
  if (!loads && !(node.is(assignment, unary) && is_written(node[0]))) return {};

  Access access = element_access(node[0], source);
  access.reads = node.name != "=";
  access.writes = !loads;
  if (loads && access.node == &node[0].bare()) narrow_to_uses(access, node, source);
  return {access};
}

VectorCall::VectorCall(const Node& call)
    : offset(call[call.children.size() - 2]), pointer(*call.children.back()) {
  const std::string& name = call.callee_name();
  const size_t digits = name.find_first_of("123456789");
  if (digits != std::string::npos) width = std::atoi(&name[digits]);
  is_half = name.find("_half") != std::string::npos;
  step = width == 3 && name.find("a_half") != std::string::npos ? 4 : width;
}

bool meets_group(std::string_view function) {
  return function == "barrier" || function == "wait_group_events" ||
         function.starts_with("work_group_");
}

}  // namespace embers
