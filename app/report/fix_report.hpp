#pragma once

#include "base/files/json.hpp"
#include "kernel/fix/fix_outcome.hpp"

namespace embers {

// The keys `fix`, `tried` and `no_fix`.
Json fix_entry(const FixOutcome& outcome);

std::string fix_markdown(const FixOutcome& outcome);
// It follows that as it is, since nothing in it may be taken for markup.
std::string diff_markdown(const FixOutcome& outcome);

}  // namespace embers
