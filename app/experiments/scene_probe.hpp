#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "measure/runner.hpp"
#include "measure/sweep.hpp"
#include "scenes/simulation.hpp"

namespace embers {

// A scene as it is set up to run. `simulation.state` may be null; if not, it is only read.
struct ProbeSubject {
  Simulation simulation;
  uint64_t particles = 0;
  StepInput input;
  uint64_t room_bytes = UINT64_MAX;  // of device memory that experiments may take
};

// A private copy of a scene, with its own queue, kernels, particles and output, to time things on.
// Where there is no room for all the particles it is a scale model: fewer of them on a picture
// shrunk to match, so that they crowd the pixels as before.
class SceneProbe {
 public:
  SceneProbe(const ProbeSubject& subject, Monitor& monitor);

  const Simulation& simulation() const { return stage_.simulation; }

  void set_local_size(size_t size) { stage_.simulation.local_size = size; }

  // 0 if it has the subject's own count.
  uint64_t model_particles() const { return model_particles_; }

  // Whole frames, timed by one kernel at one local size. It is verified against the first size
  // that ran, on a small model that can be read back whole.
  Case at_local_size(Timing kernel, LocalSize size);

  // The main kernel of another build of the scene, in whole frames or, with a part removed, alone.
  Case with_program(std::shared_ptr<ParticleProgram> program, bool whole_frames);

  // A kernel with the step's arguments, in the step's place.
  Case with_kernel(cl::Kernel kernel, bool with_births);

 private:
  struct Stage {
    Simulation simulation;
    StepInput input;
    std::vector<cl::Buffer> outputs;
  };

  static Stage make_stage(const ProbeSubject& subject, const Simulation& base, uint64_t particles);
  std::vector<float> check_frame(const Simulation& launched_as);

  Stage stage_;
  Stage check_;
  std::vector<Particle> check_start_;
  std::vector<float> expected_;
  uint64_t model_particles_ = 0;
};

}  // namespace embers
