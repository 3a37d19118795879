// Finds two work-items that use one address, one of them to write, with nothing to order them.
#include <algorithm>
#include <bit>
#include <unordered_map>

#include "base/text.hpp"
#include "kernel/probes/traces.hpp"

namespace embers {
namespace {

std::vector<size_t> barriers_passed(const ItemTrace& item) {
  std::vector<size_t> passed;
  for (const TraceEvent event : item.events) {
    if (event.kind() == TraceEvent::barrier) passed.push_back(event.id());
  }
  return passed;
}

// One that the driver made this work-item go to, or miss, against its own condition.
const Node* forced_barrier(const ProbePlan& plan, const ItemTrace& item) {
  for (size_t i = 1; i < item.events.size(); ++i) {
    const TraceEvent way = item.events[i - 1];
    const bool enters =
        item.events[i].kind() == TraceEvent::block && item.events[i].id() == way.id();
    if (way.kind() == TraceEvent::way && enters != (way.number() != 0))
      return plan.blocks[way.id()].barrier;
  }
  return nullptr;
}

const Node* missed_barrier(const ProbePlan& plan, const GroupTrace& group) {
  std::vector<size_t> longest;
  for (const ItemTrace& item : group) {
    if (const Node* barrier = forced_barrier(plan, item)) return barrier;
    if (std::vector<size_t> passed = barriers_passed(item); passed.size() > longest.size())
      longest = std::move(passed);
  }
  for (const ItemTrace& item : group) {
    const std::vector<size_t> passed = barriers_passed(item);
    const auto [own, other] = std::ranges::mismatch(passed, longest);
    if (other != longest.end() && (own != passed.end() || item.is_whole))
      return plan.barriers[*other];
  }
  return nullptr;
}

class RaceFinder {
 public:
  explicit RaceFinder(const Traces& traces) : traces_(traces), plan_(traces.plan) {
    for (size_t i = 0; i < plan_.probes.size(); ++i) {
      const Probe& probe = plan_.probes[i];
      for (const size_t root : probe.roots) {
        Memory& memory = memories_[traces.roots[root].memory];
        memory.is_written |= probe.access.writes && probe.site.space != Space::own;
        if (const uint64_t bytes = component_bytes(i); bytes > 0)
          memory.unit = std::min(memory.unit, uint64_t{1} << std::countr_zero(bytes));
      }
    }
  }

  std::vector<KernelError> find() {
    for (const GroupTrace& group : traces_.groups) {
      ++now_.group;
      for (size_t root = 0; root < plan_.roots.size(); ++root) {
        if (plan_.roots[root].space == Space::local)
          memories_[traces_.roots[root].memory].cells.clear();
      }
      follow_group(group);
    }
    return errors_;
  }

 private:
  struct Use {
    const Probe* probe = nullptr;
    uint32_t group = 0;
    uint32_t item = 0;
    uint32_t phase = 0;       // barriers that its group has passed
    uint32_t lane_phase = 0;  // the same of its sub-group
    std::optional<uint32_t> value;
    bool follows_atomic = false;  // whose value was used
    bool precedes_atomic = false;
  };
  struct Cell {
    Use writer, reader, atomic;
  };
  struct Memory {
    bool is_written = false;
    uint64_t unit = 4;
    std::unordered_map<uint64_t, Cell> cells;
  };
  // Of one work-item.
  struct Cursor {
    size_t next = 0;
    uint32_t lane_phase = 0;
    bool has_heeded = false;
    size_t last_atomic = 0;
  };

  uint64_t component_bytes(size_t probe) const {
    const Access& access = plan_.probes[probe].access;
    const uint64_t bytes = traces_.sizes[probe];
    if (access.components == ~0U) return bytes;
    const int width = access.node->type->width;
    return access.node->type->is_number()
               ? bytes / static_cast<uint64_t>(width == 3 && access.has_address() ? 4 : width)
               : 0;
  }

  bool synchronises(TraceEvent event) const {
    return event.kind() == TraceEvent::access && plan_.probes[event.id()].synchronises;
  }

  // Barrier by barrier, so that each cell sees its uses in an order in which they could happen.
  void follow_group(const GroupTrace& group) {
    const bool has_atomics = std::ranges::any_of(plan_.probes, &Probe::synchronises);
    std::vector<Cursor> cursors(group.size());
    uint32_t last_atomic_phase = 0;
    for (size_t item = 0; has_atomics && item < group.size(); ++item) {
      uint32_t phase = 0;
      for (size_t i = 0; i < group[item].events.size(); ++i) {
        phase += group[item].events[i].kind() == TraceEvent::barrier ? 1 : 0;
        if (synchronises(group[item].events[i]))
          std::tie(cursors[item].last_atomic, last_atomic_phase) =
              std::pair(i, std::max(last_atomic_phase, phase));
      }
      if (!group[item].is_whole)
        std::tie(cursors[item].last_atomic, last_atomic_phase) = std::pair(SIZE_MAX, UINT32_MAX);
    }
    // Past a loop that was cut short, the others' data is wrong too.
    bool goes_on = true;
    for (now_.phase = 0; goes_on; ++now_.phase) {
      const bool has_heeded = std::ranges::any_of(cursors, &Cursor::has_heeded);
      for (now_.item = 0; now_.item < group.size(); ++now_.item)
        goes_on &= follow_phase(group[now_.item].events, cursors[now_.item], has_heeded,
                                now_.phase < last_atomic_phase);
    }
  }

  // False if its trace ends first.
  bool follow_phase(std::span<const TraceEvent> events, Cursor& cursor, bool group_has_heeded,
                    bool group_will_signal) {
    while (cursor.next < events.size()) {
      const TraceEvent event = events[cursor.next++];
      if (event.kind() == TraceEvent::barrier) return true;
      cursor.lane_phase += event.kind() == TraceEvent::lane_barrier ? 1 : 0;
      if (event.kind() != TraceEvent::access) continue;
      now_.probe = &plan_.probes[event.id()];
      now_.lane_phase = cursor.lane_phase;
      now_.follows_atomic = group_has_heeded || cursor.has_heeded;
      now_.precedes_atomic = group_will_signal || cursor.next <= cursor.last_atomic;
      now_.value = value_near(events, cursor.next - 1);
      see(event);
      cursor.has_heeded |= now_.probe->is_heeded;
    }
    return false;
  }

  // It is noted after an assignment, and mostly before a vstore.
  std::optional<uint32_t> value_near(std::span<const TraceEvent> events, size_t at) const {
    if (!now_.probe->access.writes || now_.probe->access.reads) return std::nullopt;
    const size_t first =
        now_.probe->access.form == Access::Form::vector ? at - std::min<size_t>(at, 4) : at;
    for (size_t i = first; i < std::min(at + 64, events.size()); ++i) {
      if (events[i].kind() == TraceEvent::value && events[i].id() == events[at].id())
        return static_cast<uint32_t>(events[i].number());
    }
    return std::nullopt;
  }

  void see(TraceEvent event) {
    const RootPlace& place = traces_.roots[event.root()];
    Memory& memory = memories_[place.memory];
    const Access& access = now_.probe->access;
    const uint64_t each = component_bytes(event.id());
    if (!memory.is_written || access.components == 0 || each == 0) return;
    for (uint64_t at = 0; at < traces_.sizes[event.id()]; at += memory.unit) {
      if ((access.components >> (at / each) & 1) == 0) continue;
      Cell& cell = memory.cells[(place.start + event.number() + at) / memory.unit];
      if (!access.writes || !may_store_alike(cell.writer)) {
        check(cell.writer, event.root());
        check(cell.atomic, event.root());
        if (access.writes) check(cell.reader, event.root());
      }
      if (access.writes) {
        (now_.probe->synchronises ? cell.atomic : cell.writer) = now_;
      } else if (!is_concurrent(cell.reader)) {
        cell.reader = now_;
      }
    }
  }

  // Many work-items may set one flag to the same value.
  bool may_store_alike(const Use& other) const {
    const auto only_stores = [](const Use& use) {
      return use.probe != nullptr && !use.probe->access.reads;
    };
    const auto size_of = [&](const Use& use) {
      return traces_.sizes[use.probe - plan_.probes.data()];
    };
    return only_stores(now_) && only_stores(other) && is_concurrent(other) &&
           (!now_.value || !other.value || now_.value == other.value ||
            size_of(now_) != size_of(other));
  }

  bool is_concurrent(const Use& other) const {
    return other.probe != nullptr &&
           (other.group != now_.group || (other.item != now_.item && other.phase == now_.phase &&
                                          other.lane_phase == now_.lane_phase));
  }

  // An atomic may meet a plain read, which only peeks; but a group's own count is not whole before
  // a barrier. A lock or a ticket may order two plain accesses.
  bool is_excused(const Use& one, const Use& other) const {
    if (!one.probe->synchronises) return one.precedes_atomic && other.follows_atomic;
    return other.probe->synchronises ||
           (!other.probe->access.writes &&
            !(one.probe->counts && one.probe->site.space == Space::local));
  }

  void check(const Use& other, size_t root) {
    if (!is_concurrent(other) || is_excused(now_, other) || is_excused(other, now_) ||
        !named_.insert(root).second)
      return;
    const Place place{now_.probe->site.file, now_.probe->site.line};
    const Place there{other.probe->site.file, other.probe->site.line};
    const bool is_across = other.group != now_.group;
    const char* advice =
        is_across
            ? ". Work-groups run in no fixed order: write to another buffer, or use an atomic."
        : now_.probe == other.probe
            ? ". Use an atomic, or give each work-item an element of its own. If a "
              "loop repeats this "
              "line, it may need a barrier instead."
            : ", with no barrier between the two. Add one.";
    const auto verb = [](const Use& use) {
      const Access& access = use.probe->access;
      return access.writes ? (access.is_atomic ? "atomically changes" : "writes") : "reads";
    };
    if (std::ranges::count(errors_, place, &KernelError::place) > 0) return;
    errors_.push_back(
        {"race", place,
         fmt::format("A work-item {} an element of '{}' that one of {} work-group {} at {}{}",
                     verb(now_), one_line(plan_.roots[root].declaration->name),
                     is_across ? "another" : "the same", verb(other), there.name(), advice)});
  }

  const Traces& traces_;
  const ProbePlan& plan_;
  std::map<size_t, Memory> memories_;
  Use now_;
  std::set<size_t> named_;
  std::vector<KernelError> errors_;
};

}  // namespace

std::vector<KernelError> find_errors(const Traces& traces) {
  for (const GroupTrace& group : traces.groups) {
    if (const Node* barrier = missed_barrier(traces.plan, group))
      return {{"barrier", traces.source.place_of(*barrier),
               "Only some work-items of a group reach this barrier. All must, or the kernel may "
               "hang: do not return "
               "or branch around it."}};
  }
  return RaceFinder(traces).find();
}

}  // namespace embers
