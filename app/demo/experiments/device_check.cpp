#include "demo/experiments/device_check.hpp"

#include <algorithm>
#include <glm/geometric.hpp>

#include "base/text.hpp"
#include "demo/render/camera.hpp"
#include "demo/scenes/finish.hpp"
#include "demo/scenes/plan.hpp"
#include "demo/scenes/reference.hpp"
#include "demo/settings/settings_fields.hpp"

namespace embers {
namespace {

// What each particle should be after the step that has just been taken; empty if it was reborn.
using Expected = std::vector<std::optional<Body>>;

struct Before {
  std::vector<Particle> particles;
  std::optional<Cluster> cluster;
};

Expected expect_fountain(const Simulation& run, const Before& before) {
  Expected expected(run.count);
  for (uint64_t i = 0; i < run.count; ++i) {
    if (reference_age(run, i) > 0)
      reference_step(expected[i].emplace(body_of(before.particles[i])), run, {});
  }
  return expected;
}

Expected expect_flow(const Simulation& run, const Before& before) {
  Expected expected(run.count);
  for (uint64_t i = 0; i < run.count; ++i) {
    if (reference_age(run, i) > 0) expected[i] = flow_step(run, {}, body_of(before.particles[i]));
  }
  return expected;
}

Expected expect_galaxy(const Simulation& run, const Before& before) {
  Cluster cluster = *before.cluster;
  cluster.leapfrog(run.pace().dt);
  return {cluster.bodies.begin(), cluster.bodies.end()};
}

Expected expect_collide(const Simulation& run, const Before& before) {
  Expected expected;
  for (const Sphere& sphere : brute_force_step(run, before.particles))
    expected.emplace_back(sphere.body);
  return expected;
}

Expected expect_fluid(const Simulation& run, const Before& before) {
  const std::vector<Body> bodies = water_after_frame(run, before.particles);
  return {bodies.begin(), bodies.end()};
}

struct Check {
  std::string_view name;
  std::string_view settings;
  Expected (*expect)(const Simulation&, const Before&);
  double tolerance;  // of a velocity, which leaves room for native_ functions
  int settling_frames = 0;
};

constexpr auto checks = std::to_array<Check>({
    {"fountain, splat", R"({"particles": 20011})", expect_fountain, 2e-3},
    {"fountain, compact", R"({"particles": 20011, "state": "compact", "items_per_work_item": 8})",
     expect_fountain, 2e-3},
    {"fountain, points", R"({"particles": 20011, "renderer": "points"})", expect_fountain, 2e-3},
    {"flow",
     R"({"scene": "flow", "particles": 2003, "set": "octaves=2,lifetime=60", "wells": "3,0,0,1"})",
     expect_flow, 1e-2},
    {"galaxy, fast", R"({"scene": "galaxy", "particles": 3001})", expect_galaxy, 2e-4},
    {"galaxy, tiled", R"({"scene": "galaxy", "particles": 1031, "set": "variant=tiled"})",
     expect_galaxy, 2e-4},
    {"galaxy, tree",
     R"({"scene": "galaxy", "particles": 3001, "set": "variant=tree,opening_angle=0.2"})",
     expect_galaxy, 2e-4},
    {"collide",
     R"({"scene": "collide", "particles": 1511, "set": "radius=0.07,substeps=1,stir=0"})",
     expect_collide, 2e-3, 60},
    {"fluid", R"({"scene": "fluid", "particles": 1009, "set": "viscosity=0.05"})", expect_fluid,
     5e-3, 45},
});

// The particles that the output shows: all the vertices, or the counts of the pixels.
uint64_t shown_particles(const Simulation& run, const cl::Buffer& output,
                         const std::vector<Particle>& after) {
  uint64_t shown = 0;
  if (run.spec.output == OutputStage::points) {
    const auto vertices = run.context.read<cl_float4>(output, run.count);
    for (uint64_t i = 0; i < run.count; ++i)
      shown += std::ranges::equal(after[i].position, std::span(vertices[i].s, 3)) ? 1 : 0;
  } else if (const Coverage coverage = coverage_of(run); coverage.lit_pixels > 0) {
    shown = coverage.particles_on_screen;
  }
  return shown;
}

CheckResult run_check(const Check& check, const ClContext& context) {
  Settings settings = parse_settings(check.settings);
  settings.size = {320, 180};
  const Scene& scene = find_scene(built_in_scenes(), settings.scene);
  const Renderer renderer =
      settings.renderer == Renderer::points ? Renderer::points : Renderer::splat;
  const auto run =
      assemble(context, plan_program(scene, settings, context.device, renderer), settings);
  run->fill();
  for (int frame = 0; frame < check.settling_frames; ++frame) run->run({}, {});
  Before before{run->read(0, run->count)};
  if (check.expect == expect_galaxy) before.cluster.emplace(*run);

  // From so far away that every particle is in view.
  const Camera camera({20, 20, 5 * scene.camera.distance}, settings.size);
  const std::vector<cl::Buffer> outputs = run->plain_outputs();
  run->run({.projection = camera.projection_rows(), .focal_pixels = camera.focal_pixels()},
           outputs);
  const std::vector<Particle> after = run->read(0, run->count);

  const Expected expected = check.expect(*run, before);
  double worst = 0;
  for (uint64_t i = 0; i < run->count; ++i) {
    if (!expected[i]) continue;
    const Body found = body_of(after[i]);
    const double error = glm::distance(found.velocity, expected[i]->velocity) +
                         glm::distance(found.position, expected[i]->position);
    if (!(error <= check.tolerance))
      return {"", CaseStatus::failed,
              fmt::format("particle {} is off by {:.2g}, where {:.2g} is allowed", i, error,
                          check.tolerance)};
    worst = std::max(worst, error);
  }
  if (const uint64_t shown = shown_particles(*run, outputs[0], after); shown != run->count)
    return {"", CaseStatus::failed,
            fmt::format("the output shows {} of {} {}", shown, run->count, scene.noun)};
  return {"", CaseStatus::ok,
          fmt::format("within {:.1e}, at local size {}", worst, run->local_sizes.front())};
}

}  // namespace

std::vector<CheckResult> check_device(const Device& device, Monitor& monitor) {
  std::vector<CheckResult> results;
  std::optional<ClContext> context;
  for (const Check& check : checks) {
    monitor.checkpoint();
    monitor.begin_stage(fmt::format("Checking {} on device {}", check.name, device.index));
    try {
      if (!context) context.emplace(device);
      results.push_back(run_check(check, *context));
    } catch (const std::exception& error) {
      results.push_back({"", CaseStatus::failed, one_line(describe(error), 400)});
    }
    results.back().name = check.name;
  }
  return results;
}

}  // namespace embers
