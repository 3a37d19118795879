// Arithmetic in double precision, which most GPUs do far more slowly.
#include "base/text.hpp"
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

constexpr const char* doubles_remedy =
    "If single precision is enough, make the variables float. One constant is enough to cause "
    "this, so write 0.5f for 0.5, and M_PI_F for M_PI.";

// Where `head` spells the type, by whatever name.
void narrow_type(const Source& source, TextSpan head, const Type& type, Edits& edits) {
  if (type.scalar != "double") return;
  const std::vector<std::string_view> spelling = names_in(type.written);
  const std::string text = source.text_of(head);
  for (const std::string_view word : names_in(text)) {
    const size_t at = head.begin + static_cast<size_t>(word.data() - text.data());
    if (std::ranges::count(spelling, word) > 0 && word != "const" && word != "volatile" &&
        !word.starts_with("__"))
      return edits.replace({at, at + word.size()},
                           {Type{.scalar = "float", .width = type.width}.number_name()});
  }
}

// Data keeps its type: only variables, casts and the values of functions change.
Edits narrow(const Source& source) {
  using enum Node::Kind;
  Edits edits;
  for (const Node* outer : source.file().children) {
    if (!outer->is(function)) continue;
    if (!outer->uses.empty())  // its result's type is that of a call
      narrow_type(source, {outer->span.begin, outer->name_at},
                  *outer->uses.front()->user().user().type, edits);
    for (const Node& node : outer->all()) {
      const bool is_own =
          node.is(variable) ? node.type->space == Space::own : outer->first(kernel_mark) == nullptr;
      if (node.is(variable, parameter) && is_own)
        narrow_type(source, {node.span.begin, node.name_at}, *node.type, edits);
      if (node.is(cast))
        narrow_type(source, {node.span.begin, source.text().find(')', node.span.begin)}, *node.type,
                    edits);
      if (node.is(call) && node.callee_name().starts_with("convert_double"))
        edits.replace(node[0].span, {"convert_float" + node.callee_name().substr(14)});
    }
  }
  return edits;
}

struct Doubles : LineCause {
  Doubles() : LineCause({"double", "Double precision", Work::Lean::arithmetic}) {
    rules.alters_all_lines = true;
  }

  double cost(const Site& site, const Counts& /*counts*/) const override {
    return is_double(site) ? site.warps * (site.width * double_slots + 4 * costly_slots(site)) : 0;
  }

  void describe(Pattern& pattern, const Site& /*leader*/, const Counts& counts,
                WarpShape /*warp*/) const override {
    pattern.text = fmt::format(
        "This line computes in double precision. Operations and conversions by each work-item: {}.",
        count_for_each_item(pattern, counts));
    pattern.remedy = doubles_remedy;
  }

  std::vector<Alteration> alterations(const Contest& contest, Sites) const override {
    const std::string option = "-cl-single-precision-constant";
    auto ways = way_of(narrow(*contest.source), "with float variables and " + option);
    ways.push_back({{}, "with the build option " + option});
    for (Alteration& way : ways) way.options = option;
    ways[0].may_be_safe = true;  // a second one does less than the remedy asks for
    return ways;
  }
};

}  // namespace

const Cause* doubles_cause() { return the_cause<Doubles>(); }

}  // namespace embers
