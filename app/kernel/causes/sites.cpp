#include "kernel/causes/sites.hpp"

#include <bit>

#include "base/text.hpp"

namespace embers {

double array_sum(const Site& site, const Counts& counts,
                 const std::function<double(const Site&)>& figure) {
  double sum = 0;
  for (const Site& other : counts.sites) {
    if (other.kind == site.kind && other.space == site.space && other.name == site.name)
      sum += figure(other);
  }
  return sum;
}

std::string about(double value) {
  return value >= 10 || std::abs(value - std::round(value)) < 0.05
             ? fmt::format("{}", fmt::group_digits(std::llround(value)))
             : fmt::format("{:.1f}", value);
}

std::string array_of(const Site& site) {
  return site.name.empty() ? "an array" : fmt::format("'{}'", one_line(site.name));
}

std::string count_for_each_item(const Pattern& pattern, const Counts& counts) {
  double sum = 0;
  for (const Site& site : pattern.sites) sum += site.lanes;
  return (counts.is_partial ? "at least " : "") + about(sum / static_cast<double>(counts.items));
}

std::string neighbours_text(const Site& site) {
  return fmt::format("Neighbouring work-items {} {} {}",
                     site.kind == Site::Kind::store ? "write" : "read", array_of(site),
                     is_strided(site) ? format_whole(std::abs(site.stride)) + " bytes apart"
                                      : "at scattered places");
}

std::vector<const Node*> nodes_of(const Source& source, Sites sites) {
  std::set<const Node*> nodes;
  for (const Site& site : sites) nodes.insert(&source[site.node]);
  return {nodes.begin(), nodes.end()};
}

Edits edit_accesses(const Contest& contest, Sites sites, const Opening& opening) {
  struct Element {
    const Site* site;
    uint64_t loaded = 0, stored = 0;
  };
  std::map<size_t, Element> elements;
  for (const Site& site : sites) {
    Element& element = elements.try_emplace(site.node, Element{&site}).first->second;
    // The sites of one element in one array are its members.
    if (site.name == element.site->name)
      (site.kind == Site::Kind::store ? element.stored : element.loaded) += site.bytes;
  }

  Edits edits;
  std::map<std::string, size_t> slots;
  for (const auto& [index, element] : elements) {
    uint64_t unit = std::bit_ceil(std::max(element.loaded, element.stored));
    while (is_strided(*element.site) && element.site->stride % static_cast<int64_t>(unit) != 0)
      unit /= 2;
    const size_t slot = slots.try_emplace(element.site->name, slots.size() % 4).first->second;
    const std::string start = opening(*element.site, unit, slot);
    const Node& node = (*contest.source)[index];
    if (start.empty()) continue;
    if (node.is_lvalue) edits.wrap(node.span, start + "(", "))");
    if (!node.is(Node::Kind::call) || !node.callee_name().starts_with('v')) continue;
    const VectorCall vector(node);
    edits.replace({vector.offset.span.begin, vector.pointer.span.end},
                  {"0, &" + start + "(", vector.pointer.span, fmt::format(")[{} * (", vector.step),
                   vector.offset.span, ")])"});
  }
  add_locals(contest, edits);
  return edits;
}

void add_locals(const Contest& contest, Edits& edits) {
  if (edits.empty()) return;
  for (const Node* function : reached_from(*contest.kernel)) edits.open(*function, "EMBERS_LOCALS");
}

std::vector<std::string> restrict_buffers(const Contest& contest, Edits& edits) {
  if (!contest.facts.parents.empty()) return {};
  return add_restrict(*contest.source, *contest.kernel, edits);
}

std::vector<Alteration> way_of(const Edits& edits, std::string experiment) {
  if (edits.empty()) return {};
  return {{edits, std::move(experiment)}};
}

}  // namespace embers
