#include "kernel/nest/nest.hpp"

namespace embers {

const Node* exit_condition(const Node& statement) {
  if (!statement.is(Node::Kind::if_else) || statement.children.size() != 2) return nullptr;
  const std::vector<const Node*> then = statements_of(statement[1]);
  return then.size() == 1 && then[0]->is(Node::Kind::give_back) ? &statement[0] : nullptr;
}

bool names(const Node& expression, const Node& variable) {
  return expression.bare().is(Node::Kind::name) && expression.bare().declaration == &variable;
}

bool mentions(const Node& part, const Node& variable) {
  return std::ranges::any_of(variable.uses, [&](const Node* use) { return part.holds(*use); });
}

bool may_jump_out(const Node& part) {
  return std::ranges::any_of(part.all(), [&](const Node& node) {
    if (!node.is(Node::Kind::leave, Node::Kind::next_turn))
      return node.is(Node::Kind::give_back, Node::Kind::go_to);
    const Node* target = &node;
    while (!target->is_loop() && !(target->is(Node::Kind::choice) && node.is(Node::Kind::leave)))
      target = target->parent;
    return !part.holds(*target);
  });
}

std::vector<const Node*> statements_of(const Node& statement) {
  return statement.is(Node::Kind::compound) ? statement.children : std::vector{&statement};
}

namespace {

// Of a binary operator, one side asks for the first function, and the other side for the second.
std::optional<size_t> dimension_combined(const Node& node, std::string_view symbol,
                                         std::string_view first, std::string_view second) {
  if (!node.is(Node::Kind::binary) || node.name != symbol) return std::nullopt;
  for (const size_t side : {0, 1}) {
    const std::optional<size_t> d = dimension_asked(node[side].bare(), first);
    if (d && d == dimension_asked(node[1 - side].bare(), second)) return d;
  }
  return std::nullopt;
}

}  // namespace

std::optional<size_t> dimension_asked(const Node& call, std::string_view function) {
  if (function == "start of the group")
    return dimension_combined(call, "*", "get_group_id", "get_local_size");
  if (call.is(Node::Kind::binary) && function == "get_global_id")
    return dimension_combined(call, "+", "start of the group", "get_local_id");
  if (call.is(Node::Kind::binary) && function == "get_global_size")
    return dimension_combined(call, "*", "get_num_groups", "get_local_size");
  if (!call.is(Node::Kind::call) || call.callee_name() != function) return std::nullopt;
  const double dimension = literal_value(call[1]).value_or(-1);
  return dimension >= 0 && dimension < 3 ? std::optional(static_cast<size_t>(dimension))
                                         : std::nullopt;
}

Nest::Nest(std::shared_ptr<const Source> read, std::string_view entry, LaunchPlan launch,
           SymbolValues launch_values, const std::set<std::string>& shared)
    : source(std::move(read)),
      kernel(source->kernel(entry)),
      plan_(std::move(launch)),
      values_(std::move(launch_values)) {
  values_.insert(plan_.constants.begin(), plan_.constants.end());
  const Origins origins(kernel);
  for (const Node& node : kernel.all()) {
    add_touches(node, nullptr, origins);
    if (!node.is(Node::Kind::call) || node.callee() == nullptr) continue;
    for (const Node* function : reached_from(*node.callee())) {
      for (const Node& inner : function->all()) add_touches(inner, &node, origins);
    }
  }
  writes_shared_buffer_ = std::ranges::any_of(touches, [&](const Touch& touch) {
    return touch.buffer == nullptr || (touch.writes && shared.contains(touch.buffer->name));
  });
  // Whether a loop is counted depends on which buffers are written, so the indices come last.
  for (Touch& touch : touches) {
    const std::optional<Address> address =
        touch.node->is_lvalue ? address_of_element(*touch.node) : std::nullopt;
    if (address && address->buffer == touch.buffer) touch.index = address->index;
  }
}

void Nest::add_touches(const Node& node, const Node* call, const Origins& origins) {
  for (const Access& access : accesses_by(node, *source)) {
    for (const Node* origin : access.origins(origins)) {
      // A pointer that is itself read or written has no origin, and nor has a literal.
      const bool is_variable =
          access.has_address() && access.target->is(Node::Kind::name, Node::Kind::cast);
      const bool is_own =
          origin != nullptr && (!origin->type->is_pointer || origin->parent != &kernel) &&
          access.form != Access::Form::image && origin->type->space != Space::local &&
          origin->type->space != Space::global;
      if (is_own || (is_variable && origin == nullptr)) continue;
      const Node& element = *access.node;
      touches.push_back({call != nullptr ? call : &element,
                         origin,
                         {},
                         access.reads,
                         access.writes,
                         call == nullptr && access.has_address() &&
                             element.is(Node::Kind::subscript, Node::Kind::unary) &&
                             element.type->is_number() &&
                             !element.user().is(Node::Kind::component, Node::Kind::subscript),
                         access.is_atomic});
    }
  }
}

std::optional<Nest::Address> Nest::address_of_element(const Node& element) const {
  const Node& node = element.bare();
  if (node.is(Node::Kind::member))
    return node[0].type->is_pointer ? address_of_pointer(node[0]) : address_of_element(node[0]);
  if (node.is(Node::Kind::unary) && node.name == "*") return address_of_pointer(node[0]);
  if (!node.is(Node::Kind::subscript)) return std::nullopt;
  std::optional<Address> address = address_of_pointer(node[0]);
  if (address) address->index = address->index + value_of(node[1]);
  return address;
}

std::optional<Nest::Address> Nest::address_of_pointer(const Node& pointer) const {
  const Node& node = pointer.bare();
  if (!node.type->is_pointer ||
      (pointer.name == "BitCast" && pointer.type->plain != node.type->plain))
    return std::nullopt;
  if (node.is(Node::Kind::name) && node.declaration != nullptr) {
    const Node& variable = *node.declaration;
    if (variable.is(Node::Kind::parameter) &&
        std::ranges::none_of(variable.uses, [](const Node* use) { return may_change(*use); }))
      return Address{&variable, 0};
    const Node* value = definition_of(variable);
    return value != nullptr ? address_of_pointer(*value) : std::nullopt;
  }
  if (node.is(Node::Kind::unary) && node.name == "&" && node[0].bare().is(Node::Kind::subscript))
    return address_of_element(node[0]);
  if (!node.is(Node::Kind::binary) || (node.name != "+" && node.name != "-")) return std::nullopt;
  std::optional<Address> address = address_of_pointer(node[0]);
  if (address) address->index = address->index + value_of(node[1]) * (node.name == "+" ? 1 : -1);
  return address;
}

bool Nest::is_set_before(const Node& use, const Node& scope) {
  const Node& variable = *use.declaration;
  const auto sets = [&](const auto& self, const Node& statement) -> bool {
    if (statement.is(Node::Kind::for_loop)) return self(self, statement[0]);
    if (statement.is(Node::Kind::binary) && statement.name == ",")
      return self(self, statement[0]) || self(self, statement[1]);
    return statement.is(Node::Kind::assignment) && statement.name == "=" &&
           names(statement[0], variable) && !mentions(statement[1], variable);
  };
  if (use.user().is(Node::Kind::assignment) && use.user().name == "=" && use.user()[0].holds(use))
    return true;
  for (const Node* part = &use; part != &scope; part = part->parent) {
    const Node& whole = *part->parent;
    if (whole.is(Node::Kind::for_loop) && part != &whole[0] && sets(sets, whole[0])) return true;
    // A label may be jumped to.
    if (!whole.is(Node::Kind::compound) || whole.first(Node::Kind::label) != nullptr) continue;
    if (std::ranges::any_of(whole.children, [&](const Node* earlier) {
          return earlier < part && sets(sets, *earlier);
        }))
      return true;
  }
  return false;
}

const Node* Nest::definition_of(const Node& variable) const {
  if (!variable.is(Node::Kind::variable) || variable.type->has("volatile") ||
      variable.type->is_array)
    return nullptr;
  const Node* value =
      !variable.children.empty() && !variable[0].is(Node::Kind::other) ? &variable[0] : nullptr;
  const bool is_initialised = value != nullptr;
  for (const Node* use : variable.uses) {
    if (!is_initialised && (!kernel.holds(*use) || !is_set_before(*use, kernel))) return nullptr;
    if (!may_change(*use)) continue;
    if (value != nullptr || use->user().name != "=") return nullptr;
    value = &use->user()[1];
  }
  return value != nullptr && !mentions(*value, variable) ? value : nullptr;
}

bool Nest::is_written(const Node* buffer) const {
  return std::ranges::any_of(touches, [&](const Touch& touch) {
    return touch.writes && (touch.buffer == buffer || writes_shared_buffer_);
  });
}

std::vector<const Touch*> Nest::touches_in(const Node& part) const {
  std::vector<const Touch*> found;
  for (const Touch& touch : touches) {
    if (part.holds(*touch.node)) found.push_back(&touch);
  }
  return found;
}

bool Nest::has_only_plain_effects(const Node& part) const {
  for (const Node* function : reached_from(part)) {
    for (const Node& node : function->all()) {
      // A function that is only declared may do anything.
      const bool is_unseen = node.is(Node::Kind::call) && node.callee() == nullptr &&
                             node[0].bare().declaration != nullptr;
      if (is_unseen || node.is(Node::Kind::assembly, Node::Kind::go_to, Node::Kind::closure) ||
          node.type->has("volatile"))
        return false;
    }
  }
  return !calls(part, [](std::string_view name) {
    return meets_group(name) || name == "printf" || name.starts_with("atom") ||
           name.starts_with("async_") || name.starts_with("enqueue_") || name.ends_with("fence") ||
           name.ends_with("_pipe") || name.find("sub_group") != std::string_view::npos;
  });
}

bool Nest::is_repeatable(const Node& expression) const {
  for (const Node& node : expression.all()) {
    if (node.is(Node::Kind::assignment, Node::Kind::statements) ||
        (node.is(Node::Kind::unary) && (node.name == "++" || node.name == "--")))
      return false;
    const Node* variable = node.is(Node::Kind::name) ? node.declaration : nullptr;
    if (variable != nullptr && kernel.holds(*variable) && definition_of(*variable) == nullptr &&
        std::ranges::any_of(variable->uses, [](const Node* use) { return may_change(*use); }))
      return false;
  }
  return has_only_plain_effects(expression) &&
         std::ranges::none_of(touches_in(expression),
                              [&](const Touch* touch) { return is_written(touch->buffer); });
}

bool Nest::assume_apart(LaunchPlan& to) const {
  if (writes_shared_buffer_) return false;
  const auto is_buffer = [](const Node* parameter) {
    return parameter->type->is_pointer && parameter->type->space != Space::local;
  };
  for (const Touch& touch : touches) {
    if (touch.writes && touch.buffer->is(Node::Kind::parameter) && is_buffer(touch.buffer) &&
        std::ranges::count_if(kernel.parameters(), is_buffer) > 1)
      to.apart.insert(touch.buffer->name);
  }
  return true;
}

LaunchPlan Nest::plan() const {
  LaunchPlan all = plan_;
  all.constants.insert(macros_.begin(), macros_.end());
  return all;
}

}  // namespace embers
