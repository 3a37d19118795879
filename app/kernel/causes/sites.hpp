// What the causes on lines share: measures of a site, words for it, and edits at it.
#pragma once

#include "kernel/causes/cause.hpp"
#include "kernel/source/source_text.hpp"

namespace embers {

// Of segments or turns beyond the fewest, once there are twice as many.
inline double surplus_passes(const Site& site) {
  return site.passes >= 1.9 * site.fewest ? site.passes - site.fewest : 0;
}
inline bool is_plain_access(const Site& site, Site::Space space) {
  return site.space == space && (site.kind == Site::Kind::load || site.kind == Site::Kind::store);
}
inline bool is_double(const Site& site) {
  return site.kind == Site::Kind::operation && site.is_real && site.bits == 64;
}
constexpr uint64_t most_cached_bytes = 64 * kibi;

// Over the accesses of the site's kind to the same array.
double array_sum(const Site& site, const Counts& counts,
                 const std::function<double(const Site&)>& figure);

std::string about(double value);
std::string array_of(const Site& site);
std::string count_for_each_item(const Pattern& pattern, const Counts& counts);
std::string neighbours_text(const Site& site);  // "Neighbouring work-items read 'a' 64 bytes apart"

// The site's own token, or those of the macro that stands there.
std::vector<size_t> tokens_of(const SourceText& text, const Site& site);

// Gets a site, how many bytes its element has in use, and a number for its array.
using Opening = std::function<std::string(const Site&, const Access&, uint64_t, size_t)>;
Edits edit_accesses(const SourceText& text, Sites sites, const Opening& opening);

// One way, or none if nothing was edited.
std::vector<Alteration> way_of(const Edits& edits, std::string experiment);

}  // namespace embers
