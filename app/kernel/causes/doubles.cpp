// Arithmetic in double precision, which most GPUs do far more slowly.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

constexpr const char* doubles_remedy =
    "If single precision is enough, make the variables float. One constant is enough to cause "
    "this, so write 0.5f for 0.5, and M_PI_F for M_PI.";

// Data keeps its type: only variables, casts and the values of functions change.
Edits narrow(const SourceText& text) {
  const auto narrowed = [](std::string_view type) {
    if (type.starts_with("convert_double")) return fmt::format("convert_float{}", type.substr(14));
    const bool is_double = type.starts_with("double") &&
                           type.find_first_not_of("0123456789", 6) == std::string_view::npos;
    return is_double ? fmt::format("float{}", type.substr(6)) : std::string();
  };
  std::map<std::string_view, std::string> aliases;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.is(at, "typedef") && !narrowed(text[at + 1].text).empty())
      aliases[text[at + 2].text] = narrowed(text[at + 1].text);
    if (text.is(at, "define") && !narrowed(text[at + 2].text).empty())
      aliases[text[at + 1].text] = narrowed(text[at + 2].text);
  }
  Edits edits(text);
  for (const SourceText::Function& function : text.functions) {
    for (size_t at = function.is_kernel ? function.body.first : function.parameters.first - 2;
         at < function.body.last; ++at) {
      const std::string type =
          aliases.contains(text[at].text) ? aliases[text[at].text] : narrowed(text[at].text);
      const bool is_data = text.is(at + 1, "*") || text.is(at + 2, "[") ||
                           (text.is(at + 1, "const") && text.is(at + 2, "*"));
      if (!type.empty() && !is_data) edits.replace(at, type);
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

  std::vector<Alteration> alterations(const SourceText& text, Sites, size_t) const override {
    const std::string option = "-cl-single-precision-constant";
    auto ways = way_of(narrow(text), "with float variables and " + option);
    ways.push_back({std::string(text.source), "with the build option " + option});
    for (Alteration& way : ways) way.options = option;
    ways[0].may_be_safe = true;  // a second one does less than the remedy asks for
    return ways;
  }

  std::optional<Pattern> seen_at(const SourceText& text, size_t at,
                                 const Site& site) const override {
    const std::string& word = site.name;
    const bool is_constant = !text[at].is_name() && word.size() > 1 && word[0] != '"' &&
                             word[0] != '\'' && word.find('.') != std::string::npos &&
                             word.find_first_of("fFh") == std::string::npos;
    if (!is_constant && word != "double") return std::nullopt;
    return Pattern{.text = fmt::format("This line has {}, which is in double precision.", word),
                   .remedy = doubles_remedy};
  }
};

}  // namespace

const Cause* doubles_cause() { return the_cause<Doubles>(); }

}  // namespace embers
