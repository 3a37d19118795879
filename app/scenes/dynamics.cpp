#include "scenes/dynamics.hpp"

#include "core/error.hpp"

namespace embers {

void Dynamics::try_launch(Simulation run, cl::Kernel& /*kernel*/) const {
  run.allocate(1);
  enqueue_main(run, {}, {}).back().event.wait();
}

void require_full_state(ProgramSpec& spec, const Settings& settings) {
  if (settings.state == StateLayout::compact)
    throw InputError("{} has no compact state. Choose full or auto.", spec.scene->name);
  spec.layout = StateLayout::full;
}

Defines removal_defines(const ProgramSpec& spec) {
  const auto flag = [](bool on) { return on ? "1" : "0"; };
  return {{"ON_CPU", flag(spec.on_cpu)},
          {"WITHOUT_ARITHMETIC", flag(spec.removed == Removed::arithmetic)},
          {"WITHOUT_MEMORY", flag(spec.removed == Removed::memory)},
          {"EMPTY", flag(spec.removed == Removed::everything)}};
}

}  // namespace embers
