#include "demo/status/frame_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/numbers.hpp"

namespace embers {
namespace {

constexpr size_t frames_to_judge = 3;
// The largest part of a frame must lead the next by this much.
constexpr double clear_lead = 1.15;
constexpr double worth_advising = 1.05;

// Largest first.
std::vector<FramePart> parts_of_frame(const Status& status, const Summary& summary,
                                      bool clock_agrees, const std::string& kernels) {
  const auto ms = [&](Timing timing) { return summary[timing].median; };
  // By each kernel's own median, as in the graph's legend.
  double kernels_ms = clock_agrees ? 0 : ms(Timing::wait);
  double finishing_ms = 0;
  decltype(FramePart::kernels) simulating;
  decltype(FramePart::kernels) finishing;
  for (const KernelWork& kernel : status.kernels) {
    if (!clock_agrees) break;
    (kernel.finishes ? finishing : simulating).emplace_back(kernel.timing, ms(kernel.timing));
    kernels_ms += ms(kernel.timing);
    finishing_ms += kernel.finishes ? ms(kernel.timing) : 0;
  }
  kernels_ms = std::min(kernels_ms, ms(Timing::wait));
  finishing_ms = std::min(finishing_ms, kernels_ms);
  const Resolved& run = status.resolved;
  std::vector<FramePart> parts{
      {std::nullopt, "the simulation", kernels_ms - finishing_ms, kernels, simulating},
      {Bound::launch, "launching and waiting", ms(Timing::wait) - kernels_ms,
       "The host's wait beyond the kernels' own time."},
      {Bound::transfer,
       run.interop == Interop::copy ? "the copy to OpenGL" : "handing the buffer over",
       ms(Timing::acquire) + ms(Timing::release),
       fmt::format("Acquire and release, on the {} path.", name_of(run.interop))},
      {Bound::draw, run.renderer == Renderer::points ? "drawing the points" : "drawing the picture",
       ms(Timing::gl) + finishing_ms,
       "The kernels that colour the picture, and all that OpenGL does, with the UI.", finishing},
      {Bound::host, "the host's own work", ms(Timing::ui) + ms(Timing::other),
       "Input, and laying out the UI."}};
  for (FramePart& part : parts) part.share = std::min(part.ms / ms(Timing::work), 1.0);
  std::ranges::stable_sort(parts, std::greater(), &FramePart::ms);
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

std::string frame_finding(const std::vector<FramePart>& parts, double work_ms) {
  const auto share = [&](const FramePart& part) {
    return fmt::format("{} ({:.0f}%)", part.name, 100 * part.share);
  };
  const std::string work = fmt::format("The frame ({} of work)", format_duration(work_ms));
  if (parts[0].ms < clear_lead * parts[1].ms) {
    return fmt::format("{} has no clear bound: {} and {}.", work, share(parts[0]), share(parts[1]));
  }
  return fmt::format("{} is bound by {}{}.", work, share(parts[0]),
                     parts[1].ms > 0.25 * work_ms ? ", then " + share(parts[1]) : "");
}

std::string kernel_lines(const Measurements& measured) {
  std::string lines;
  for (const Evidence& evidence : measured.evidence) {
    const KernelVerdict kernel = judge_kernel(evidence, *measured.ceilings);
    lines += (lines.empty() ? "" : "\n") + kernel.text;
    if (kernel.too_little_work) break;
  }
  return lines;
}

std::string headline_of(const std::vector<FramePart>& parts, const Verdict& kernels) {
  const auto own = std::ranges::find_if(parts, [](const FramePart& part) { return !part.bound; });
  if (kernels.blames_a_setting && 2 * own->ms > parts[0].ms) return kernels.headline;
  if (parts[0].ms < clear_lead * parts[1].ms) return "No single bound";
  return parts[0].bound || kernels.headline.empty() ? "Bound by " + parts[0].name
                                                    : kernels.headline;
}

void advise_from(const RemedyRace& race, Verdict& verdict) {
  const Stats& now = race.as_it_is.ms;
  verdict.advice_text = "Embers has no change to suggest.";
  if (!race.as_it_is.reason.empty())
    verdict.advice_text = "No change was timed: " + race.as_it_is.reason;
  double best_ms = HUGE_VAL;
  for (const auto& [remedy, result] : race.tried) {
    if (!result.timed()) continue;
    if (verdict.advice.key.empty())
      verdict.advice_text = "No change that was timed shortens the frame.";
    if (!clearly_slower(now, result.ms, worth_advising) || result.ms.median >= best_ms) continue;
    best_ms = result.ms.median;
    verdict.advise(remedy, "a frame", now.median, best_ms);
  }
}

}  // namespace

std::string frame_gist(std::span<const KernelWork> kernels, const Summary& summary) {
  const double work_ms = summary[Timing::work].median;
  if (kernels.empty() || work_ms <= 0) return "";
  const auto ms = [&](const KernelWork& kernel) { return summary[kernel.timing].median; };
  const auto percent = [&](const KernelWork& kernel) {
    return std::min(100 * ms(kernel) / work_ms, 100.0);
  };
  const KernelWork& main = kernels.front();
  const KernelWork& slowest = *std::ranges::max_element(kernels, {}, ms);
  if (&slowest == &main)
    return fmt::format("The {} kernel is {:.0f}% of the frame's work", main.name, percent(main));
  return fmt::format("{} is {:.0f}% of the frame's work, {} {:.0f}%", slowest.name,
                     percent(slowest), main.name, percent(main));
}

std::vector<Warning> disagreements(const History& history, const Measurements& measured) {
  const Mark* mark = history.last_experiment();
  const SettingChange* change = mark != nullptr ? mark->find("local size") : nullptr;
  if (change == nullptr || mark->changes.size() > 1 || mark->effect_on(mark->kernel).words.empty())
    return {};
  std::map<std::string, double> raced_ms;
  for (const KernelSweep& sweep : measured.sweeps) {
    for (const Candidate& candidate : sweep.candidates) {
      if (sweep.kernel == mark->kernel_name && candidate.empty.count > 0)
        raced_ms[candidate.size.name()] = candidate.result.ms.median;
    }
  }
  for (const Evidence& evidence : measured.evidence) {
    if (evidence.kernel == mark->kernel_name && evidence.rival.count > 0 &&
        evidence.rival_size.name() == change->from)
      raced_ms = {{change->from, evidence.rival.median},
                  {evidence.local_size.name(), evidence.whole.median}};
  }
  if (raced_ms[change->from] <= 0 || raced_ms[change->to] <= 0) return {};
  const double raced = raced_ms[change->to] / raced_ms[change->from];
  const double live = mark->after[mark->kernel].median / mark->before[mark->kernel].median;
  const auto is_large = [](double ratio) { return std::max(ratio, 1 / ratio) >= 1.25; };
  const Effect seen = mark->effect_on(mark->kernel);
  if (!is_large(raced / live) || (seen.kind == Effect::Kind::none && !is_large(raced))) return {};
  return {
      {"figures-disagree",
       fmt::format("The evidence conflicts on local size {} to {}. The live frames say \"{}\", "
                   "and the experiment \"{}\". It runs the two sizes in turn on a copy, while the "
                   "live frames also feel the view, the clocks and other programs.",
                   change->from, change->to, seen.words,
                   std::max(raced, 1 / raced) < 1.05 ? "about as fast" : format_change(raced))}};
}

Verdict judge_frame(const Settings& settings, const Status& status, const Summary& summary,
                    const Measurements& measured) {
  if (summary[Timing::work].count < frames_to_judge)
    return {.frame_text = "Unclear: too few frames have been timed.", .headline = "Measuring…"};

  // A faster kernel need not make a shorter frame, so their advice is left behind.
  const Verdict kernels = judge_kernels(measured);
  Verdict verdict{.kernel = kernels.kernel, .kernel_text = kernels.kernel_text};
  if (measured.remedies) advise_from(*measured.remedies, verdict);
  if (measured.remedies && verdict.advice.key.empty() && !kernels.advice.key.empty() &&
      measured.remedies->as_it_is.timed())
    verdict.advice_text = fmt::format(
        "The kernel is faster with {}, but that gain is too small a part of the frame to show in "
        "it.",
        kernels.advice.what);

  // A job's frames are not raced, so there the kernel's own race has the word.
  if (status.is_job && !kernels.advice.key.empty())
    std::tie(verdict.advice, verdict.advice_text, verdict.advice_ratio) =
        std::tie(kernels.advice, kernels.advice_text, kernels.advice_ratio);

  const bool clock_agrees = !measured.ceilings || measured.ceilings->clock_agrees();
  const std::vector<FramePart> parts =
      parts_of_frame(status, summary, clock_agrees, kernel_lines(measured));
  const double work_ms = summary[Timing::work].median;
  verdict.frame = parts[0].ms < clear_lead * parts[1].ms ? Bound::unclear
                                                         : parts[0].bound.value_or(verdict.kernel);
  verdict.frame_text = frame_finding(parts, work_ms);
  verdict.headline = headline_of(parts, kernels);
  verdict.parts = parts;
  if (locked_to_display(settings, status, summary)) {
    verdict.frame = Bound::vsync;
    verdict.frame_text =
        fmt::format("The frame is held to {} by vsync; its work takes {}.",
                    format_duration(summary[Timing::frame].median), format_duration(work_ms));
  }
  verdict.bound = verdict.frame;
  if (measured.evidence.empty() || verdict.frame == Bound::vsync) return verdict;

  // What every frame costs is no answer for someone with a kernel of their own, or next to no work.
  const bool fixed_cost =
      parts[0].bound == Bound::launch ||
      ((parts[0].bound == Bound::draw || parts[0].bound == Bound::transfer) &&
       status.resolved.renderer == Renderer::splat && status.resolved.interop != Interop::copy);
  const KernelVerdict main = judge_kernel(measured.evidence.front(), *measured.ceilings);
  if (main.too_little_work || (fixed_cost && settings.kernel)) verdict.bound = main.bound;
  return verdict;
}

}  // namespace embers
