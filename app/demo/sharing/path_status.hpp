// The ways from OpenCL to OpenGL, and what is known of each, as plain data.
#pragma once

#include "measure/device_facts.hpp"

namespace embers {

enum class Interop { automatic, gl_sharing, external, mapped, copy };
constexpr auto names_of(Interop /*kind*/) {
  return name_list("auto", "gl-sharing", "external", "mapped", "copy");
}

// Not for `automatic`.
constexpr interop::Path path_of(Interop id) {
  return static_cast<interop::Path>(static_cast<int>(id) - 1);
}
constexpr Interop interop_of(interop::Path path) {
  return static_cast<Interop>(static_cast<int>(path) + 1);
}

using interop::GlFacts;

struct PathStatus {
  enum class State { untried, works, fails };
  Interop path = Interop::copy;
  State state = State::untried;
  std::string reason;
  double fixed_cost_ms = 0;  // of a frame; 0 if it was not timed
};
constexpr auto names_of(PathStatus::State /*kind*/) {
  return name_list("untried", "works", "fails");
}

}  // namespace embers
