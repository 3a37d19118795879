#include "demo/run/saved_files.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>

#include "base/error.hpp"
#include "base/files/output_file.hpp"

namespace embers {

void require_saveable(uint64_t particles) {
  if (particles > max_saved_particles) {
    throw InputError("--save-state takes at most {} particles, not {}. Lower --particles.",
                     format_count(max_saved_particles), format_count(particles));
  }
}

void save_state(const Simulation& simulation, const std::filesystem::path& path) {
  constexpr uint64_t batch = 64 * kibi;
  const uint64_t count = simulation.count;
  require_saveable(count);
  const std::vector<float> masses = simulation.masses();
  OutputFile file(path);
  file.write("x,y,z,vx,vy,vz,mass\n");
  for (uint64_t first = 0; first < count; first += batch) {
    std::string rows;
    const std::vector<Particle> particles = simulation.read(first, std::min(batch, count - first));

    for (size_t i = 0; i < particles.size(); ++i) {
      fmt::format_to(std::back_inserter(rows), "{},{},{}\n", fmt::join(particles[i].position, ","),
                     fmt::join(particles[i].velocity, ","), masses.empty() ? 1 : masses[first + i]);
    }
    file.write(rows);
  }
  file.commit();
}

std::filesystem::path name_by_time(std::string_view extension) {
  const std::time_t now = std::time(nullptr);
  return fmt::format("embers-{:%Y%m%d-%H%M%S}.{}", *std::localtime(&now), extension);
}

}  // namespace embers
