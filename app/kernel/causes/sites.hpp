// What the causes on lines share: measures of a site, words for it, and edits at it.
#pragma once

#include "kernel/causes/cause.hpp"
#include "kernel/source/accesses.hpp"
#include "kernel/source/values.hpp"

namespace embers {

// Of segments or turns beyond the fewest, once there are twice as many.
inline double surplus_passes(const Site& site) {
  return site.passes >= 1.9 * site.fewest ? site.passes - site.fewest : 0;
}
inline bool is_plain_access(const Site& site, Space space) {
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

// Each once, though a line that changes an element has a site for its load and one for its store.
std::vector<const Node*> nodes_of(const Source& source, Sites sites);
// What goes before an element, from its site, how many bytes it has in use, and a number for its
// array.
using Opening = std::function<std::string(const Site&, uint64_t, size_t)>;
Edits edit_accesses(const Contest& contest, Sites sites, const Opening& opening);
// Gives each function the variables that the macros of kernels/alterations.cl use.
void add_locals(const Contest& contest, Edits& edits);
// Adds restrict to the global pointers that lack it, and gives their names; none if two share a
// buffer.
std::vector<std::string> restrict_buffers(const Contest& contest, Edits& edits);
// One way, or none if nothing was edited.
std::vector<Alteration> way_of(const Edits& edits, std::string experiment);

}  // namespace embers
