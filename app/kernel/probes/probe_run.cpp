#include "kernel/probes/probe_run.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/text.hpp"
#include "kernel/probes/traces.hpp"

namespace embers {
namespace {

constexpr size_t trace_events = 2 * mebi;

struct LoopLimits {
  uint32_t turns = INT32_MAX;   // of one work-item in all
  uint32_t outer = UINT32_MAX;  // of one run of a loop
  uint32_t inner = UINT32_MAX;
};

class ProbeRun {
 public:
  ProbeRun(const ProbeTarget& target, const ProbeRequest& request)
      : target_(target),
        context_(target.context),
        request_(request),
        probed_(target.build),
        plan_(probed_->plan),
        layout_(plan_),
        on_cpu_(context_.device.facts.type == DeviceType::cpu),
        stripes_(std::clamp<size_t>(mebi / layout_.stripe_words, 1, on_cpu_ ? 61 : 1021)) {
    const std::array<size_t, 3> global = target.global.sides();
    for (size_t d = 0; d < 3; ++d)
      groups_.at(d) = divide_up(global.at(d), target.size.range().sides().at(d));
    place_roots();
  }

  Probed run() {
    Probed result{.has_run = true, .follows_size = plan_.follows_size};
    if (plan_.unchecked) result.unchecked = plan_.unchecked->name();
    const std::vector<uint32_t> groups = groups_to_trace();
    run_as_far_as_time_allows(groups);
    const uint32_t cut_block = book_[Book::is_cut];
    result.is_cut = cut_block != 0;
    if (cut_block < plan_.blocks.size() && plan_.blocks[cut_block].branch != nullptr)
      result.cut_loop = probed_->source->place_of(*plan_.blocks[cut_block].branch);
    const Traces traces = read_traces();
    result.errors = find_errors(traces);
    // A driver may force a work-item past its guard for the sake of a barrier.
    if (book_[Book::stray] != 0 &&
        std::ranges::count(result.errors, "barrier", &KernelError::id) == 0) {
      const Stray& stray = result.strays.emplace_back(first_stray());
      result.errors = {{"out-of-range", stray.place,
                        fmt::format("At local size {}, {}", target_.size.name(), stray.text())}};
    }
    if (request_.counts) result.counts = count(traces);
    result.counts.is_partial = result.is_cut;
    return result;
  }

 private:
  uint64_t group_count() const { return groups_[0] * groups_[1] * groups_[2]; }

  void place_roots() {
    const std::span<const ArgumentSpec> specs = target_.arguments;
    const std::vector<const Node*> parameters = probed_->kernel->parameters();
    for (const Root& root : plan_.roots) {
      RootPlace& place = roots_.emplace_back(RootPlace{0, specs.size() + mebi + roots_.size()});
      map_places_.push_back(0);
      pixel_bytes_.push_back(0);
      if (!root.is_argument) continue;
      const ArgumentSpec& spec =
          specs[std::ranges::find(parameters, root.declaration) - parameters.begin()];
      if (spec.kind == ArgumentSpec::Kind::local) {
        place.bytes = local_bytes_of({&spec, 1}, target_.size.total());
        continue;
      }
      const KernelArguments::Region region = target_.memory.region(spec);
      place = {region.bytes, region.owner, region.start};
      if (spec.kind == ArgumentSpec::Kind::image) pixel_bytes_.back() = spec.type.bytes;
      // Two arguments for one buffer share its map.
      const auto [entry, is_new] = maps_.try_emplace(region.owner, map_bytes_);
      if (is_new && request_.counts) map_bytes_ += 2 * (region.owner_bytes / sector_bytes + 2);
      map_places_.back() = entry->second + 2 * (region.start / sector_bytes);
    }
  }

  // Borders often do other work than the rest, so a count takes few of them. Neighbours are the
  // likeliest to race.
  std::vector<uint32_t> groups_to_trace() const {
    const size_t most = std::min(request_.most_groups,
                                 std::max<size_t>(trace_events / 512 / target_.size.total(), 4));
    std::vector<uint32_t> chosen;
    const auto add = [&](uint64_t group) {
      if (chosen.size() < most && group < std::min<uint64_t>(group_count(), UINT32_MAX) &&
          std::ranges::none_of(chosen, [&](uint32_t other) {
            return other % Book::choices == group % Book::choices;
          }))
        chosen.push_back(static_cast<uint32_t>(group));
    };
    for (int sample = 0; sample < 16; ++sample) {
      uint64_t group = 0;
      for (size_t d = 3; d-- > 0;)
        group = group * groups_.at(d) +
                static_cast<uint64_t>(
                    std::fmod(0.45 + sample * std::array{0.618, 0.755, 0.570}.at(d), 1) *
                    static_cast<double>(groups_.at(d)));
      add(group);
      if (sample > 0) continue;
      for (const uint64_t other : {group + 1, group_count() - 1, uint64_t{0}, group + groups_[0]})
        add(other);
    }
    for (uint64_t group = 0; group < most; ++group) add(group);
    return chosen;
  }

  // A kernel may take minutes, or never end, so its loops get more turns step by step.
  void run_as_far_as_time_allows(const std::vector<uint32_t>& groups) {
    const double turns_each_second = on_cpu_ ? 1e7 * context_.device.facts.compute_units : 2e9;
    const auto items = static_cast<double>(group_count() * target_.size.total());
    double turns = std::max(64.0, request_.seconds * std::min(turns_each_second / items, 1e5));
    for (double left_ms = 1000 * request_.seconds;;) {
      const double ms = launch(groups, {static_cast<uint32_t>(std::min<double>(turns, INT32_MAX))},
                               request_.counts);
      const double more = std::min((left_ms -= ms) / ms, 256.0);
      if (book_[Book::is_cut] == 0 || book_[Book::stray] != 0 || more < 2 || turns >= INT32_MAX)
        return;
      turns *= more;
    }
  }

  std::vector<uint32_t> blank_book(const std::vector<uint32_t>& groups, LoopLimits limits,
                                   bool counts) const {
    std::vector<uint32_t> book(layout_.sink + Book::sink_words);
    const size_t traced = groups.size() * target_.size.total();
    book[Book::turns] = limits.turns;
    book[Book::outer_turns] = limits.outer;
    book[Book::inner_turns] = limits.inner;
    book[Book::room] = static_cast<uint32_t>(
        std::min<size_t>(trace_events / std::max<size_t>(traced, 1), 64 * kibi));
    book[Book::traced_items] = static_cast<uint32_t>(traced);
    book[Book::counts] = counts ? 1 : 0;
    book[Book::stripes] = static_cast<uint32_t>(stripes_);
    book[Book::lanes_apart] = on_cpu_ ? 0 : 1;
    for (size_t d = 0; d < 3; ++d) book[Book::busy_box + 2 * d] = UINT32_MAX;
    for (size_t i = 0; i < Book::choices; ++i)
      book[Book::chosen + 2 * i] = static_cast<uint32_t>(i + 1);  // no group
    for (size_t i = 0; i < groups.size(); ++i) {
      book[Book::chosen + 2 * (groups[i] % Book::choices)] = groups[i];
      book[Book::chosen + 2 * (groups[i] % Book::choices) + 1] =
          static_cast<uint32_t>(i * target_.size.total());
    }
    for (size_t root = 0; root < roots_.size(); ++root) {
      const std::array<uint64_t, 2> entry{roots_[root].bytes, map_places_[root]};
      std::memcpy(&book[layout_.root_table + 4 * root], entry.data(), sizeof entry);
    }
    for (size_t probe = 0; probe < plan_.probes.size(); ++probe)
      std::fill_n(&book[layout_.probe_table + 3 * probe + 1], 2, UINT32_MAX);
    return book;
  }

  cl::Buffer zeros(size_t bytes) const {
    bytes = round_up(bytes + 1, 8);
    cl::Buffer buffer(context_.handle, CL_MEM_READ_WRITE, bytes);
    context_.fill(buffer, cl_uint{0}, 0, bytes);
    return buffer;
  }

  double launch(const std::vector<uint32_t>& groups, LoopLimits limits, bool counts) {
    book_ = blank_book(groups, limits, counts);
    const cl::Buffer book(context_.handle, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                          4 * book_.size(), book_.data());
    tallies_ = zeros(counts ? 4 * stripes_ * layout_.stripe_words : 0);
    map_ = zeros(counts ? map_bytes_ : 0);
    trace_ = zeros(size_t{8} * book_[Book::room] * book_[Book::traced_items]);
    const double ms = target_.run({book, tallies_, map_, trace_});
    book_ = context_.read<uint32_t>(book, layout_.sink);
    return ms;
  }

  Traces read_traces() const {
    Traces traces{*probed_->source, plan_, {}, roots_};
    for (size_t root = 0; root < roots_.size(); ++root)
      std::memcpy(&traces.roots[root].bytes, &book_[layout_.root_table + 4 * root],
                  sizeof(uint64_t));
    for (size_t probe = 0; probe < plan_.probes.size(); ++probe)
      traces.sizes.push_back(book_[layout_.probe_table + 3 * probe]);

    const size_t items = book_[Book::traced_items];
    if (items == 0) return traces;
    const auto words = context_.read<uint64_t>(trace_, items * book_[Book::room]);
    traces.groups.assign(items / target_.size.total(), GroupTrace(target_.size.total()));
    for (size_t item = 0; item < items; ++item) {
      ItemTrace& own = traces.groups[item / target_.size.total()][item % target_.size.total()];
      for (size_t at = item; at < words.size() && !own.is_whole; at += items) {
        const TraceEvent event{words[at]};
        if (event.kind() == TraceEvent::cut) break;
        own.events.push_back(checked(event));
        own.is_whole = event.kind() == TraceEvent::end;
      }
    }
    return traces;
  }

  // An access with no probe may have written anywhere.
  TraceEvent checked(TraceEvent event) const {
    const size_t count = event.kind() == TraceEvent::access || event.kind() == TraceEvent::value
                             ? plan_.probes.size()
                         : event.kind() == TraceEvent::barrier
                             ? plan_.barriers.size()
                             : std::max(plan_.blocks.size(), plan_.barriers.size());
    if (event.id() >= count ||
        (event.kind() == TraceEvent::access && event.root() >= roots_.size()))
      throw Error("the kernel wrote over what its probes had recorded.");
    return event;
  }

  Stray first_stray() const {
    const size_t number = (book_[Book::stray] - 1) >> 8;
    const size_t root = (book_[Book::stray] - 1) & 255;
    const Probe& probe = plan_.probes.at(number);
    const uint32_t* told = &book_[layout_.probe_table + 3 * number];
    const bool is_before = told[2] == UINT32_MAX;
    const uint32_t distance = told[is_before ? 1 : 2];
    Stray stray{{probe.site.file, probe.site.line},
                plan_.roots.at(root).declaration->name,
                probe.site.space,
                probe.access.writes,
                is_before,
                told[0],
                distance < UINT32_MAX - 1 ? distance : 0};
    std::memcpy(&stray.array_bytes, &book_[layout_.root_table + 4 * root], sizeof(uint64_t));
    return stray;
  }

  std::vector<uint64_t> read_entries() const {
    const auto words = context_.read<uint64_t>(tallies_, stripes_ * layout_.stripe_words / 2);
    std::vector<uint64_t> entries(plan_.blocks.size());
    for (size_t stripe = 0; stripe < stripes_; ++stripe) {
      for (size_t block = 0; block < entries.size(); ++block)
        entries[block] += words[stripe * layout_.stripe_words / 2 + block];
    }
    return entries;
  }

  // Each sector once for being read and once for being written, as all else may come from a cache.
  void count_bytes(std::span<const uint64_t> entries, Counts& counts) const {
    for (const uint16_t sector : context_.read<uint16_t>(map_, map_bytes_ / 2 + 1)) {
      counts.moved_bytes += sector_bytes * static_cast<uint64_t>((sector & 1) + (sector >> 8));
      counts.touched_bytes += sector != 0 ? sector_bytes : 0;
    }
    std::map<std::pair<size_t, bool>, uint64_t> images;
    for (const Probe& probe : plan_.probes) {
      const size_t root = probe.roots.front();
      uint64_t& bytes = images[{root, probe.access.writes}];
      bytes = std::min(bytes + entries[probe.block] * pixel_bytes_[root], roots_[root].bytes);
    }
    for (const auto& [image, bytes] : images) {
      counts.moved_bytes += bytes;
      counts.touched_bytes += bytes;
    }
  }

  // Groups that ran the busy blocks which no trace has.
  std::vector<uint32_t> witnesses(const WarpSample& sample,
                                  std::span<const uint64_t> entries) const {
    std::vector<uint32_t> groups;
    const uint64_t most = std::ranges::max(entries.subspan(1));
    for (size_t block = 1; block < entries.size() && groups.size() < 2; ++block) {
      const uint32_t group = book_[layout_.witnesses + block];
      if (entries[block] > most / 20 && sample.blocks[block].lanes == 0 &&
          std::ranges::none_of(groups, [&](uint32_t other) {
            return other % Book::choices == group % Book::choices;
          }))
        groups.push_back(group);
    }
    return groups;
  }

  Counts count(const Traces& traces) {
    const std::vector<uint64_t> entries = read_entries();
    Counts counts{.items = group_count() * target_.size.total(), .busy_items = entries[0]};
    for (size_t d = 0; d < 3 && counts.busy_items > 0; ++d) {
      counts.first_busy_group.at(d) = book_[Book::busy_box + 2 * d];
      counts.last_busy_group.at(d) = book_[Book::busy_box + 2 * d + 1];
    }
    count_bytes(entries, counts);
    WarpSample sample = sample_warps(traces, request_.warp);
    const std::vector<uint32_t> others = witnesses(sample, entries);
    if (!others.empty()) {
      // With short loops a trace reaches those that come late.
      launch(others, {.turns = book_[Book::turns], .outer = 3, .inner = 128}, false);
      const Traces more = read_traces();
      WarpSample later = sample_warps(more, request_.warp);
      sample.accesses.merge(later.accesses);
      for (size_t block = 0; block < entries.size(); ++block) {
        if (sample.blocks[block].lanes == 0) sample.blocks[block] = later.blocks[block];
      }
    }
    counts.sites = whole_sites(traces, sample, entries, request_.warp);
    return counts;
  }

  const ProbeTarget& target_;
  const ClContext& context_;
  const ProbeRequest& request_;
  std::shared_ptr<const ProbedBuild> probed_;
  const ProbePlan& plan_;
  Book layout_;
  bool on_cpu_;
  size_t stripes_;
  std::array<uint64_t, 3> groups_{};

  // By root.
  std::vector<RootPlace> roots_;
  std::vector<uint64_t> map_places_, pixel_bytes_;
  std::map<size_t, uint64_t> maps_;  // where each buffer's starts
  uint64_t map_bytes_ = 0;

  // Of the latest launch.
  std::vector<uint32_t> book_;
  cl::Buffer tallies_, map_, trace_;
};

}  // namespace

std::string Stray::text() const {
  const bool has_side = size > 0;
  std::string words =
      fmt::format("it {} {} '{}' at {}", writes ? "writes" : "reads",
                  has_side ? (is_before ? "before the start of" : "past the end of") : "outside",
                  one_line(name), one_line(place.name()));
  const auto first = static_cast<int64_t>(is_before ? 0 - distance : array_bytes + distance - size);
  if (has_side && distance > 0)
    words += fmt::format(" (bytes {} to {} of {})", first, first + static_cast<int64_t>(size) - 1,
                         array_bytes);
  return words + ".";
}

Probed run_with_probes(const ProbeTarget& target, const ProbeRequest& request) {
  return ProbeRun(target, request).run();
}

Probed run_with_probes(JobRunner& runner, const JobLaunch& launch, const ProbeRequest& request) {
  // The arguments come first, as an altered source names their addresses.
  const Contents contents = contents_for(runner.arguments(launch), launch.input);
  const std::shared_ptr<const ProbedBuild> build = runner.probed(launch);
  const auto run = [&](const std::vector<cl::Buffer>& more) {
    return runner.run_probed(launch, contents, more, request.skips_barriers);
  };
  return run_with_probes(
      {runner.context(), build, runner.own_arguments(launch), runner.memory(),
       runner.version(launch.version).global_size(launch.defines), launch.size, run},
      request);
}

}  // namespace embers
