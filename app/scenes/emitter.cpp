#include "scenes/emitter.hpp"

#include <algorithm>

#include "scenes/output_stage.hpp"

namespace embers {
namespace {

// The cohort of age 0 in the present step, as [first, last).
std::pair<uint64_t, uint64_t> newborn(const Simulation& run) {
  const Schedule schedule(run);
  const uint64_t cohort = (schedule.lifetime - schedule.turn) % schedule.lifetime;
  const auto start = [&](uint64_t which) {
    return std::min(divide_up(which << Schedule::phase_bits, schedule.phase_step),
                    run.state->count);
  };
  return {start(cohort), start(cohort + 1)};
}

cl::Kernel bound_emit(const Simulation& run, const ParticleState::Slice& slice, bool grows_up) {
  cl::Kernel emit = run.program->kernel_for(Timing::emit);
  bind_slice(run, emit, slice, cl_uint{run.seed}, cl_ulong{run.state->step_number},
             static_cast<cl_uint>(grows_up));
  return emit;
}

// It takes hundreds of steps a particle, so what is known of the usual emit is no guide to its
// cost.
Enqueued grow_up(const Simulation& run, const ParticleState::Slice& slice) {
  return LaunchSplitter().launch(run.context, bound_emit(run, slice, true), slice.count(),
                                 run.size_of(Timing::emit));
}

// A user's step can be of any cost, and growing up multiplies it by half a lifetime. So this goes
// in timed slices, and returns how many particles it had done when its time ran out.
uint64_t populate_in_time(const Simulation& run, double usual_flops) {
  const DeviceFacts& device = run.context.device.facts;
  const double usual_ms_each =
      (device.type == DeviceType::cpu ? 1.2e-7 : 4e-10) * usual_flops * run.parameter("lifetime");
  const double limit_ms = 1000 + usual_ms_each * static_cast<double>(run.state->count);
  constexpr double slice_ms = 50;
  uint64_t done = 0;
  uint64_t size = device.compute_units * run.program->helper_local_size;
  for (double spent_ms = 0; done < run.state->count && spent_ms < limit_ms;) {
    const ParticleState::Slice slice = run.state->slices(done, done + size, size).front();
    const Enqueued work = grow_up(run, slice);
    work.event.wait();
    spent_ms += work.ms();
    done += slice.count();
    if (work.ms() < slice_ms) size = std::min(2 * size, 2 * mebi);
  }
  return done;
}

}  // namespace

std::vector<std::string> Emitter::files(const ProgramSpec& spec) const {
  std::vector<std::string> list{std::string(spec.scene->kernel_file)};
  if (spec.removed == Removed::arithmetic) list.emplace_back("kernels/without_arithmetic.cl");
  list.insert(list.end(), {"kernels/chunk.cl", "kernels/state.cl", "kernels/schedule.cl",
                           "kernels/emit.cl", "kernels/view.cl"});
  std::ranges::move(stage_files(spec), std::back_inserter(list));
  return list;
}

std::span<const Dynamics::Function> Emitter::functions() const {
  static constexpr auto list = std::to_array<Function>(
      {{"spawn", "Particle spawn(Birth birth, Parameters scene)"},
       {"advance", "Particle advance(Particle p, Parameters scene, Mouse mouse)"},
       {"heat", "float heat(Particle p, float age, Parameters scene)"}});
  return list;
}

std::span<const Dynamics::KernelRow> Emitter::rows() const {
  static constexpr auto list =
      std::to_array<KernelRow>({{Timing::step, "step_particles"}, {Timing::emit, "emit"}});
  return list;
}

bool Emitter::populate(const Simulation& run) const {
  Simulation own = run;
  const ParticleState& state = *run.state;
  const bool edited = run.program->spec.users_file != nullptr;
  const uint64_t done =
      edited ? populate_in_time(run, static_cast<double>(flops_per_step_(run))) : 0;
  const bool replaced = edited && done < state.count;
  if (replaced) {
    ProgramSpec spec = run.program->spec;
    spec.users_file.reset();
    own.program = std::make_shared<ParticleProgram>(run.context, spec);
  }
  for (const auto& slice : state.slices(done, state.count, ParticleState::max_chunk_particles))
    grow_up(own, slice);
  run.context.queue.flush();
  return !replaced;
}

Launches Emitter::enqueue_motion(const Simulation& run, const StepInput& /*input*/) const {
  const auto [first, last] = newborn(run);
  Launches launches;
  for (const auto& slice : run.state->slices(first, last, ParticleState::max_chunk_particles))
    launches.push_back(
        run.launch_bound(Timing::emit, bound_emit(run, slice, false), slice.count()));
  return launches;
}

Launches Emitter::enqueue_output(Simulation& run, const StepInput& input,
                                 std::span<const cl::Buffer> outputs) const {
  return enqueue_stage(run, Timing::step, input, outputs);
}

void Emitter::try_launch(Simulation run, cl::Kernel& kernel) const {
  launch_on_scratch(std::move(run), kernel);
}

std::vector<KernelWork> Emitter::work(const Simulation& run, bool moving) const {
  std::vector<KernelWork> kernels = stage_work(run, Timing::step);
  if (!moving) {
    kernels.front().flops.reset();
    return kernels;
  }
  const uint64_t state_size = run.state->count * state_bytes(run.program->spec.layout);
  const uint64_t born_size = state_size / Schedule(run).lifetime;
  *kernels.front().bytes += state_size;
  *kernels.front().flops += run.state->count * flops_per_step_(run);
  kernels.insert(kernels.begin() + 1, {{born_size, std::nullopt, born_size}, Timing::emit});
  return kernels;
}

}  // namespace embers
