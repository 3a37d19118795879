#include "kernel/counting/kernel_errors.hpp"

#include "base/text.hpp"
#include "kernel/counting/memory_check.hpp"
#include "kernel/counting/patterns.hpp"

namespace embers {
namespace {

using Group = std::array<size_t, 3>;

Place place_in(const Message& record) {
  return {record.value("file", ""), record.value("line", 0)};
}

std::vector<Group> groups_to_watch(Group last, size_t most) {
  std::vector<Group> groups;
  const auto add = [&](Group group) {
    if (groups.size() < most && std::ranges::count(groups, group) == 0) groups.push_back(group);
  };
  for (const Group& corner : {last, {}, {last[0], 0, 0}, {0, last[1], 0}}) add(corner);
  for (const Group& group : sample_groups(last)) add(group);
  for (size_t n = 0; n < most; ++n)
    add({n % (last[0] + 1), n / (last[0] + 1) % (last[1] + 1),
         n / (last[0] + 1) / (last[1] + 1) % (last[2] + 1)});
  return groups;
}

struct Watch {
  std::vector<KernelError> errors;
  size_t groups = 0;
  bool was_cut_short = false;
};

// Both ends of the range get a turn, however long a work-group is.
Watch watch(Simulator& simulator, const JobLaunch& launch, std::span<const Group> groups,
            int64_t instructions, Build build) {
  const WarpShape warp;
  Watch seen;
  for (int64_t left = instructions;
       seen.groups < groups.size() && seen.errors.empty() && (left > 0 || seen.groups < 2);
       ++seen.groups) {
    const int64_t own = std::max(left, instructions / 4);
    const GroupPlan plan{groups[seen.groups], own,     warp.lanes,
                         warp.segment_bytes,  own / 8, seen.groups == 0};
    for (const Message& record : simulator.run_group(launch, plan, build)) {
      add_error(record, launch.size, seen.errors);
      if (record["record"] != "counts") continue;
      left -= record["instructions"].get<int64_t>();
      seen.was_cut_short |= record["counts"].value("is_partial", false);
    }
  }
  return seen;
}

}  // namespace

// Borders often do other work than the rest, so a large range gives none of its corners. The first
// two are neighbours, which are the likeliest to race.
std::vector<std::array<size_t, 3>> sample_groups(std::array<size_t, 3> last) {
  std::vector<std::array<size_t, 3>> groups;
  const auto add = [&](std::array<size_t, 3> group) {
    if (std::ranges::count(groups, group) == 0) groups.push_back(group);
  };
  for (int sample = 0; sample < 7; ++sample) {
    std::array<size_t, 3> group{};
    for (size_t d = 0; d < 3; ++d)
      group.at(d) =
          static_cast<size_t>(std::fmod(0.45 + sample * std::array{0.618, 0.755, 0.570}.at(d), 1) *
                              static_cast<double>(last.at(d) + 1));
    add(group);
    if (sample == 0) add({std::min(group[0] + 1, last[0]), group[1], group[2]});
  }
  return groups;
}

void add_error(const Message& record, LocalSize size, std::vector<KernelError>& errors) {
  const Place place = place_in(record);
  const auto add = [&](const char* id, std::string text) {
    if (std::ranges::none_of(errors, [&](const KernelError& error) {
          return error.id == id && error.place == place;
        }))
      errors.push_back({id, place, std::move(text)});
  };
  if (record["record"] == "fault")
    add("out-of-range", fmt::format("At local size {}, {}", size.name(), fault_text(record)));
  if (record["record"] == "barrier")
    add("barrier",
        "Only some work-items of a group reach this barrier. All must, or the kernel may hang: do "
        "not return or branch around it.");
  if (record["record"] != "race") return;
  add("race",
      fmt::format(
          "A work-item {} an element of '{}' that one {} {} at {}{}",
          record["writes"] ? "writes" : "reads", one_line(record["name"].get<std::string>()),
          record["across_groups"] ? "of another work-group" : "of the same work-group",
          record["other"]["writes"] ? "writes" : "reads", place_in(record["other"]).name(),
          record["across_groups"]
              ? ". Work-groups run in no fixed order: write to another buffer, or use an atomic."
              : (place == place_in(record["other"])
                     ? ". Use an atomic, or give each work-item an element of its own. If a loop "
                       "repeats this line, it may need a barrier instead."
                     : ", with no barrier between the two. Add one, or use an atomic.")));
}

std::optional<KernelError> find_error(Simulator& simulator, const JobLaunch& launch, Range global,
                                      int64_t instructions, size_t most_groups) {
  const std::vector<Group> groups = groups_to_watch(last_group(global, launch.size), most_groups);
  const Watch seen = watch(simulator, launch, groups, instructions, Build::release);
  if (seen.errors.empty()) return std::nullopt;
  if (seen.errors.front().id != "race") return seen.errors.front();
  // The optimiser may load what the source does not, so the source as it stands has the last word.
  const Watch again = watch(simulator, launch, std::span(groups).first(seen.groups),
                            4 * instructions, Build::debug);
  if (!again.errors.empty()) return again.errors.front();
  return again.was_cut_short || again.groups < seen.groups ? std::optional(seen.errors.front())
                                                           : std::nullopt;
}

}  // namespace embers
