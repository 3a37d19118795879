// Values that do not fit the registers, and so live in memory. The driver says how many.
#include <fmt/ranges.h>

#include <regex>

#include "kernel/causes/cause.hpp"
#include "kernel/sweep/study.hpp"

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

std::optional<Resources> resources_of_build(Contest& contest,
                                            const std::optional<JobLaunch>& launch) {
  if (!launch) return std::nullopt;
  return contest.study.monitor.make_aside([&] { return contest.study.resources(*launch); });
}

// The same code, allowed more registers. It may then need smaller groups.
std::optional<Relief> with_more_registers(Contest& contest, const Resources& own) {
  Job freed = contest.job;
  std::vector<std::string> edits;
  freed.build_options = without_cap(freed.build_options);
  if (freed.build_options != contest.job.build_options)
    edits.emplace_back("leave out -cl-nv-maxrregcount");
  const bool drops_attribute = own.unit && contest.facts.required.total() > 256;
  if (drops_attribute) {
    freed.kernel = std::make_shared<KernelFile>(kernel_file_of(
        freed.kernel->path,
        "#define reqd_work_group_size work_group_size_hint\n" + freed.kernel->source));
    edits.emplace_back("take off reqd_work_group_size");
  }
  if (maker_of(contest.study.device.facts.vendor) == "intel") {
    freed.build_options += " -cl-intel-256-GRF-per-thread";
    edits.emplace_back("build it with -cl-intel-256-GRF-per-thread");
  }
  std::optional<JobLaunch> launch = edits.empty() ? std::nullopt : contest.build(freed);
  const std::optional<Resources> then = resources_of_build(contest, launch);
  if (!launch || !then || then->spill_bytes >= own.spill_bytes) return std::nullopt;

  if (then->occupancy().value_or(Occupancy{1}).groups == 0) {
    KernelFacts any_size = contest.facts;
    any_size.required = {};
    launch->size = named_size(freed, {}, any_size, contest.study.device.facts);
    edits.push_back("launch it with local size " + launch->size.name());
    if (!contest.is_in_range(*launch)) return std::nullopt;
  }
  const std::optional<Gain> gain = contest.gain(*launch);
  if (!gain) return std::nullopt;
  TimedChange change{.gain = *gain, .size = launch->size};
  if (gain->is_clear) change.output = contest.compare(*launch);
  // A kernel that was written for its size may simply do less at another.
  if (gain->is_clear && launch->size != contest.own.size && !change.is_safe()) return std::nullopt;
  return Relief{change, fmt::format("To give it more registers, {}.", fmt::join(edits, ", and ")),
                fmt::format("with more registers, and {} bytes spilled", *then->spill_bytes)};
}

// A kernel that has all the registers there are cannot be given more. So it is given fewer, but as
// many warps, and the price of those further spills is put on its own.
std::optional<Relief> by_spilling_more(Contest& contest, const Resources& own) {
  constexpr uint64_t fewest_at_same_occupancy = 176;
  if (!own.unit || own.registers < 250U) return std::nullopt;
  Job capped = contest.job;
  capped.build_options = fmt::format("{} -cl-nv-maxrregcount={}", without_cap(capped.build_options),
                                     fewest_at_same_occupancy);
  const std::optional<JobLaunch> launch = contest.build(capped);
  const std::optional<Resources> then = resources_of_build(contest, launch);
  if (!launch || !then || then->spill_bytes <= own.spill_bytes) return std::nullopt;
  const std::optional<Gain> loss = contest.gain(*launch);
  if (!loss) return std::nullopt;

  const auto spilled = static_cast<double>(own.spill_bytes.value_or(0));
  const double further = static_cast<double>(then->spill_bytes.value_or(0)) - spilled;
  const double cost_ms = (loss->after_ms - loss->before_ms) * spilled / further;
  const double arithmetic_ms =
      static_cast<double>(contest.work.issued_flops.value_or(0)) / contest.ceilings.gflops / 1e6;
  const Gain gain = contest.bounded({loss->before_ms, loss->before_ms - cost_ms, true},
                                    std::max(contest.memory_ms(), arithmetic_ms));
  const TimedChange change{gain, {Equality::Answer::not_compared, "no such kernel can be built"}};
  return Relief{change, fewer_values,
                fmt::format("by making it spill {} bytes, and following that line back to none",
                            format_whole(then->spill_bytes.value_or(0)))};
}

std::optional<Relief> relieve(Contest& contest, const Resources& own) {
  if (own.spill_bytes.value_or(0) == 0) return std::nullopt;
  const std::optional<Relief> freed = with_more_registers(contest, own);
  return freed ? freed : by_spilling_more(contest, own);
}

struct Spills : Cause {
  Spills() : Cause({"spills", "Registers that spill"}) {}

  void measure(Contest& contest) const override {
    const Resources own = contest.study.resources(contest.own);
    if (own.spill_bytes.value_or(0) == 0) return;
    contest.study.monitor.begin_stage("Timing it without spills");
    const std::string text = fmt::format(
        "Its values do not fit {}, so the compiler keeps {} bytes of them in memory.",
        own.registers ? fmt::format("a work-item's {} registers", *own.registers) : "the registers",
        format_whole(own.spill_bytes.value_or(0)));
    Pattern& pattern =
        contest.explanation.patterns.emplace_back(Pattern{this, Place(), text, fewer_values});
    std::optional<Relief> relief = relieve(contest, own);
    if (!relief) return;
    pattern.gain = relief->change.gain.factor();
    relief->change.again = [](Contest& other, const TimedChange& change) -> Rematch {
      const std::optional<Relief> there = relieve(other, other.study.resources(other.own));
      if (!there || !there->change.gain.is_clear) return {};
      return {there->change.gain.factor(), change.is_safe() ? there->change.output : change.output};
    };
    if (relief->change.gain.is_clear)
      contest.tell(*this, text, relief->remedy, relief->experiment, relief->change);
  }
};

}  // namespace

const Cause* spills_cause() { return the_cause<Spills>(); }

}  // namespace embers
