#include "diagnose/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "core/numbers.hpp"

namespace embers {
namespace {

constexpr size_t frames_to_judge = 3;
// The largest part of a frame must lead the next by this much.
constexpr double clear_lead = 1.15;

struct Part {
  std::optional<Bound> bound;  // empty for the kernels, whose bound is their own
  std::string name;
  double ms = 0;
};

// Largest first.
std::vector<Part> parts_of_frame(const Resolved& run, const Summary& summary, bool clock_agrees) {
  const auto ms = [&](Timing timing) { return summary[timing].median; };
  const double kernels_ms =
      clock_agrees ? std::min(ms(Timing::kernels), ms(Timing::wait)) : ms(Timing::wait);
  std::vector<Part> parts{
      {std::nullopt, "the kernels", kernels_ms},
      {Bound::launch, "launching and waiting", ms(Timing::wait) - kernels_ms},
      {Bound::transfer,
       run.interop == Interop::copy ? "the copy to OpenGL" : "handing the buffer over",
       ms(Timing::acquire) + ms(Timing::release)},
      {Bound::draw, run.renderer == Renderer::points ? "drawing the points" : "drawing the picture",
       ms(Timing::gl)},
      {Bound::host, "the host's own work", ms(Timing::ui) + ms(Timing::other)}};
  std::ranges::stable_sort(parts, std::greater(), &Part::ms);
  return parts;
}

// Drivers wait for the display in one call or another, but the frame is then whole refreshes long.
bool locked_to_display(const Settings& settings, const Status& status, const Summary& summary) {
  const double frame_ms = summary[Timing::frame].median;
  const double refreshes = frame_ms * status.refresh_hz / 1000;
  return settings.vsync && std::round(refreshes) >= 1 &&
         std::abs(refreshes - std::round(refreshes)) < 0.04 &&
         summary[Timing::pacing].median < 0.1 * frame_ms;
}

std::string frame_finding(const std::vector<Part>& parts, double work_ms) {
  const auto share = [&](const Part& part) {
    return fmt::format("{} ({:.0f}%)", part.name, std::min(100 * part.ms / work_ms, 100.0));
  };
  const std::string work = fmt::format("The frame ({} of work)", format_duration(work_ms));
  if (parts[0].ms < clear_lead * parts[1].ms) {
    return fmt::format("{} has no clear bound: {} and {}.", work, share(parts[0]), share(parts[1]));
  }
  return fmt::format("{} is bound by {}{}.", work, share(parts[0]),
                     parts[1].ms > 0.25 * work_ms ? ", then " + share(parts[1]) : "");
}

// The changes whose gain was measured.
Advice proven_advice(const KernelVerdict& kernel, const Evidence& evidence) {
  if (kernel.release_saves > kernel.rival_saves)
    return {"Try the release build.", "build", "release"};
  if (kernel.rival_saves == 0) return {};
  const std::string size = evidence.rival_size.name();
  return {fmt::format("Try local size {}.", size), "local_size", size};
}

Advice kernel_advice(const KernelVerdict& kernel, const Settings& settings, const Status& status) {
  const Resolved& run = status.resolved;
  const bool fused = status.main_kernel() == Timing::step;
  if (kernel.too_little_work) {
    const std::string more = format_count(
        std::min(std::max(16 * run.particles, fused ? mebi : 4 * kibi), status.most_particles));
    return {fmt::format("Try {} {}.", more, status.noun), "particles", more};
  }
  if (const auto variant = settings.choices.find("variant");
      variant != settings.choices.end() && variant->second != "fast")
    return {"Try the fast variant.", "set", "variant=fast"};
  // Fewer work-groups, and atomics gathered in local memory: both pay only with many particles.
  if (fused && (kernel.bound == Bound::launch || kernel.bound == Bound::atomics) &&
      run.items_per_work_item < 8 && run.particles > 8 * mebi) {
    return {"Try 8 items per work-item.", "items_per_work_item", "8"};
  }
  if (kernel.bound == Bound::memory) {
    // A CPU pays more for the packing than it saves.
    if (!fused || run.state == StateLayout::compact || status.device().type == DeviceType::cpu)
      return {"Only moving fewer bytes would help the kernel."};
    return {"Try compact state, which moves a third less.", "state", "compact"};
  }
  if (kernel.bound != Bound::compute) return {};
  // These already use the native root, which is all that relaxed maths would give them.
  if (!fused) return {"Only less arithmetic would help the kernel."};
  constexpr std::string_view fast_math = "-cl-fast-relaxed-math";
  if (settings.build_options.find(fast_math) != std::string::npos)
    return {"Try doing less arithmetic in the kernel."};
  return {fmt::format("Try {} for the step.", fast_math), "build_options",
          fmt::format("{} {}", settings.build_options, fast_math)};
}

Advice frame_advice(Bound bound, const Settings& settings, const Status& status) {
  const Resolved& run = status.resolved;
  if (bound == Bound::vsync) return {"Try vsync off.", "vsync", "off"};
  if (bound == Bound::host && settings.ui == UiMode::panel)
    return {"Try the overlay in place of the panel.", "ui", "overlay"};
  if (bound == Bound::transfer && run.interop == Interop::copy) {
    for (const PathStatus& path : status.paths) {
      if (path.path != Interop::copy && path.state == PathStatus::State::works) {
        return {fmt::format("Try the {} path.", name_of(path.path)), "interop",
                std::string(name_of(path.path))};
      }
    }
    if (settings.interop == Interop::copy)
      return {"Try a path that does not copy.", "interop", "auto"};
  }
  if ((bound == Bound::draw || bound == Bound::transfer) && run.renderer == Renderer::points) {
    return {"Try the splat renderer.", "renderer", "splat"};
  }
  return {};
}

// For a frame that is mostly what any frame costs, however many particles it has.
Advice fixed_cost_advice(const Status& status) {
  const auto external = std::ranges::find(status.paths, Interop::external, &PathStatus::path);
  if (status.resolved.interop == Interop::gl_sharing && external != status.paths.end() &&
      external->state != PathStatus::State::fails) {
    return {"Try the external path, which hands over faster.", "interop", "external"};
  }
  return {"Try a smaller window."};
}

// A kernel that takes longer than the step has had no experiments, only its place on the roofline.
std::pair<Bound, std::string> judge_helper(const KernelWork& work, const Summary& summary,
                                           const Findings& findings) {
  const std::string start = fmt::format("The slowest kernel is {} ({})", info_of(work.kernel).key,
                                        format_duration(summary[work.kernel].median));
  const auto point = roofline_point(work, summary, findings);
  if (!point) return {Bound::unclear, start + ", whose bound is unclear."};
  const Bound bound = roofline_bound(*point);
  return {bound, fmt::format("{}, {} at {:.0f}% of the memory ceiling.", start,
                             bound == Bound::memory ? "bound by memory" : "whose bound is unclear",
                             100 * point->share_of_bandwidth)};
}

}  // namespace

std::string Verdict::text() const {
  std::string joined;
  for (const std::string& sentence : {frame_text, kernel_text, advice.text}) {
    if (!sentence.empty()) joined += (joined.empty() ? "" : " ") + sentence;
  }
  return joined;
}

std::optional<RooflinePoint> roofline_point(const KernelWork& work, const Summary& summary,
                                            const Findings& findings) {
  if (!findings.ceilings) return std::nullopt;
  return roofline_point(work, summary[work.kernel].median, *findings.ceilings);
}

Verdict verdict_of(const KernelVerdict& kernel, const Evidence& evidence) {
  return {.bound = kernel.bound,
          .kernel = kernel.bound,
          .kernel_text = kernel.text,
          .advice = proven_advice(kernel, evidence)};
}

Verdict judge_frame(const Settings& settings, const Status& status, const Summary& summary,
                    const Findings& findings) {
  if (summary[Timing::work].count < frames_to_judge)
    return {.frame_text = "Unclear: too few frames have been timed."};

  KernelVerdict step;
  Verdict verdict;
  if (findings.evidence && findings.ceilings) {
    step =
        judge_kernel(*findings.evidence, roofline_point(status.kernels.front(), summary, findings),
                     *findings.ceilings);
    verdict = verdict_of(step, *findings.evidence);
    const KernelWork& slowest = *std::ranges::max_element(
        status.kernels, {}, [&](const KernelWork& work) { return summary[work.kernel].median; });
    if (summary[slowest.kernel].median > clear_lead * summary[status.main_kernel()].median &&
        !step.too_little_work && findings.ceilings->clock_agrees()) {
      const auto [bound, text] = judge_helper(slowest, summary, findings);
      verdict.kernel = bound;
      verdict.kernel_text = text + " " + verdict.kernel_text;
    }
  }

  const bool clock_agrees = !findings.ceilings || findings.ceilings->clock_agrees();
  const std::vector<Part> parts = parts_of_frame(status.resolved, summary, clock_agrees);
  const double work_ms = summary[Timing::work].median;
  verdict.frame = parts[0].ms < clear_lead * parts[1].ms ? Bound::unclear
                                                         : parts[0].bound.value_or(verdict.kernel);
  verdict.frame_text = frame_finding(parts, work_ms);
  if (locked_to_display(settings, status, summary)) {
    verdict.frame = Bound::vsync;
    verdict.frame_text =
        fmt::format("The frame is held to {} by vsync; its work takes {}.",
                    format_duration(summary[Timing::frame].median), format_duration(work_ms));
  }
  // What every frame costs is no answer for someone with a kernel of their own, or next to no work.
  const bool capped = verdict.frame == Bound::vsync;
  const bool idle = step.too_little_work && !capped;
  const Bound largest = capped ? Bound::vsync : parts[0].bound.value_or(Bound::unclear);
  const bool fixed_cost =
      largest == Bound::launch ||
      ((largest == Bound::draw || largest == Bound::transfer) &&
       status.resolved.renderer == Renderer::splat && status.resolved.interop != Interop::copy);
  verdict.bound =
      idle || (fixed_cost && settings.kernel && findings.evidence) ? step.bound : verdict.frame;

  // Whichever of the measured change and the frame's remedy has more time to win.
  const double proven_ms =
      std::max(step.release_saves, step.rival_saves) * summary[status.main_kernel()].median;
  const Advice for_frame = idle ? Advice{} : frame_advice(largest, settings, status);
  if (!for_frame.text.empty() && (capped || proven_ms < parts[0].ms / 2))
    verdict.advice = for_frame;
  if (verdict.advice.text.empty()) verdict.advice = kernel_advice(step, settings, status);
  if (verdict.advice.text.empty() && fixed_cost && findings.evidence)
    verdict.advice = fixed_cost_advice(status);
  return verdict;
}

}  // namespace embers
