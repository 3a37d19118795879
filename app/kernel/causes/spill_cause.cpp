#include "kernel/causes/spill_cause.hpp"

#include <fmt/ranges.h>

#include <regex>

#include "base/files/kernel_file.hpp"
#include "base/text.hpp"
#include "kernel/sweep/local_sizes.hpp"

namespace embers {
namespace {

constexpr const char* fewer_values =
    "Keep fewer values alive at once: unroll less, give each work-item a smaller tile, or split "
    "the kernel.";

struct Relief {
  TimedChange change;
  std::string remedy;
  std::string experiment;
};

std::string without_cap(const std::string& options) {
  return std::regex_replace(options, std::regex(R"(-cl-nv-maxrregcount[= ]\s*\d+)"), "");
}

std::optional<Resources> resources_of_build(Trials& trials,
                                            const std::optional<JobLaunch>& launch) {
  if (!launch) return std::nullopt;
  return trials.study.monitor.make_aside([&] { return trials.study.resources(*launch); });
}

// The same code, allowed more registers. It may then need smaller groups.
std::optional<Relief> with_more_registers(Trials& trials, const Resources& own) {
  Job freed = trials.job;
  std::vector<std::string> edits;
  freed.build_options = without_cap(freed.build_options);
  if (freed.build_options != trials.job.build_options)
    edits.emplace_back("leave out -cl-nv-maxrregcount");
  const bool drops_attribute = own.unit && trials.facts.required.total() > 256;
  if (drops_attribute) {
    freed.kernel = std::make_shared<KernelFile>(kernel_file_of(
        freed.kernel->path,
        "#define reqd_work_group_size work_group_size_hint\n" + freed.kernel->source));
    edits.emplace_back("take off reqd_work_group_size");
  }
  if (maker_of(trials.study.device.facts.vendor) == "intel") {
    freed.build_options += " -cl-intel-256-GRF-per-thread";
    edits.emplace_back("build it with -cl-intel-256-GRF-per-thread");
  }
  std::optional<JobLaunch> launch = edits.empty() ? std::nullopt : trials.build(freed);
  const std::optional<Resources> then = resources_of_build(trials, launch);
  if (!launch || !then || then->spill_bytes >= own.spill_bytes) return std::nullopt;

  if (then->occupancy().value_or(Occupancy{1}).groups == 0) {
    KernelFacts any_size = trials.facts;
    any_size.required = {};
    launch->size = simulated_size(freed, {}, any_size, trials.study.device.facts);
    edits.push_back("launch it with local size " + launch->size.name());
    if (!trials.is_in_range(*launch)) return std::nullopt;
  }
  const std::optional<Gain> gain = trials.gain(*launch);
  if (!gain) return std::nullopt;
  TimedChange change{TimedChange::Kind::registers, *gain, launch->size};
  if (gain->is_clear) change.output = trials.compare(*launch);
  // A kernel that was written for its size may simply do less at another.
  if (gain->is_clear && launch->size != trials.own.size && !change.is_safe()) return std::nullopt;
  return Relief{change, fmt::format("To give it more registers, {}.", fmt::join(edits, ", and ")),
                fmt::format("with more registers, and {} bytes spilled", *then->spill_bytes)};
}

// A kernel that has all the registers there are cannot be given more. So it is given fewer, but as
// many warps, and the price of those further spills is put on its own.
std::optional<Relief> by_spilling_more(Trials& trials, const Resources& own) {
  constexpr uint64_t fewest_at_same_occupancy = 176;
  if (!own.unit || own.registers < 250U) return std::nullopt;
  Job capped = trials.job;
  capped.build_options = fmt::format("{} -cl-nv-maxrregcount={}", without_cap(capped.build_options),
                                     fewest_at_same_occupancy);
  const std::optional<JobLaunch> launch = trials.build(capped);
  const std::optional<Resources> then = resources_of_build(trials, launch);
  if (!launch || !then || then->spill_bytes <= own.spill_bytes) return std::nullopt;
  const std::optional<Gain> loss = trials.gain(*launch);
  if (!loss) return std::nullopt;

  const auto spilled = static_cast<double>(own.spill_bytes.value_or(0));
  const double further = static_cast<double>(then->spill_bytes.value_or(0)) - spilled;
  const double cost_ms = (loss->after_ms - loss->before_ms) * spilled / further;
  const double arithmetic_ms =
      static_cast<double>(trials.work.issued_flops.value_or(0)) / trials.ceilings.gflops / 1e6;
  const Gain gain = trials.bounded({loss->before_ms, loss->before_ms - cost_ms, true},
                                   std::max(trials.memory_ms(), arithmetic_ms));
  TimedChange change{TimedChange::Kind::registers, gain};
  change.output = {Equality::Answer::not_compared, "no such kernel can be built"};
  return Relief{change, fewer_values,
                fmt::format("by making it spill {} bytes, and following that line back to none",
                            format_whole(then->spill_bytes.value_or(0)))};
}

std::optional<Relief> relieve(Trials& trials, const Resources& own) {
  if (own.spill_bytes.value_or(0) == 0) return std::nullopt;
  const std::optional<Relief> freed = with_more_registers(trials, own);
  return freed ? freed : by_spilling_more(trials, own);
}

}  // namespace

void measure_spills(Trials& trials, const Resources& resources, Explanation& explanation) {
  if (resources.spill_bytes.value_or(0) == 0) return;
  trials.study.monitor.begin_stage("Timing it without spills");
  const std::string text = fmt::format(
      "Its values do not fit {}, so the compiler keeps {} bytes of them in memory.",
      resources.registers ? fmt::format("a work-item's {} registers", *resources.registers)
                          : "the registers",
      format_whole(resources.spill_bytes.value_or(0)));
  explanation.patterns.push_back({Cause::spills, Place(), text, fewer_values});
  const std::optional<Relief> relief = relieve(trials, resources);
  if (!relief) return;
  explanation.patterns.back().gain = relief->change.gain.factor();
  if (relief->change.gain.is_clear)
    explanation.findings.push_back(
        {Cause::spills, Place(), text, relief->remedy, relief->change, relief->experiment});
}

Retrial retry_spills(Trials& trials, const TimedChange& change) {
  const std::optional<Relief> relief = relieve(trials, trials.study.resources(trials.own));
  if (!relief || !relief->change.gain.is_clear) return {};
  return {relief->change.gain.factor(), change.is_safe() ? relief->change.output : change.output};
}

}  // namespace embers
