#pragma once

#include "kernel/source/source_text.hpp"

namespace embers {

// Where the source makes a site's load or store: an element such as a[i].x, or a vload or vstore.
struct Access {
  TokenSpan span;
  std::optional<size_t> vector_call;
};

// Several if it is in a macro, whose parts have no place of their own.
std::vector<Access> accesses_of(const SourceText& text, const Site& site);

// Puts `opening` before the element and a bracket after it.
void wrap_access(const SourceText& text, const Access& access, const std::string& opening,
                 Edits& edits);

}  // namespace embers
