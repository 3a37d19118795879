#pragma once

#include "scenes/dynamics.hpp"

namespace embers {

// Scenes whose particles are born, move each on its own, and are born again. kernels/particle.cl
// says what the scene's file defines, and its parameters include "lifetime".
class Emitter final : public Dynamics {
 public:
  // Of one particle in free flight, output stage left out.
  using CountFlops = uint64_t (*)(const Simulation&);

  explicit Emitter(CountFlops flops_per_step) : flops_per_step_(flops_per_step) {}

  std::vector<std::string> files(const ProgramSpec& spec) const override;
  Defines defines(const ProgramSpec& /*spec*/) const override { return {}; }
  std::span<const Function> functions() const override;
  std::span<const KernelRow> rows() const override;
  Footprint footprint(StateLayout layout) const override { return {state_bytes(layout), 0}; }
  bool populate(const Simulation& run) const override;
  Launches enqueue_motion(const Simulation& run, const StepInput& input) const override;
  Launches enqueue_output(Simulation& run, const StepInput& input,
                          std::span<const cl::Buffer> outputs) const override;
  Launches enqueue_main(Simulation& run, const StepInput& input,
                        std::span<const cl::Buffer> outputs) const override {
    return enqueue_output(run, input, outputs);
  }
  void try_launch(Simulation run, cl::Kernel& kernel) const override;
  std::vector<KernelWork> work(const Simulation& run, bool moving) const override;

 private:
  CountFlops flops_per_step_;
};

}  // namespace embers
