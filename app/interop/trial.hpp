// A path is trusted only after a kernel wrote a pattern that OpenGL read back.
#pragma once

#include <array>

#include "devices.hpp"

namespace embers::interop {

inline constexpr auto all_paths =
    std::to_array({Path::gl_sharing, Path::external, Path::mapped, Path::copy});

struct Trial {
  std::string failure;       // empty if the path works
  double fixed_cost_ms = 0;  // of a frame; 0 if it was not timed
};

// What a path lacks here, as far as extension lists can tell; empty if nothing.
std::string obstacle(const GlLoader& loader, cl_device_id device, Path path);

// Why a trial of gl-sharing might end the process; empty if nothing is known against it. A program
// that tries paths in a child process need not ask.
std::string risk_of_gl_sharing(const GlLoader& loader, cl_device_id device);

Trial try_path(const GlLoader& loader, cl_device_id device, Path path);

// The first path that works, unless `external` is clearly quicker. It may ask about a path twice.
std::optional<Path> choose_path(bool shares_host_memory,
                                const std::function<Trial(Path)>& trial_of);

}  // namespace embers::interop
