#include "demo/scenes/galaxy/galaxy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "demo/scenes/galaxy/all_pairs.hpp"
#include "demo/scenes/galaxy/tree.hpp"
#include "demo/scenes/output_stage.hpp"

namespace embers {
namespace {

bool is_tree(const Simulation& run) { return variant_of(run) == GravityVariant::tree; }

void launch_drift(Simulation& run, double seconds) {
  const ParticleState::Chunk& chunk = run.state->chunks.front();
  run.launch("drift", chunk.count, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
             static_cast<float>(seconds), run.state->scratch[bodies_buffer]);
}

}  // namespace

std::vector<size_t> Galaxy::scratch_bytes() const {
  return is_tree(*this) ? tree_scratch_bytes(*this) : all_pairs_scratch_bytes(*this);
}

std::string_view Galaxy::function_of(size_t row) const {
  return row == 0 && is_tree(*this) ? tree_gravity : Simulation::function_of(row);
}

Pace Galaxy::pace() const {
  return {.dt = parameter("pace") * frame_seconds,
          .interactions = is_tree(*this) ? 0 : count * count};
}

bool Galaxy::populate() {
  place(make_galaxy({static_cast<GalaxyModel>(parameter("model")), count, seed,
                     parameter("gravity"), parameter("softening")}));
  return true;
}

void Galaxy::place(std::span<const Star> stars) {
  std::vector<Particle> motions(stars.size());
  std::vector<float> weights(stars.size());
  std::ranges::transform(stars, motions.begin(), &Star::motion);
  std::ranges::transform(stars, weights.begin(), &Star::mass);
  write(0, motions);
  const ParticleState::Chunk& chunk = state->chunks.front();
  context.queue.enqueueWriteBuffer(chunk.stored, CL_TRUE, 6 * sizeof(float) * chunk.capacity,
                                   sizeof(float) * weights.size(), weights.data());
  start_ = measure_energy();
}

std::vector<float> Galaxy::masses() const {
  const ParticleState::Chunk& chunk = state->chunks.front();
  return context.read<float>(chunk.stored, count, 6 * size_t{chunk.capacity});
}

void Galaxy::advance(const FrameInput& input) {
  const ParticleState::Chunk& chunk = state->chunks.front();
  const double seconds = pace().dt;
  launch_drift(*this, seconds / 2);
  if (is_tree(*this)) {
    pull_by_tree(*this);
  } else {
    pull_by_all_pairs(*this);
  }
  launch("integrate", chunk.count, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
         static_cast<float>(seconds), parameter_lanes(), well_lanes(), own_lanes(), input.ray(),
         state->scratch[bodies_buffer], state->scratch[pulls_buffer], planes_of_pulls(*this));
  if (input.pull != 0) start_.reset();
}

void Galaxy::draw(const FrameInput& input, Outputs outputs) {
  launch_stage(*this, "plot", false, input, outputs);
}

// Gravity's bytes are what must come from memory: each body in, and its pulls out.
std::vector<KernelWork> Galaxy::work(bool moving) const {
  std::vector<KernelWork> list = stage_work(*this, "plot");
  if (!moving) return list;
  const uint64_t parts = planes_of_pulls(*this);
  const auto moves = [&](uint64_t bytes, uint64_t flops) {
    return Work{count * bytes, count * flops, count * bytes};
  };
  std::vector<KernelWork> step{
      {moves(16 + 16 * parts, count * interaction_flops(*this)), "gravity"},
      {moves(44, 6), "drift"}};
  if (is_tree(*this)) {
    step.front() = {{}, "gravity"};  // it depends on where the bodies are
    std::ranges::copy(tree_work(*this), std::back_inserter(step));
  }
  step.push_back({moves(52 + 16 * parts, 15 + 4 * parts), "integrate"});
  list.insert(list.begin(), step.begin(), step.end());
  return list;
}

Galaxy::EnergyMark Galaxy::measure_energy() {
  const ParticleState::Chunk& chunk = state->chunks.front();
  launch_drift(*this, 0);
  std::optional<double> force_error;
  cl_uint planes = 1;
  if (is_tree(*this)) {
    force_error = survey_by_tree(*this);
  } else {
    planes = survey_by_all_pairs(*this);
  }
  take_launches();  // they are part of no frame
  const cl::Buffer each(context.handle, CL_MEM_WRITE_ONLY, chunk.count * sizeof(float));
  launch_untimed("energy", chunk.count, chunk.stored, chunk.faults, chunk.capacity, chunk.count,
                 static_cast<float>(parameter("gravity")), state->scratch[pulls_buffer], planes,
                 each);
  const std::vector<float> energies = context.read<float>(each, chunk.count);
  return {
      std::accumulate(energies.begin(), energies.end(), 0.0),
      step_number,
      {parameter("gravity"), parameter("softening"), force_error ? parameter("opening_angle") : 0},
      force_error};
}

std::vector<Reading> Galaxy::readings() {
  const EnergyMark now = measure_energy();
  if (!start_ || start_->constants != now.constants) start_ = now;
  const double drift =
      start_->energy == 0 ? 0 : (now.energy - start_->energy) / std::abs(start_->energy);
  const uint64_t steps = now.step - start_->step;
  std::vector<Reading> all{
      {"energy", now.energy},
      {"energy_drift", drift, fmt::format("Energy drift {:+.4f}% in {} steps", 100 * drift, steps)},
      {"energy_drift_steps", static_cast<double>(steps)}};
  if (now.force_error) {
    all.insert(all.begin(), {"force_error", *now.force_error,
                             fmt::format("Force error under {:.2f}% for 99% of a sample",
                                         std::ceil(1e4 * *now.force_error) / 100)});
  }
  return all;
}

}  // namespace embers
