// A change that may make a kernel faster, with the condition under which it keeps the results. Each
// has a file here, and a line in built_in_rewrites().
#pragma once

#include "kernel/nest/outline.hpp"
#include "measure/device_facts.hpp"

namespace embers {

enum class Precision { exact, rounding, lossy };

// One way to make a rewrite, which has been shown to be legal.
struct Offer {
  std::string variant;  // tells it from the rewrite's other offers
  const Node* at = nullptr;
  std::string text;  // what it does, and why that helps
  Edits edits;
  LaunchPlan plan;
  Precision precision = Precision::exact;
};
using Offers = std::vector<Offer>;

struct Subject {
  const Nest& nest;
  const DeviceFacts& device;
  bool may_change_launch = true;
  std::function<bool(const Node&)> may_edit;

  bool on_cpu() const { return device.type == DeviceType::cpu; }
  bool has_free_launch() const { return may_change_launch && stands_alone(nest); }
  int64_t items() const;
  // Those that keep the device busy.
  int64_t enough_items() const { return int64_t{on_cpu() ? 64 : 2048} * device.compute_units; }
  // The nodes of the kernel, and of the functions that it calls.
  std::vector<const Node*> editable_nodes() const;
};

struct Rewrite {
  // A fix takes at most one offer from each stage, in this order.
  enum class Stage {
    powers,
    constants,
    approximations,
    accumulators,
    range,
    groups,
    padding,
    fast_path,
    loops,
    pointers
  };
  static constexpr size_t stages = 10;

  std::string_view id;
  std::string_view title;  // to follow "It tried"
  Stage stage;
  std::string_view causes;  // the ids of those that it mends, with spaces between them
  Offers (*offers)(const Subject&);
  bool seldom_harms = false;  // so the search starts with it
  bool is_modest = false;     // it does not change the order of a kernel's time

  // Of what the whole kernel does, which other macros may change.
  bool rests_on_proof() const {
    return stage >= Stage::accumulators && stage != Stage::fast_path && stage != Stage::pointers &&
           id != "unroll";
  }
};

extern const Rewrite whole_powers, float_constants, native_functions, register_sums, spread_loop,
    more_items, swapped_dimensions, tiles, shared_loops, local_atomics, several_places,
    other_local_size, padded_tile, fast_path, vector_loads, unrolling, restricted_pointers;
std::span<const Rewrite* const> built_in_rewrites();

bool is_power(const Node& node);  // a call of pow or pown
// Puts a product in its place, if the power is small and whole.
bool multiply_out(const Node& power_call, double power, Edits& edits);

// For the rewrites that change the launch.

// Gives each side the largest group up to the wanted one that fits it.
void fit_groups(const Nest& nest, LaunchPlan& plan, std::array<int64_t, 3> wanted);
std::string group_text(const LaunchPlan& plan);  // such as "32x8"
int64_t group_items(const LaunchPlan& plan);
// With the attribute, a host that has not been changed gets an error, and not a wrong result.
void require_group(const Nest& nest, Offer& offer);
// Each call for a work-item's place asks for the dimension that `moved` gives for its own.
void move_dimensions(const Nest& nest, Edits& edits, const std::function<size_t(size_t)>& moved);
// Puts `place` for each get_global_id of a dimension in which a work-item has `parts` places.
void replace_place(const Nest& nest, Edits& edits, size_t dimension, const std::string& place,
                   int64_t parts);
// Writes the kernel's body in a loop over several places of one dimension. False if it cannot be in
// one.
bool write_in_parts(const Nest& nest, Code& code, const LaunchPlan& plan, size_t dimension,
                    Edits edits);
// Whether neighbours in this symbol touch neighbouring elements, where they touch different ones.
bool runs_along(const Touch& touch, const std::string& symbol);

}  // namespace embers
