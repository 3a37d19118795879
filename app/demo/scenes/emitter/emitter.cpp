#include "demo/scenes/emitter/emitter.hpp"

#include <algorithm>

#include "demo/scenes/output_stage.hpp"

namespace embers {

Scene as_emitter(Scene scene) {
  scene.code.after = {"kernels/chunk.cl",    "kernels/state.cl",
                      "kernels/schedule.cl", "kernels/emitter/emit.cl",
                      "kernels/view.cl",     "kernels/emitter/without_arithmetic.cl"};
  scene.code.signatures = {"Particle spawn(Birth birth, Parameters scene)",
                           "Particle advance(Particle p, Parameters scene, Mouse mouse)",
                           "float heat(Particle p, float age, Parameters scene)"};
  scene.code.guide =
      R"(// Embers loads each particle, calls advance() and heat(), stores it and draws it. You have:
//   Particle    x, y, z, vx, vy, vz: metres and seconds, y up. DT is one step.
//   Birth       spot (in the unit square), cycle (0 to 1 in two minutes), early (seconds), random
//   Mouse       a ray from x, y, z along dx, dy, dz; pull is 1, -1, or 0 with no button held
//   scene       time (seconds), count, and this particle's index, age (0 to 1) and random
//   Comments    "@slider NAME VALUE LEAST MOST" adds scene.NAME; "@palette #204 #f80 #ffe" sets the
//               colours; "@spares 2" adds p.spare[0] and p.spare[1]. Each takes a line of its own.
//               There are also "@trails 2", "@point-size 3", "@colour", "@picture" and "@rebirth".
//   particle_of(position, velocity), position_of(p), velocity_of(p), coast(p, ax, ay, az, seconds),
//   sine(turns), cosine(turns), positive(x), next_random(&scene.random), and #include "yours.h"
)";
  scene.kernels = {
      {"step", "Reads, moves, writes and outputs every particle.", "step_particles", 256},
      {"emit", "Gives birth to this frame's new particles."}};
  scene.experiments = {
      {"step", Experiment::Part::arithmetic, "STEP_WITHOUT_ARITHMETIC"},
      {"step", Experiment::Part::memory, "STEP_WITHOUT_MEMORY"},
      {"step", Experiment::Part::atomics, "STEP_WITHOUT_ATOMICS",
       [](const ProgramSpec& spec) { return spec.output == OutputStage::atomics; }}};
  scene.remedies = {{"compact state", "state", "compact"},
                    {"8 items per work-item", "items_per_work_item", "8"},
                    {"-cl-fast-relaxed-math", "build_options", "-cl-fast-relaxed-math"}};
  scene.steady = true;
  return with_output_stage(std::move(scene));
}

void Emitter::emit(const ParticleState::Slice& slice, cl_uint most_steps) {
  launch_slice(*this, "emit", "", slice.count(), slice, cl_uint{seed}, cl_ulong{step_number},
               most_steps);
}

// A user's step can be of any cost, and growing up multiplies it by half a lifetime. So this goes
// in timed slices, and returns how many particles it had done when its time ran out.
uint64_t Emitter::populate_in_time() {
  const DeviceFacts& device = context.device.facts;
  const double usual_ms_each = (device.type == DeviceType::cpu ? 1.2e-7 : 4e-10) *
                               static_cast<double>(flops_per_step()) * parameter("lifetime");
  const double limit_ms = 1000 + usual_ms_each * static_cast<double>(count);
  constexpr double slice_ms = 50;
  uint64_t done = 0;
  uint64_t size = device.compute_units * context.safe_local_size(kernel_object("emit"), 128);
  const auto timed = [&](const ParticleState::Slice& slice, cl_uint most_steps) {
    emit(slice, most_steps);
    const Launch launch = take_launches().back();
    launch.event.wait();
    return launch.ms();
  };
  // Even the first slice can take minutes, which a trial of one step shows.
  const ParticleState::Slice first = state->slices(0, size, size).front();
  const double oldest =
      static_cast<double>(Schedule(*this).lifetime) * first.count() / static_cast<double>(count);
  if (const double step_ms = timed(first, 1); step_ms > slice_ms && step_ms * oldest / 2 > limit_ms)
    return 0;
  for (double spent_ms = 0; done < count && spent_ms < limit_ms;) {
    const ParticleState::Slice slice = state->slices(done, done + size, size).front();
    const double ms = timed(slice, CL_UINT_MAX);
    spent_ms += ms;
    done += slice.count();
    if (ms < slice_ms) size = std::min(2 * size, 2 * mebi);
  }
  return done;
}

// Each particle is born, and then stepped to its age as of `step_number`.
bool Emitter::populate() {
  launcher->forget_speeds();
  const uint64_t done = spec.users_file ? populate_in_time() : 0;
  const bool too_slow = spec.users_file && done < count;
  const auto rest = clone();
  if (too_slow) {
    rest->spec.users_file.reset();
    rest->launcher = std::make_shared<Launcher>(build_scene(context, rest->spec));
  }
  for (const auto& slice : state->slices(done, count, ParticleState::max_chunk_particles))
    static_cast<Emitter&>(*rest).emit(slice, CL_UINT_MAX);
  context.queue.flush();
  return !too_slow;
}

// Only the births: the step kernel moves the particles as it draws them.
void Emitter::advance(const FrameInput& /*input*/) {
  if (!spec.has_rebirth) return;
  const Schedule schedule(*this);
  const uint64_t cohort = (schedule.lifetime - schedule.turn) % schedule.lifetime;
  const auto start = [&](uint64_t which) {
    return std::min(divide_up(which << Schedule::phase_bits, schedule.phase_step), count);
  };
  for (const auto& slice :
       state->slices(start(cohort), start(cohort + 1), ParticleState::max_chunk_particles))
    emit(slice, 0);
}

void Emitter::draw(const FrameInput& input, Outputs outputs) {
  launch_stage(*this, "step", input.moving, input, outputs);
}

std::vector<KernelWork> Emitter::work(bool moving) const {
  std::vector<KernelWork> list = stage_work(*this, "step");
  if (!moving) {
    list.front().flops.reset();
    return list;
  }
  const uint64_t state_size = count * stored_bytes(spec);
  const uint64_t born_size = state_size / Schedule(*this).lifetime;
  *list.front().bytes += state_size;
  *list.front().flops += count * flops_per_step();
  if (spec.has_rebirth)
    list.insert(list.begin() + 1, {{born_size, std::nullopt, born_size}, "emit"});
  return list;
}

}  // namespace embers
