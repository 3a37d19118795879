#include "kernel/causes/pattern_words.hpp"

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "kernel/counting/prices.hpp"

namespace embers {
namespace {

std::string about(double value) {
  return value >= 10 || std::abs(value - std::round(value)) < 0.05
             ? fmt::format("{}", fmt::group_digits(std::llround(value)))
             : fmt::format("{:.1f}", value);
}

std::string array_of(const Site& site) {
  return site.name.empty() ? "an array" : fmt::format("'{}'", one_line(site.name));
}

std::string operation_of(const Site& site) {
  if (!is_division(site)) return site.name + "()";
  if (site.is_real) return "a division";
  return fmt::format("a {}-bit {} by a variable", site.bits,
                     site.name.ends_with("rem") ? "remainder" : "division");
}

std::string coalescing_remedy(const Site& site) {
  if (!is_strided(site))
    return fmt::format(
        "Order the work so that neighbouring work-items use nearby elements of {0}, for instance "
        "by sorting the indices; or store {0} in the order in which it is used.",
        array_of(site));
  if (site.in_struct)
    return fmt::format(
        "Split {} into one array for each member, so that neighbouring work-items use neighbouring "
        "addresses.",
        array_of(site));
  return fmt::format(
      "Index {} so that get_global_id(0) steps by one element. Swap the indices, or store it "
      "transposed; a loop over a work-item's own chunk should step by the global size. If another "
      "array needs the present order, pass a tile through __local memory.",
      array_of(site));
}

std::string bank_remedy(const Site& site) {
  if (!is_strided(site))
    return fmt::format(
        "Index {} so that neighbouring work-items use neighbouring words, or pad its rows to an "
        "odd length.",
        array_of(site));
  const auto row = static_cast<uint64_t>(std::abs(site.stride)) / site.bytes;
  return fmt::format(
      "Make neighbours an odd number of elements apart in {}: {} in place of {}, by padding each "
      "row. Or swap its indices.",
      array_of(site), row + 1, row);
}

double active_lanes(const Counts& counts) {
  double lanes = 0;
  double warps = 0;
  for (const Site& site : counts.sites) {
    lanes += site.lanes * (plain_slots(site) + costly_slots(site));
    warps += site.warps * (plain_slots(site) + costly_slots(site));
  }
  return lanes / warps;
}

}  // namespace

std::string remedy_for(Cause cause, const Site& site) {
  if (cause == Cause::atomics && site.space == Site::Space::local)
    return fmt::format(
        "Combine each work-item's own values in a variable first, or keep several copies of {} and "
        "add them up at the end.",
        array_of(site));
  if (cause == Cause::atomics)
    return fmt::format(
        "Combine the values within each work-group first, in __local memory, and let one work-item "
        "of the group apply the result to {}.",
        array_of(site));
  if (cause == Cause::doubles)
    return "If single precision is enough, make the variables float. One constant is enough to "
           "cause this, so write 0.5f for 0.5, and M_PI_F for M_PI.";
  if (is_division(site) && !site.is_real)
    return fmt::format(
        "Make the divisor a power of two and use {}, or a constant through -D, which the compiler "
        "turns into a multiplication.{}",
        site.name.ends_with("rem") ? "&" : ">>",
        site.bits > 32 ? " If the values fit in 32 bits, use uint." : "");
  if (is_division(site))
    return "Multiply by a reciprocal that is worked out once, or use native_divide() if its "
           "precision is enough.";
  const CostlyFunction* function = find_costly(site.name);
  if (function == nullptr || function->native.empty())
    return fmt::format("Work out {} less often, or use a short polynomial that covers your range.",
                       operation_of(site));
  return fmt::format("Use {}() in place of {} if its precision is enough{}.", function->native,
                     operation_of(site),
                     site.name.starts_with("pow")
                         ? " and the base is not negative. For a small whole power, multiply"
                         : "");
}

void put_in_words(Pattern& pattern, const Site& leader, const Counts& counts, WarpShape warp) {
  const auto each_item = [&](double Site::*figure) {
    double sum = 0;
    for (const Site& site : pattern.sites) sum += site.*figure;
    return fmt::format("{}{}", counts.is_partial ? "at least " : "",
                       about(sum / static_cast<double>(counts.items)));
  };
  const std::string array = array_of(leader);
  const char* verb = leader.kind == Site::Kind::store ? "write" : "read";
  const std::string spread =
      is_strided(leader) ? fmt::format("{} bytes apart", fmt::group_digits(std::abs(leader.stride)))
                         : "at scattered places";
  pattern.remedy = remedy_for(pattern.cause, leader);
  switch (pattern.cause) {
    case Cause::uncoalesced:
      pattern.text = fmt::format(
          "Neighbouring work-items {} {} {}. A warp of {} touches {} segments of {} bytes, where "
          "{} would do.",
          verb, array, spread, warp.lanes, about(leader.passes / leader.warps), warp.segment_bytes,
          about(leader.fewest / leader.warps));
      pattern.remedy = coalescing_remedy(leader);
      break;
    case Cause::bank_conflicts:
      pattern.text = fmt::format(
          "Neighbouring work-items {} {} {}, so they meet in the same banks of local memory. A "
          "warp takes {} turns, where {} would do.",
          verb, array, spread, about(leader.passes / leader.warps),
          about(leader.fewest / leader.warps));
      pattern.remedy = bank_remedy(leader);
      break;
    case Cause::atomics:
      pattern.text =
          leader.space == Site::Space::local
              ? fmt::format(
                    "{:.0f}% of the atomics on {} go to the same address as another of their warp, "
                    "and those take turns.",
                    100 * leader.repeats / leader.lanes, array)
              : fmt::format(
                    "Atomics on one address take turns, and these all go to {} ({}). Within one "
                    "work-group, {:.0f}% already meet another.",
                    array, format_bytes(leader.array_bytes), 100 * leader.repeats / leader.lanes);
      break;
    case Cause::divergence:
      pattern.text = fmt::format(
          "The work-items of a warp disagree at this branch, so some wait while the others work. "
          "Over the whole kernel, {} of {} lanes are active.",
          about(active_lanes(counts)), warp.lanes);
      pattern.remedy = fmt::format(
          "Number or sort the work so that each run of {} neighbouring work-items takes the same "
          "way, and about as many turns of each loop. If one work-item works for its whole group, "
          "share that out.",
          warp.lanes);
      break;
    case Cause::private_memory:
      pattern.text = fmt::format(
          "The private array {} ({}) {}, so it lives in slow memory and not in registers. Accesses "
          "by each work-item: {}.",
          array, format_bytes(leader.array_bytes),
          leader.passes > 1.1 * leader.fewest ? "has an index that depends on the data"
                                              : "is large, and has a variable index",
          each_item(&Site::lanes));
      pattern.remedy = fmt::format(
          "Work out the elements of {} where they are needed, without storing them. Otherwise move "
          "it to __local memory, or to __constant if all work-items share it.",
          array);
      break;
    case Cause::doubles:
      pattern.text = fmt::format(
          "This line computes in double precision. Operations and conversions by each work-item: "
          "{}.",
          each_item(&Site::lanes));
      break;
    case Cause::slow_math:
      pattern.text = fmt::format(
          "This line has {}, which takes a GPU about {:.0f} instructions. Costly operations by "
          "each work-item: {}.",
          operation_of(leader), costly_slots(leader) / leader.width, each_item(&Site::lanes));
      for (const Site& site : pattern.sites) {
        if (const std::string more = remedy_for(pattern.cause, site);
            pattern.remedy.find(more) == std::string::npos)
          pattern.remedy += " " + more;
      }
      break;
    default:
      pattern.text = fmt::format(
          "{:.0f}% of the loads from {} fetch what another work-item of the group has fetched "
          "already. Loads by each work-item on this line: {}.",
          100 * leader.repeats / leader.lanes, array, each_item(&Site::lanes));
      pattern.remedy = fmt::format(
          "Let the work-group load a tile of {} into __local memory once, and let each work-item "
          "make several outputs from the values that it holds.",
          array);
  }
}

}  // namespace embers
