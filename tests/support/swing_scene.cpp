#include "support/swing_scene.hpp"

#include <cmath>

#include "demo/scenes/output_stage.hpp"

namespace embers::test {
namespace {

constexpr std::string_view swing_source = R"(
float heat(Particle p, float age, Parameters scene) { return age; }
Particle advance(Particle p, Parameters scene, Mouse mouse) { return p; }

// The rounds take time, and change nothing that can be seen.
__kernel void kick(CHUNK_ARGUMENTS, uint count, uint rounds) {
  const Chunk chunk = CHUNK;
  const size_t i = get_global_id(0);
  if (i >= count) return;
  Particle p = load(chunk, NO_MEMORY ? get_local_id(0) % count : i);
  float waste = p.x;
  for (uint n = NO_ARITHMETIC ? 0 : rounds; n > 0; --n) waste = waste * waste * 0.01f + 0.5f;
  p.vy += 1e-30f * waste - p.y * DT;
  if (!NO_MEMORY || waste == -7.0f) store(chunk, i, p);
}

__kernel void glide(CHUNK_ARGUMENTS, uint count) {
  const Chunk chunk = CHUNK;
  const size_t i = get_global_id(0);
  if (i < count) store(chunk, i, coast(load(chunk, i), 0.0f, 0.0f, 0.0f, DT));
}
)";

// As galaxy has, but here it does nothing.
constexpr auto swing_variants = name_list("naive", "fast");

constexpr auto swing_parameters = std::to_array<Parameter>(
    {{"rounds", "Of wasted arithmetic", 0, 0, 100'000, true},
     choice_parameter("variant", "Ignored", swing_variants, 0, Parameter::Cost::nothing)});

class Swing final : public Simulation {
  using Simulation::Simulation;
  std::unique_ptr<Simulation> clone() const override { return std::make_unique<Swing>(*this); }

  bool populate() override {
    std::vector<Particle> particles(count);
    for (size_t i = 0; i < count; ++i) {
      const float along = static_cast<float>(i) / static_cast<float>(count);
      particles[i].position = {4 * along - 2, std::cos(20 * along), 0};
    }
    write(0, particles);
    return true;
  }

  void advance(const FrameInput& /*input*/) override {
    const auto& [first, size, capacity, stored, faults] = state->chunks.front();
    launch("kick", size, stored, faults, capacity, size, static_cast<cl_uint>(parameter("rounds")));
    launch("glide", size, stored, faults, capacity, size);
  }

  void draw(const FrameInput& input, Outputs outputs) override {
    launch_stage(*this, "plot", false, input, outputs);
  }

  std::vector<KernelWork> work(bool moving) const override {
    std::vector<KernelWork> list = stage_work(*this, "plot");
    if (moving) list.insert(list.begin(), {{{}, "kick"}, {{48 * count, 6 * count}, "glide"}});
    return list;
  }
};

}  // namespace

Scenes scenes_with_swing() {
  static const Scene swing = with_output_stage(
      {.name = "swing",
       .about = "Springs",
       .make = make_simulation<Swing>,
       .code = {.file = "swing.cl",
                .source = swing_source,
                .before = {"kernels/chunk.cl", "kernels/state.cl", "kernels/view.cl"},
                .after = {"kernels/schedule.cl"}},
       .kernels = {{"kick", "Pulls each particle back."}, {"glide", "Moves it."}, plot_kernel},
       .experiments = {{"kick", Experiment::Part::arithmetic, "NO_ARITHMETIC"},
                       {"kick", Experiment::Part::memory, "NO_MEMORY"}},
       .remedies = {{"no rounds", "set", "rounds=0"}, {"many more rounds", "set", "rounds=4000"}},
       .parameters = swing_parameters,
       .stored_bytes = sizeof(Particle),
       .gpu_particles = mebi,
       .integrated_particles = 64 * kibi,
       .cpu_particles = 8 * kibi,
       .camera = {0, 0, 6, {0, 0, 0}},
       .style = {.palette = "#0f8 #ff8"}});
  static const std::vector<const Scene*> all = [] {
    std::vector<const Scene*> list(built_in_scenes().begin(), built_in_scenes().end());
    list.push_back(&swing);
    return list;
  }();
  return all;
}

}  // namespace embers::test
