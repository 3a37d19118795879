#pragma once

#include "kernel/counting/site.hpp"
#include "kernel/source/edits.hpp"

namespace embers {

struct PartOfWork {
  Edits edits;
  bool follows_launch = false;  // at another global or local size, it would be another share
};

// Edits under which a kernel does about one in `parts` of its work, once EMBERS_PART is defined. It
// leaves out work-groups if those that stay still fill the device, and else turns of its long
// loops.
PartOfWork part_of_work(const Source& source, const Node& kernel, const Counts& counts,
                        uint64_t parts, uint64_t enough_items);

}  // namespace embers
