#include "measure/verdict/kernel_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/numbers.hpp"

namespace embers {
namespace {

// One thing must take this many times as long as another to be blamed.
constexpr double worth_changing = 1.1;
constexpr double dominates = 1.3;
constexpr double near_ceiling = 0.6;
// Few kernels can reach a ceiling, so from here on the nearer one is named.
constexpr double leans_on_ceiling = 0.4;
// An empty launch that takes this share of the time leaves little for the kernel to answer for.
constexpr double mostly_launch = 0.6;

std::string time_of(const Stats& ms) { return format_duration(ms.median); }

// One that takes far longer than the kernel itself was thrown by something, and proves nothing.
bool empty_explains(const Evidence& evidence) {
  return evidence.empty.median > mostly_launch * evidence.whole.median &&
         evidence.empty.median < 1.5 * evidence.whole.median;
}

std::string subject_of(const Evidence& evidence) {
  return fmt::format("{} kernel ({}{})", evidence.kernel, time_of(evidence.whole),
                     evidence.model_particles > 0
                         ? " in a model of " + format_count(evidence.model_particles)
                         : "");
}

double saving(const Stats& now, const Stats& changed) {
  return changed.median > 0 && clearly_slower(now, changed, worth_changing)
             ? 1 - changed.median / now.median
             : 0;
}

std::string times(const Stats& slow, const Stats& fast) {
  return format_factor(slow.median / fast.median);
}

std::string kernel_note(const Evidence& evidence) {
  return evidence.is_main ? "" : " for " + evidence.kernel;
}

std::string local_size_finding(const Evidence& evidence) {
  const std::optional<Slowdown>& reason = evidence.slowed_by;
  return fmt::format(
      "{}{} is {} than {}, measured{}",
      evidence.local_size.by_driver() ? "The driver's choice of local size"
                                      : "Local size " + evidence.local_size.name(),
      kernel_note(evidence), format_change(evidence.whole.median / evidence.rival.median),
      evidence.rival_size.name(),
      reason ? fmt::format(": {}. {}", title_of(reason->handicap), reason->text) : ".");
}

// A part that is slower than the whole was compiled differently, and proves nothing.
bool removals_conflict(const Evidence& evidence) {
  return clearly_slower(evidence.without_memory, evidence.whole, worth_changing) ||
         clearly_slower(evidence.without_arithmetic, evidence.whole, worth_changing);
}

Bound removal_bound(const Evidence& evidence) {
  const Stats& arithmetic = evidence.without_memory;
  const Stats& memory = evidence.without_arithmetic;
  if (removals_conflict(evidence)) return Bound::unclear;
  if (evidence.without_atomics.count > 0 &&
      clearly_slower(evidence.whole, evidence.without_atomics, 1.5))
    return Bound::atomics;
  if (clearly_slower(arithmetic, memory, dominates)) return Bound::compute;
  return clearly_slower(memory, arithmetic, dominates) ? Bound::memory : Bound::unclear;
}

std::string bandwidth_share(const RooflinePoint& point) {
  return fmt::format("{:.0f}% of the {}", 100 * point.share_of_bandwidth,
                     point.fits_cache ? "ceiling for data in the cache" : "memory ceiling");
}

std::string ceiling_note(Bound bound, const std::optional<RooflinePoint>& point) {
  if (!point) return "";
  if (bound == Bound::compute) {
    // Removal can show this bound far below the ceiling, which counts only multiply-adds.
    return point->share_of_gflops > 0.2
               ? fmt::format(", at {:.0f}% of the arithmetic ceiling", 100 * point->share_of_gflops)
               : "";
  }
  return ", at " + bandwidth_share(*point);
}

// With everything counted, a kernel that nears neither ceiling may waste one of them. It is said to
// wait only if it has too few work-items to do otherwise.
Bound counted_bound(const RooflinePoint& point, const Work& work) {
  if (const Bound bound = roofline_bound(point); bound != Bound::unclear || !work.issued_flops)
    return bound;
  const double nearest = std::max(point.share_issued, point.share_of_bandwidth);
  const Bound nearer =
      point.share_issued > point.share_of_bandwidth ? Bound::compute : Bound::memory;
  if (nearest >= near_ceiling) return nearer;
  if (work.lean == Work::Lean::accesses) return Bound::memory;
  if (work.lean == Work::Lean::arithmetic) return Bound::compute;
  if (nearest >= leans_on_ceiling) return nearer;
  return work.lean == Work::Lean::few_items ? Bound::latency : Bound::unclear;
}

std::string counted_finding(Bound bound, const Evidence& evidence, const RooflinePoint& point) {
  const char* least = evidence.work.is_partial ? "at least " : "";
  std::string figures =
      fmt::format("{}{} GB/s, {}", least, three_digits(point.gb_s), bandwidth_share(point));
  if (point.gflops > 0)
    figures += fmt::format(", and does {}{} GFLOP/s, {:.0f}% of the arithmetic ceiling", least,
                           three_digits(point.gflops), 100 * point.share_of_gflops);
  if (point.passes_ceiling)
    figures +=
        ". The counts would pass a ceiling, so the compiler or a cache saves some of that work";
  const std::string kernel = subject_of(evidence);
  if (bound == Bound::unclear)
    return fmt::format(
        "What bounds the {} is unclear, since it {}. It moves {}.", kernel,
        evidence.work.is_partial ? "was counted only in part" : "nears neither ceiling", figures);
  if (bound == Bound::latency)
    return fmt::format(
        "The {} is bound by latency: it has too few work-items to fill the time that each waits. "
        "It moves {}.",
        kernel, figures);
  const bool is_near = std::max(point.share_of_bandwidth, point.share_issued) >= near_ceiling;
  const char* how =
      is_near || evidence.work.lean != Work::Lean::none ? "bound" : "most likely bound";
  if (bound == Bound::memory)
    return fmt::format("The {} is {} by memory{}. It moves {}.", kernel, how,
                       !is_near && evidence.work.lean == Work::Lean::accesses
                           ? ", which its accesses use poorly"
                           : "",
                       figures);
  return fmt::format(
      "The {} is {} by arithmetic{}. It moves {}.", kernel, how,
      point.share_of_gflops < near_ceiling ? ", not all of it in multiply-adds of floats" : "",
      figures);
}

std::string bound_finding(const KernelVerdict& verdict, const Evidence& evidence,
                          const std::optional<RooflinePoint>& point, double launch_ms) {
  const std::string kernel = subject_of(evidence);
  if (verdict.too_little_work && !empty_explains(evidence))
    return fmt::format(
        "The {} has too little work to measure more than its launch: this device needs {} to start "
        "any kernel.",
        kernel, format_duration(launch_ms));
  if (verdict.too_little_work) {
    return fmt::format(
        "The {} has too little work to measure more than its launch: an empty one takes {}.",
        kernel, time_of(evidence.empty));
  }
  if (verdict.bound == Bound::launch) {
    return fmt::format("The {} is bound by starting its work-groups: as many empty ones take {}.",
                       kernel, time_of(evidence.empty));
  }
  if (verdict.bound == Bound::atomics) {
    return fmt::format("The {} is bound by its atomics: without them it takes {}.", kernel,
                       time_of(evidence.without_atomics));
  }
  if (point && evidence.work.issued_flops && evidence.release.count == 0)
    return counted_finding(verdict.bound, evidence, *point);
  const std::string removal =
      evidence.without_memory.count == 0
          ? ""
          : fmt::format(": it takes {} without arithmetic, {} without memory traffic",
                        time_of(evidence.without_arithmetic), time_of(evidence.without_memory));
  if (verdict.bound != Bound::unclear) {
    return fmt::format("The {} is bound by {}{}{}.", kernel,
                       verdict.bound == Bound::memory ? "memory" : "arithmetic",
                       ceiling_note(verdict.bound, point), removal);
  }
  if (removals_conflict(evidence))
    return fmt::format(
        "What bounds the {} is unclear, as the evidence conflicts{}. With work removed it got "
        "slower, so the compiler made a different kernel of it.",
        kernel, removal);
  if (!removal.empty()) return fmt::format("What bounds the {} is unclear{}.", kernel, removal);
  if (!point)
    return fmt::format("What bounds the {} is unclear, but it is not the launch.", kernel);
  return fmt::format("What bounds the {} is unclear{}{}.", kernel,
                     ceiling_note(Bound::memory, point), ceiling_note(Bound::compute, point));
}

std::string bound_headline(const KernelVerdict& verdict, std::string_view kernel) {
  if (verdict.too_little_work) return "Too little work to measure";
  if (verdict.bound == Bound::unclear) return "";
  if (verdict.bound == Bound::launch) return fmt::format("Bound by launching {}", kernel);
  return fmt::format("Bound by {} in {}",
                     verdict.bound == Bound::compute ? "arithmetic" : name_of(verdict.bound),
                     kernel);
}

}  // namespace

Bound roofline_bound(const RooflinePoint& point) {
  const double memory = point.share_of_bandwidth;
  if (std::max(memory, point.share_of_gflops) < near_ceiling) return Bound::unclear;
  return memory > point.share_of_gflops ? Bound::memory : Bound::compute;
}

KernelVerdict judge_kernel(const Evidence& evidence, const Ceilings& ceilings) {
  if (!ceilings.clock_agrees() || evidence.whole.median <= 0) {
    return {.text = fmt::format(
                "What bounds the {} kernel is unclear: the device's clock cannot be trusted.",
                evidence.kernel)};
  }
  const auto point = roofline_point(evidence.work, evidence.whole.median, ceilings);
  const double release_saves = saving(evidence.whole, evidence.release);
  const double rival_saves = saving(evidence.whole, evidence.rival);
  KernelVerdict verdict;
  const double launch_ms = ceilings.launch_us / 1000;
  const bool brief = evidence.whole.median < 1.5 * launch_ms;
  if (brief || empty_explains(evidence)) {
    verdict.bound = Bound::launch;
    verdict.too_little_work = brief || (rival_saves == 0 && evidence.whole.median < 4 * launch_ms &&
                                        evidence.empty.median < 1.5 * launch_ms);
  } else if (release_saves > 0) {
    verdict.bound = Bound::compute;  // the two builds differ in their instructions, not their data
  } else if (evidence.without_memory.count > 0) {
    verdict.bound = removal_bound(evidence);
  } else if (point) {
    verdict.bound = counted_bound(*point, evidence.work);
  }

  if (release_saves > rival_saves) {
    verdict.text = fmt::format("The debug build makes the {} {} slower than release, measured.",
                               subject_of(evidence), times(evidence.whole, evidence.release));
    verdict.headline = "Slowed by the debug build";
    verdict.blames_a_setting = true;
    verdict.remedy = release_remedy;
    verdict.remedied_ms = evidence.release.median;
    return verdict;
  }
  verdict.text = bound_finding(verdict, evidence, point, launch_ms);
  verdict.headline = bound_headline(verdict, evidence.kernel);
  // At the scale of a launch, a few percent from a local size is not worth a word.
  if (rival_saves == 0 || verdict.too_little_work) return verdict;
  // At a poor local size, what else bounds the kernel is beside the point.
  const bool size_explains =
      rival_saves > 0.3 && (verdict.bound != Bound::launch || evidence.slowed_by);
  verdict.text = local_size_finding(evidence) + (size_explains ? "" : " " + verdict.text);
  verdict.blames_a_setting = size_explains;
  if (size_explains && evidence.slowed_by &&
      evidence.slowed_by->handicap == Handicap::group_launches)
    verdict.bound = Bound::launch;
  if (size_explains) verdict.headline = "Slowed by the local size" + kernel_note(evidence);
  const std::string size = evidence.rival_size.name();
  verdict.remedy = {"local size " + size + kernel_note(evidence), "local_size",
                    evidence.is_main ? size : evidence.kernel + "=" + size};
  verdict.remedied_ms = evidence.rival.median;
  return verdict;
}

void Verdict::advise(const Remedy& remedy, std::string_view timed, double before_ms,
                     double after_ms) {
  advice = remedy;
  advice_ratio = after_ms / before_ms;
  advice_text = fmt::format("Try {}: {} took {} instead of {}.", remedy.what, timed,
                            format_duration(after_ms), format_duration(before_ms));
}

std::string Verdict::text() const {
  std::string joined;
  for (const std::string& sentence : {frame_text, kernel_text, advice_text}) {
    if (!sentence.empty()) joined += (joined.empty() ? "" : " ") + sentence;
  }
  return joined;
}

Verdict judge_kernels(const Measurements& measured) {
  Verdict verdict;
  double most_saved_ms = 0;
  for (const Evidence& evidence : measured.evidence) {
    const KernelVerdict kernel = judge_kernel(evidence, *measured.ceilings);
    const double ms = evidence.whole.median;
    if (ms >= measured.evidence.front().whole.median) verdict.bound = verdict.kernel = kernel.bound;
    if (ms >= measured.evidence.front().whole.median) {
      verdict.headline = kernel.headline;
      verdict.blames_a_setting = kernel.blames_a_setting;
    }
    verdict.kernel_text += (verdict.kernel_text.empty() ? "" : " ") + kernel.text;
    if (kernel.remedied_ms > 0 && ms - kernel.remedied_ms > most_saved_ms) {
      most_saved_ms = ms - kernel.remedied_ms;
      verdict.advise(kernel.remedy, "the kernel", ms, kernel.remedied_ms);
    }
    if (kernel.too_little_work || !measured.ceilings->clock_agrees()) break;
  }
  return verdict;
}

}  // namespace embers
