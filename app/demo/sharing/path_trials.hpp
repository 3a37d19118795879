// Drivers accept a path, and then crash, exit or hang, so each trial runs in a child process.
#pragma once

#include <vector>

#include "demo/gl/surface.hpp"
#include "measure/device/device.hpp"

namespace embers {

// The child's side: the round trip itself.
void serve_path_trial(size_t device_index);

// The parent's side. Each path is tried at most once, and only when it is asked about.
class PathTrials {
 public:
  PathTrials(Device device, bool offscreen);

  bool works(Interop path);

  // `wanted`, or for `auto` the first that works, unless `external` was timed as quicker. Throws
  // Error with the reasons.
  Interop choose(Interop wanted);

  const PathStatus& status_of(Interop path) const {
    return statuses_.at(static_cast<size_t>(path_of(path)));
  }
  const std::vector<PathStatus>& statuses() const { return statuses_; }

 private:
  Device device_;
  bool offscreen_;
  std::vector<PathStatus> statuses_;
};

}  // namespace embers
