#pragma once

#include <cstdint>
#include <vector>

#include "demo/scenes/simulation.hpp"
#include "measure/sweep.hpp"

namespace embers {

// A private copy of a scene, with its own queue, kernels, particles and output, to time things on.
// Where there is no room for all the particles it is a scale model: fewer of them on a picture
// shrunk to match, so that they crowd the pixels as before.
class SceneProbe {
 public:
  // `original` is read before any other thread gets a turn. It need not have particles yet.
  SceneProbe(const Simulation& original, const FrameInput& input, uint64_t room_bytes,
             Monitor& monitor);

  Simulation& simulation() { return *stage_.simulation; }
  std::vector<KernelWork> kernels() const {
    return stage_.simulation->kernels(stage_.input.moving);
  }

  // 0 if it has the original's own count.
  uint64_t model_particles() const { return model_particles_; }

  Launches run_frame() { return stage_.simulation->run(stage_.input, stage_.outputs); }

  // The slowest that moves particles, and the next if that takes a fifth of their time.
  std::vector<KernelWork> slow_kernels(Monitor& monitor);

  // Whole frames, timed by one kernel at one local size. It is verified against the first size
  // that ran, on a small model that can be read back whole.
  Case at_local_size(std::string_view kernel, LocalSize size);

  // One kernel of another build. That of an experiment runs alone, and any other in whole frames.
  Case built_as(std::string_view kernel, const ProgramSpec& spec, const Program& program);

  // The launches of `kernel` at this size, with an empty kernel in its place. It runs a frame, and
  // may build.
  EmptiedLaunch emptied(std::string_view kernel, LocalSize size);

 private:
  struct Stage {
    Stage(const Simulation& full_size, const FrameInput& full_input, uint64_t particles);

    std::unique_ptr<Simulation> simulation;
    FrameInput input;
    std::vector<cl::Buffer> outputs;
  };

  std::vector<float> check_frame(const std::vector<size_t>& local_sizes) const;

  Stage stage_;
  Stage check_;
  std::vector<Particle> check_start_;
  std::vector<float> expected_;
  std::shared_ptr<Launcher> empty_;
  uint64_t model_particles_ = 0;
};

// Waits for the launches, and adds up those of one kernel.
double time_of(const Launches& launches, std::string_view kernel);

}  // namespace embers
