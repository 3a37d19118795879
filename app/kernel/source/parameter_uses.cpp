#include "kernel/source/parameter_uses.hpp"

#include <algorithm>

#include "kernel/source/accesses.hpp"

namespace embers {
namespace {

void add_use(const Access& access, ParameterUse& use) {
  const Node& node = *access.node;
  use.is_counter |= access.is_atomic;
  if (access.form == Access::Form::vector)
    use.widest = std::max(use.widest, static_cast<uint64_t>(VectorCall(node).step));
  if (access.form == Access::Form::image) {
    const std::string& name = node.callee_name();
    use.pixels.insert(name.ends_with("ui") ? Scalar::Kind::unsigned_whole
                                           : (name.ends_with('i') ? Scalar::Kind::signed_whole
                                                                  : Scalar::Kind::real));
  }
  use.is_by_group |= access.writes && node.is(Node::Kind::subscript) &&
                     node[1].bare().is(Node::Kind::call) &&
                     node[1].bare().callee_name() == "get_group_id";
}

}  // namespace

ParameterUse use_of(const Source& source, std::string_view kernel, std::string_view parameter) {
  const Origins origins(source.kernel(kernel));
  const auto is_wanted = [&](const Node* origin) {
    return origin != nullptr && origin->is(Node::Kind::parameter) && origin->name == parameter;
  };
  ParameterUse use;
  for (const Node* function : reached_from(source.kernel(kernel))) {
    for (const Node& node : function->all()) {
      for (const Access& access : accesses_by(node, source)) {
        if (std::ranges::any_of(access.origins(origins), is_wanted)) add_use(access, use);
      }
    }
  }
  return use;
}

}  // namespace embers
