// Changes to what a work-group keeps in local memory.
#include <fmt/ranges.h>

#include "kernel/rewrites/rewrite.hpp"

namespace embers {
namespace {

// Additions may be gathered in any order if nothing reads the counters, or what an atomic returns.
bool is_only_added_to(const Nest& nest, const Node& buffer) {
  const auto is_addition = [&](const Node* use) {
    const Node* call = use;
    for (; !call->parent->is(Node::Kind::compound, Node::Kind::if_else, Node::Kind::for_loop,
                             Node::Kind::while_loop, Node::Kind::declarations);
         call = call->parent) {
      if (call->is(Node::Kind::cast, Node::Kind::call) ||
          (call->name == "LValueToRValue") != (call == use->parent))
        return false;
    }
    const std::string_view name =
        call->is(Node::Kind::call) ? std::string_view(call->callee_name()) : "";
    const bool is_tested = !call->parent->is(Node::Kind::compound) &&
                           call != call->parent->children.back() &&
                           !(call->parent->is(Node::Kind::if_else) && call != &(*call->parent)[0]);
    return name.starts_with("atom") &&
           (name.ends_with("_inc") || name.ends_with("_add") || name.ends_with("_dec") ||
            name.ends_with("_sub")) &&
           name.find("fetch") == std::string_view::npos && !is_tested && (*call)[1].holds(*use) &&
           call->type->bits == 32 && Source::is_spelt_out(*use);
  };
  return buffer.type->is_pointer && !buffer.uses.empty() && nest.is_written(&buffer) &&
         std::ranges::all_of(buffer.uses, is_addition);
}

Offers offer_local_atomics(const Subject& subject) {
  const Nest& nest = subject.nest;
  LaunchPlan plan = nest.plan();
  drop_unused_sides(nest, plan);
  std::vector<std::pair<const Node*, int64_t>> counters;
  int64_t room = static_cast<int64_t>(std::min<uint64_t>(subject.device.local_memory_bytes, 32768));
  for (const Node* buffer : nest.kernel.parameters()) {
    const Polynomial bytes = Polynomial::symbol(bytes_symbol(buffer->name));
    const int64_t size = nest.in_launch(bytes).value_or(INT64_MAX);
    if (size > room || size < 4 || !is_only_added_to(nest, *buffer) ||
        spelt_type(*nest.source, *buffer).empty())
      continue;
    room -= size;
    plan.assume(size - bytes);
    counters.emplace_back(buffer, size / 4);
  }
  if (counters.empty() || !subject.has_free_launch() || !nest.assume_apart(plan)) return {};

  Offers offers;
  for (const int64_t parts : {16, 4, 1}) {
    Offer offer{std::to_string(parts), counters.front().first->uses.front(), "", {}, plan};
    fit_groups(
        nest, offer.plan,
        plan.sides.size() == 1 ? std::array<int64_t, 3>{256} : std::array<int64_t, 3>{64, 4, 1});
    const size_t side = std::min<size_t>(plan.sides.size() - 1, 1);
    if (!fit_side(nest, offer.plan, side, offer.plan.sides[side].group, parts)) continue;
    Code code(*nest.source, nest.kernel);
    Edits edits;
    const std::string bin = code.new_name("bin");
    const std::string item =
        plan.sides.size() == 1
            ? "get_local_id(0)"
            : fmt::format("get_local_id(1) * {} + get_local_id(0)", offer.plan.sides[0].group);
    const auto open_bins = [&](int64_t count) {
      code.open("for (int {0} = {1}; {0} < {2}; {0} += {3})", bin, item, count,
                group_items(offer.plan));
    };
    std::vector<std::string> names;
    code.line("// The work-group counts in local memory, and adds its counts once.");
    for (const auto& [buffer, count] : counters) {
      names.push_back(code.new_name("group_" + buffer->name));
      code.line("{} {} {}[{}];", code.local_word(), spelt_type(*nest.source, *buffer), names.back(),
                count);
      open_bins(count);
      code.line("{}[{}] = 0;", names.back(), bin);
      code.close();
      for (const Node* use : buffer->uses) edits.replace(use->span, {names.back()});
    }
    code.line("barrier(CLK_LOCAL_MEM_FENCE);");
    code.gap();
    if (!write_in_parts(nest, code, offer.plan, side, edits)) return {};
    code.gap();
    code.line("barrier(CLK_LOCAL_MEM_FENCE);");
    for (size_t i = 0; i < counters.size(); ++i) {
      open_bins(counters[i].second);
      code.line("if ({0}[{1}] != 0) atomic_add(&{2}[{1}], {0}[{1}]);", names[i], bin,
                counters[i].first->name);
      code.close();
    }
    require_group(nest, offer);
    code.finish(offer.edits);
    offer.text = fmt::format(
        "Gather the additions to {} in local memory, so that far fewer atomics meet in global "
        "memory.",
        counters.front().first->name);
    offers.push_back(std::move(offer));
  }
  return offers;
}

// A longer row changes nothing if the array is only ever named with both of its indices.
Offers offer_padded_tile(const Subject& subject) {
  const Source& source = *subject.nest.source;
  Offer offer{.plan = subject.nest.plan()};
  std::vector<std::string> names;
  for (const Node* node : subject.editable_nodes()) {
    if (!node->is(Node::Kind::variable) || node->type->space != Space::local ||
        std::ranges::count(node->type->plain, '[') != 2 || node->ends_in_macro)
      continue;
    const size_t close = source.text().find(']', source.text().find(']', node->name_at) + 1);
    const size_t open = source.text().rfind('[', close);
    const int length = std::atoi(&node->type->plain[node->type->plain.rfind('[') + 1]);
    const bool is_by_element = std::ranges::all_of(node->uses, [](const Node* use) {
      return use->user().name == "ArrayToPointerDecay" && !escapes(*use);
    });
    if (close >= node->span.end || length % 2 != 0 || !is_by_element || subject.on_cpu()) continue;
    const bool is_simple =
        source.text_of({open, close}).find_first_of("<>&|^?") == std::string::npos;
    offer.edits.wrap({open + 1, close}, is_simple ? "" : "(", is_simple ? " + 1" : ") + 1");
    offer.at = offer.at == nullptr ? node : offer.at;
    names.push_back(node->name);
  }
  // The tiles of another rewrite have their padding already.
  if (names.empty() || !offer.plan.keeps_launch()) return {};
  offer.text =
      fmt::format("Make the rows of {} one longer, so that a column lies in different banks.",
                  fmt::join(names, " and "));
  return {offer};
}

}  // namespace

const Rewrite local_atomics{"local-atomics", "gathering atomics in local memory",
                            Rewrite::Stage::groups, "atomics", offer_local_atomics};
const Rewrite padded_tile{"pad-tile", "padding a tile", Rewrite::Stage::padding, "bank-conflicts",
                          offer_padded_tile};

}  // namespace embers
