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

std::vector<size_t> tokens_of(const SourceText& text, const Site& site) {
  const auto token = text.find(site.file, site.line, site.column);
  return token ? text.with_macros(*token) : std::vector<size_t>();
}

Edits edit_accesses(const SourceText& text, Sites sites, const Opening& opening) {
  struct Element {
    Access access;
    const Site* site;
    uint64_t loaded = 0, stored = 0;
  };
  std::map<TokenSpan, Element> elements;
  for (const Site& site : sites) {
    for (const Access& access : accesses_of(text, site)) {
      Element& element = elements.try_emplace(access.span, Element{access, &site}).first->second;
      // The sites of one element are its members, or else copies of one that was unrolled.
      uint64_t& bytes = site.kind == Site::Kind::store ? element.stored : element.loaded;
      const bool is_whole_struct = site.in_struct && text.is(access.span.last, "]") &&
                                   text.partner(access.span.last) == access.span.first + 1;
      bytes = is_whole_struct ? bytes + site.bytes : std::max(bytes, site.bytes);
    }
  }
  Edits edits(text);
  std::map<std::string, size_t> slots;
  for (const auto& [span, element] : elements) {
    uint64_t unit = std::bit_ceil(std::max(element.loaded, element.stored));
    while (is_strided(*element.site) && element.site->stride % static_cast<int64_t>(unit) != 0)
      unit /= 2;
    const size_t slot = slots.try_emplace(element.site->name, slots.size() % 4).first->second;
    if (const std::string start = opening(*element.site, element.access, unit, slot);
        !start.empty())
      wrap_access(text, element.access, start, edits);
  }
  if (edits.empty()) return edits;
  for (const SourceText::Function& function : text.functions)
    edits.replace(function.body.first, "{ EMBERS_LOCALS ");
  return edits;
}

std::vector<Alteration> way_of(const Edits& edits, std::string experiment) {
  if (edits.empty()) return {};
  return {{edits.apply(), std::move(experiment)}};
}

}  // namespace embers
