#include "jobs/explain/launch_causes.hpp"

#include <bit>

#include "core/numbers.hpp"
#include "jobs/studies/local_sizes.hpp"

namespace embers {
namespace {

constexpr uint64_t enough_items_per_unit = 1024;

struct SizeGain {
  LocalSize size;
  Gain gain;
};

class LaunchCauses {
 public:
  LaunchCauses(Trials& trials, const SourceText& text, LocalSize usual,
               std::vector<Finding>& findings)
      : trials_(trials),
        text_(text),
        usual_(usual),
        findings_(findings),
        global_(trials.job.global_size()),
        device_(trials.study.device.facts) {}

  void measure(std::span<const Pattern> patterns) {
    Monitor& monitor = trials_.study.monitor;
    const bool is_free = trials_.facts.required.by_driver();
    if (trials_.is_slow() && std::ranges::any_of(findings_, [](const Finding& finding) {
          return finding.gain.factor() > 10;
        }))
      return;
    monitor.begin_stage("Timing other launches");
    if (global_.total() < enough_items_per_unit * device_.compute_units) try_more_items();
    const std::optional<SizeGain> best = is_free ? best_size(0, trials_.job) : std::nullopt;
    if (is_free && !works_in_groups()) try_padding(best ? best->gain.factor() : 1);
    if (is_free && !works_in_groups() && global_.height > 1 && trials_.job.offset.empty())
      try_swapping(patterns, best ? best->gain.factor() : 1);
    if (best) tell_of_size(*best);
  }

 private:
  bool uses(std::string_view functions) const {
    return std::ranges::any_of(reached_, [&](size_t at) { return text_.is(at, functions); });
  }
  bool works_in_groups() const {
    return uses("barrier work_group_barrier get_group_id get_local_id");
  }

  Finding* found(Cause cause) {
    const auto finding = std::ranges::find(findings_, cause, &Finding::cause);
    return finding == findings_.end() ? nullptr : &*finding;
  }

  std::string own_size_name() const {
    return trials_.own.size.by_driver() ? "the driver's choice of local size"
                                        : "local size " + trials_.own.size.name();
  }

  Defines sides() const {
    return {{"EMBERS_SIDES",
             fmt::format("{},{},{}", global_.sides()[0], global_.sides()[1], global_.sides()[2])}};
  }

  // The fastest of the usual sizes that gains clearly and gives the same output.
  std::optional<SizeGain> best_size(size_t version, const Job& job) {
    std::vector<JobLaunch> launches;
    for (const LocalSize size :
         usual_sizes(sizes_to_sweep(job, {}, trials_.facts, device_, false), version == 0)) {
      const bool is_own = version == 0 && size == trials_.own.size;
      if (!is_own && !size.by_driver() &&
          (!works_in_groups() || trials_.is_in_range({version, size})))
        launches.push_back({version, size});
    }
    if (launches.empty()) return std::nullopt;
    std::vector<SizeGain> gainers;
    const auto gains = trials_.gains(launches);
    for (size_t i = 0; i < launches.size(); ++i) {
      if (const Gain gain = gains[i].value_or(Gain()); gain.is_clear)
        gainers.push_back({launches[i].size, gain});
    }
    std::ranges::sort(gainers, {}, [](const SizeGain& one) { return one.gain.after_ms; });
    for (const SizeGain& one : gainers) {
      if (trials_.has_same_output({version, one.size})) return one;
    }
    return std::nullopt;
  }

  // A group's shape decides which addresses a warp touches, and which loads a group shares.
  void tell_of_size(const SizeGain& best) {
    for (const Cause cause :
         {Cause::too_few_items, Cause::global_size, Cause::uncoalesced, Cause::repeated_loads}) {
      Finding* finding = found(cause);
      if (finding == nullptr || 1.5 * finding->gain.factor() < best.gain.factor() ||
          (finding->place.line > 0 && global_.height == 0))
        continue;
      if (finding->safe_remedy.empty() && !finding->is_safe)
        finding->safe_remedy = fmt::format("Local size {} gave the same output, {} faster.",
                                           best.size.name(), format_factor(best.gain.factor()));
      return;
    }
    const size_t items = trials_.own.size.by_driver() ? 0 : trials_.own.size.total();
    const size_t lanes = trials_.facts.preferred_multiple;
    findings_.push_back(
        {Cause::local_size, Place(),
         items % lanes != 0
             ? fmt::format("This device runs work-items in sets of {}, and {} leaves {} of the "
                           "last set idle.",
                           lanes, own_size_name(), lanes - items % lanes)
             : fmt::format("On this device the kernel is slow at {}.", own_size_name()),
         fmt::format("Launch it with local size {}.", best.size.name()), best.gain,
         "at local size " + best.size.name(), true});
  }

  void try_padding(double gain_without) {
    const std::string source = with_guard(text_, trials_.facts.entry);
    const LocalSize nearest =
        usual_sizes(sizes_to_sweep(trials_.job, {}, trials_.facts, device_, false)).front();
    if (source.empty() || trials_.job.pads() || nearest.total() % trials_.warp.lanes == 0) return;
    Job padded = trials_.altered({source, "", "", sides()});
    padded.pad = "on";
    padded.local.clear();
    const std::optional<JobLaunch> launch = trials_.build(padded, nearest);
    const std::optional<SizeGain> best = launch ? best_size(launch->version, padded) : std::nullopt;
    if (!best || best->gain.factor() < 1.2 * gain_without) return;
    Range rounded = global_;
    for (const auto& [side, local] : {std::pair(&rounded.width, best->size.x),
                                      {&rounded.height, best->size.y},
                                      {&rounded.depth, best->size.z}})
      *side = *side == 0 ? 0 : round_up(*side, local);
    findings_.push_back(
        {Cause::global_size, Place(),
         fmt::format("A local size must divide the global size, and no good one divides {}. The "
                     "nearest that does is {}.",
                     global_.name(), nearest.name()),
         fmt::format("Launch {} work-items at local size {}, and start {} with a return for those "
                     "beyond {}.",
                     rounded.name(), best->size.name(), trials_.facts.entry, global_.name()),
         best->gain, "with a padded range and a guard", true});
  }

  void try_swapping(std::span<const Pattern> patterns, double gain_without) {
    const auto pattern = std::ranges::find(patterns, Cause::uncoalesced, &Pattern::cause);
    if (pattern == patterns.end() && trials_.work.issued_flops)
      return;  // the counts speak against it
    Job swapped = trials_.altered({std::string(text_.source), "", "", {{"EMBERS_SWAPPED", "1"}}});
    swapped.global = Range{global_.height, global_.width, global_.depth}.name();
    swapped.local.clear();
    const std::optional<JobLaunch> launch = trials_.build(swapped);
    const std::optional<SizeGain> best =
        launch ? best_size(launch->version, swapped) : std::nullopt;
    if (!best || best->gain.factor() < 1.1 * gain_without) return;  // it was the shape that helped
    const std::string how =
        fmt::format("Swap get_global_id(0) with get_global_id(1), and launch {} at local size {}",
                    swapped.global, best->size.name());
    Finding* earlier = found(Cause::uncoalesced);
    if (earlier != nullptr && earlier->gain.factor() > 1.1 * best->gain.factor()) {
      earlier->safe_remedy = fmt::format("{}. That gave the same output, {} faster.", how,
                                         format_factor(best->gain.factor()));
      return;
    }
    Finding& finding = earlier != nullptr ? *earlier : findings_.emplace_back();
    finding = {Cause::uncoalesced,
               Place(),
               "Neighbouring work-items differ in dimension 0, but this kernel's addresses are "
               "nearer along dimension 1.",
               how + ".",
               best->gain,
               "with the dimensions swapped",
               true};
    if (pattern != patterns.end())
      std::tie(finding.place, finding.text) = std::tie(pattern->place, pattern->text);
  }

  Range widened(uint64_t copies) const {
    return {round_up(global_.width, usual_.x) * copies, global_.height, global_.depth};
  }

  void try_more_items() {
    const uint64_t copies =
        std::min<uint64_t>(std::bit_ceil(divide_up(
                               4 * enough_items_per_unit * device_.compute_units, global_.total())),
                           1 << 16);
    const Range wider = widened(copies);
    const std::string text = fmt::format(
        "The launch has {} work-items for {} compute units. That is too few to keep the device "
        "busy while some wait for memory.",
        format_count(global_.total()), device_.compute_units);
    Job same = trials_.job;
    same.global = wider.name();
    const auto adapted =
        uses("get_global_size get_num_groups") ? trials_.build(same) : std::nullopt;
    if (adapted && trials_.is_in_range({adapted->version, usual_})) {
      if (const auto gain = trials_.gain(*adapted);
          gain && gain->is_clear && trials_.has_same_output(*adapted)) {
        findings_.push_back(
            {Cause::too_few_items, Place(), text,
             fmt::format(
                 "Launch {} work-items. The kernel adapts to its global size, and needs no change.",
                 wider.name()),
             *gain, "at that global size", true});
        return;
      }
    }
    if (!trials_.study.on_cpu())
      try_copies(std::min<uint64_t>(copies, std::bit_floor(static_cast<uint64_t>(
                                                2 + 2000 / (trials_.study.reference.ms + 1)))),
                 text);
  }

  // If many copies of the work take little longer than one, the device had room for them.
  void try_copies(uint64_t copies, const std::string& text) {
    Defines switches = sides();
    switches.emplace_back("EMBERS_COPIES", "1");
    Job many = trials_.altered({std::string(text_.source), "", "", switches});
    many.global = widened(copies).name();
    const std::optional<JobLaunch> launch = trials_.build(many, usual_);
    const std::optional<Gain> all = launch ? trials_.gain(*launch) : std::nullopt;
    if (!all) return;
    const Gain gain =
        trials_.bounded({all->before_ms, all->after_ms / static_cast<double>(copies), true},
                        std::max(trials_.memory_ms(), 2 * trials_.ceilings.launch_us / 1000));
    if (gain.is_clear && gain.factor() > 2)
      findings_.push_back(
          {Cause::too_few_items, Place(), text,
           fmt::format("Split the work of each work-item among several, for {} or more in all; or "
                       "give one launch more of the work.",
                       format_count(std::bit_ceil(enough_items_per_unit * device_.compute_units))),
           gain,
           fmt::format("as one share of {} copies of the work in one launch",
                       format_count(copies))});
  }

  Trials& trials_;
  const SourceText& text_;
  LocalSize usual_;
  std::vector<Finding>& findings_;
  Range global_;
  const DeviceFacts& device_;
  std::vector<size_t> reached_ = text_.reached_from(trials_.facts.entry);
};

}  // namespace

void measure_launch(Trials& trials, const SourceText& text, LocalSize usual,
                    std::span<const Pattern> patterns, std::vector<Finding>& findings) {
  LaunchCauses(trials, text, usual, findings).measure(patterns);
}

}  // namespace embers
