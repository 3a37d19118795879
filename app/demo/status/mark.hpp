// A change of settings in the live run, and what it did to the timings.
#pragma once

#include <string>
#include <vector>

#include "demo/settings/settings_fields.hpp"
#include "measure/stats.hpp"
#include "measure/timing.hpp"

namespace embers {

using Summary = PerTiming<Stats>;

// What one timing did. The words are empty until both sides have been timed.
struct Effect {
  enum class Kind { none, faster, slower };
  Kind kind = Kind::none;  // also for a small change, and one that is no fair comparison
  std::string words;
};

struct Mark {
  uint64_t first_frame = 0;
  std::vector<SettingChange> changes;   // all that differs between `before` and `after`
  Timing kernel = Timing::main_kernel;  // that the comparison is about
  std::string_view kernel_name;
  Summary before;
  Summary after;
  // Such as "the particles are NaN". Those times are not of the same work.
  std::string flaw_before;
  std::string flaw_after;

  std::string label() const;
  const SettingChange* find(std::string_view what) const;
  bool has(SettingChange::Kind kind) const {
    return std::ranges::count(changes, kind, &SettingChange::kind) > 0;
  }

  // Such as opening a tab: it starts new statistics, but is nobody's experiment.
  bool incidental() const;
  // Other kernels run after it, so no time can be compared across it.
  bool breaks_off() const {
    return has(SettingChange::Kind::scene) || has(SettingChange::Kind::pause);
  }
  Effect effect_on(Timing timing) const;
};

}  // namespace embers
