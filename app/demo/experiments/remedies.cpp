#include "base/text.hpp"
#include "demo/experiments/investigation.hpp"
#include "demo/scenes/plan.hpp"

namespace embers {
namespace {

Settings with_remedy(Settings settings, const Remedy& remedy) {
  find_field(remedy.key).parse(settings, remedy.value);
  return settings;
}

// False for one that is in force already, or that this scene or device refuses.
bool changes_the_scene(const Simulation& run, const Settings& remedied, Renderer renderer) try {
  return plan_program(run.scene(), remedied, run.context.device, renderer) != run.spec ||
         run.scene().parameter_values(
             remedied, resolve_particles(run.scene(), remedied, run.context.device.facts)) !=
             run.parameters;
} catch (const InputError&) {
  return false;
}

}  // namespace

std::vector<Remedy> likely_remedies(const Simulation& run, const Settings& settings,
                                    const Status& status, const Summary& summary,
                                    const Measurements& measured) {
  const auto ms = [&](Timing timing) { return summary[timing].median; };
  // Each can cost a build, which a smaller part of the frame does not repay.
  const double least_ms = ms(Timing::work) / 10;
  const Resolved& now = status.resolved;
  std::vector<Remedy> remedies;
  if (now.build == Build::debug) return {release_remedy};
  for (const Evidence& evidence : measured.evidence) {
    const KernelVerdict kernel = judge_kernel(evidence, *measured.ceilings);
    if (kernel.remedied_ms > 0) remedies.push_back(kernel.remedy);
  }
  for (Remedy remedy : run.scene().remedies) {
    if (remedy.key == "build_options") {
      if (settings.build_options.find(remedy.value) != std::string::npos) continue;
      remedy.value = trim(fmt::format("{} {}", settings.build_options, remedy.value));
    }
    if (ms(Timing::main_kernel) > least_ms &&
        changes_the_scene(run, with_remedy(settings, remedy), now.renderer))
      remedies.push_back(remedy);
  }
  if (now.renderer == Renderer::points)
    remedies.push_back({"the splat renderer", "renderer", "splat"});
  const double hand_over_ms =
      ms(Timing::acquire) + ms(Timing::wait) + ms(Timing::release) - ms(Timing::kernels);
  for (const auto& [path, state, reason, cost] : status.paths) {
    if (hand_over_ms > least_ms && path != now.interop && path != Interop::copy &&
        state != PathStatus::State::fails)
      remedies.push_back(
          {fmt::format("the {} path", name_of(path)), "interop", std::string(name_of(path))});
  }
  return remedies;
}

RemedyRace race_remedies(const Settings& settings, std::span<const Remedy> remedies,
                         const std::function<Case(const Settings&)>& frame_with, Monitor& monitor) {
  if (remedies.empty()) return {};
  monitor.begin_stage("Timing frames with other settings");
  std::vector<Case> cases;
  try {
    cases.push_back(frame_with(settings));
  } catch (const NotTimed& refusal) {
    return {{.status = refusal.status, .reason = refusal.what()}};
  }
  for (const Remedy& remedy : remedies) cases.push_back(frame_with(with_remedy(settings, remedy)));
  const std::vector<Result> results =
      race(cases, {.warm_up_ms = 30, .sampling_ms = 1000, .precision = 0.01}, monitor);
  RemedyRace outcome{results.front()};
  for (size_t i = 0; i < remedies.size(); ++i)
    outcome.tried.emplace_back(remedies[i], results[i + 1]);
  return outcome;
}

}  // namespace embers
