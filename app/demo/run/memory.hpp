#pragma once

#include <array>
#include <optional>
#include <string>

#include "demo/settings/settings.hpp"

namespace embers {

using WindowPlace = std::array<int, 2>;

// What the live window keeps from one run to the next, in the user's config folder. A failure to
// read or write it is a message, and never stops a run.
struct Memory {
  // A frame that takes longer than this crawls.
  static constexpr double crawl_ms = 100;

  // It leaves out settings under which the last run crashed or crawled, and `remark` then says so.
  static Memory load();

  // A run saves once as it starts, and again when it has ended well.
  enum class Outcome { running, closed, crawled };
  void save(Outcome outcome) const;

  std::optional<Settings> settings;
  std::optional<WindowPlace> place;
  bool hint_seen = false;
  std::string remark;
  bool is_newer = false;  // a later Embers wrote the file, which is left as it is
};

}  // namespace embers
