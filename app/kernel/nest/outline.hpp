// A kernel's body as one list of statements, with the guards that all later ones stand under.
#pragma once

#include "kernel/nest/code.hpp"
#include "kernel/nest/nest.hpp"

namespace embers {

struct Line {
  const Node* statement = nullptr;
  const Node* guard = nullptr;  // the condition of `if (c) { the rest }` or of `if (c) return;`
  bool leaves = false;          // it is the latter
  TextSpan span;                // with a comment after it on its line
  std::string notes;            // the comments, hints and empty lines before it
};

struct Outline {
  std::vector<Line> lines;
  std::string last_notes;

  // In the form that holds for the lines after it.
  static std::string condition_of(const Source& source, const Line& guard, const Edits& edits);
  size_t first_guard() const;  // or the number of lines
};

// Whether each work-item stands alone: it asks only for its global place, in the kernel itself,
// and shares nothing with its group. The launch of such a kernel is free to change.
bool stands_alone(const Nest& nest);

// Empty if the body has jumps, or directives between its lines, which moving those would break.
std::optional<Outline> outline_of(const Nest& nest);

// Each call of this function for this dimension.
std::vector<const Node*> calls_of(const Nest& nest, std::string_view function, size_t dimension);

// The side, cut to the work-items that do something if a guard shows that, and made to be launched
// in such groups. False if the groups would not fit.
bool fit_side(const Nest& nest, LaunchPlan& plan, size_t dimension, int64_t group,
              int64_t per_item = 1);
// The id from which a guard keeps work-items from all memory, if the launch reaches it.
std::optional<Polynomial> guarded_count(const Nest& nest, size_t dimension);
// Drops the last sides while they are 1 and the kernel never asks for them.
void drop_unused_sides(const Nest& nest, LaunchPlan& plan);

}  // namespace embers
