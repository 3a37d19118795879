#pragma once

#include <string>
#include <vector>

#include "scenes/simulation.hpp"

namespace embers {

// The host's side of a kind of scene: what its program is made of, and how that is launched. It
// holds no state.
class Dynamics {
 public:
  struct KernelRow {
    Timing row;
    const char* name;
  };

  struct Function {
    std::string_view name;
    std::string_view signature;
  };

  struct Footprint {
    uint64_t stored;   // bytes a particle
    uint64_t scratch;  // about as many more
  };

  virtual ~Dynamics() = default;

  // Revises the usual plan. Throws InputError for settings that it cannot honour.
  virtual void plan(ProgramSpec& /*spec*/, const Settings& /*settings*/,
                    const DeviceFacts& /*device*/, uint64_t /*particles*/) const {}

  // The files that follow kernels/particle.cl, among them the scene's.
  virtual std::vector<std::string> files(const ProgramSpec& spec) const = 0;
  virtual Defines defines(const ProgramSpec& spec) const = 0;
  virtual std::string_view build_options() const { return ""; }
  // What a user's file must define.
  virtual std::span<const Function> functions() const = 0;

  // The kernels that move the particles. The first is the main one: `--local-size N` is its size,
  // and the verdict is about it.
  virtual std::span<const KernelRow> rows() const = 0;

  // Of the main kernel, before any sweep.
  virtual size_t usual_local_size(const ProgramSpec& /*spec*/) const { return 256; }

  virtual Footprint footprint(StateLayout layout) const = 0;
  virtual std::vector<size_t> scratch_bytes(const DeviceFacts& /*device*/,
                                            uint64_t /*particles*/) const {
    return {};
  }
  // A limit other than memory.
  virtual uint64_t most_particles(const DeviceFacts& /*device*/) const { return max_particles; }

  // False if the user's kernel was too slow for it, and the scene's own set up the rest.
  virtual bool populate(const Simulation& run) const = 0;

  // A frame is its motion, unless it is paused, and then its output.
  virtual Launches enqueue_motion(const Simulation& run, const StepInput& input) const = 0;
  virtual Launches enqueue_output(Simulation& run, const StepInput& input,
                                  std::span<const cl::Buffer> outputs) const = 0;

  // The main kernel alone, as in the last frame, for experiments.
  virtual Launches enqueue_main(Simulation& run, const StepInput& input,
                                std::span<const cl::Buffer> outputs) const = 0;

  // One work-group of a kernel that takes the main size, on scratch state. It waits.
  virtual void try_launch(Simulation run, cl::Kernel& kernel) const;

  // Of one frame; the main kernel first, or while paused the one that draws.
  virtual std::vector<KernelWork> work(const Simulation& run, bool moving) const = 0;

  virtual Pace pace(const Simulation& /*run*/) const { return {step_seconds}; }

  // Measured now, which may take as long as a step.
  virtual std::vector<Reading> readings(const Simulation& /*run*/) const { return {}; }

  virtual std::vector<float> masses(const Simulation& /*run*/, uint64_t /*first*/,
                                    uint64_t count) const {
    std::vector<float> equal(count, 1);
    return equal;
  }

  // Centre and radius, in a scene that has one.
  virtual std::array<float, 4> ball(const Simulation& /*run*/) const { return {}; }
};

// For scenes that store floats in a way of their own.
void require_full_state(ProgramSpec& spec, const Settings& settings);

// ON_CPU, and the switches by which the verdict takes a part out of the main kernel.
Defines removal_defines(const ProgramSpec& spec);

}  // namespace embers
