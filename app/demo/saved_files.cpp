#include "demo/saved_files.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>

#include "core/error.hpp"
#include "core/output_file.hpp"

namespace embers {

void require_saveable(uint64_t particles) {
  if (particles > max_saved_particles) {
    throw InputError("--save-state takes at most {} particles, not {}. Lower --particles.",
                     format_count(max_saved_particles), format_count(particles));
  }
}

void save_state(const Simulation& simulation, const std::filesystem::path& path) {
  constexpr uint64_t batch = 64 * kibi;
  const uint64_t count = simulation.state->count;
  require_saveable(count);
  OutputFile file(path);
  file.write("x,y,z,vx,vy,vz,mass\n");
  for (uint64_t first = 0; first < count; first += batch) {
    std::string rows;
    for (const Particle& particle : simulation.read(first, std::min(batch, count - first))) {
      fmt::format_to(std::back_inserter(rows), "{},{},1\n", fmt::join(particle.position, ","),
                     fmt::join(particle.velocity, ","));
    }
    file.write(rows);
  }
  file.commit();
}

std::filesystem::path fresh_screenshot_path() {
  const std::time_t now = std::time(nullptr);
  const std::string stem = fmt::format("embers-{:%Y%m%d-%H%M%S}", *std::localtime(&now));
  std::filesystem::path path = stem + ".png";
  for (int copy = 2; std::filesystem::exists(path); ++copy)
    path = fmt::format("{}-{}.png", stem, copy);
  return path;
}

}  // namespace embers
