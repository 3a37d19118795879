// Scenes whose particles are born, move each on its own, and are born again. kernels/particle.cl
// says what the scene's file defines, and its parameters include "lifetime".
#pragma once

#include "demo/scenes/simulation.hpp"

namespace embers {

class Emitter : public Simulation {
 public:
  using Simulation::Simulation;

  bool populate() override;

 private:
  // Of one particle in free flight, output stage left out.
  virtual uint64_t flops_per_step() const = 0;

  void advance(const FrameInput& input) override;
  void draw(const FrameInput& input, Outputs outputs) override;
  std::vector<KernelWork> work(bool moving) const override;

  void emit(const ParticleState::Slice& slice, cl_uint most_steps);
  uint64_t populate_in_time();
};

// Adds the code, kernels, experiments and remedies that all such scenes share.
Scene as_emitter(Scene scene);

}  // namespace embers
