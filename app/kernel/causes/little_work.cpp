// Work-items that each do so little that starting them, and waiting for their one load, shows.
#include "kernel/causes/sites.hpp"

namespace embers {
namespace {

constexpr uint64_t shares = 4;
constexpr double most_steps = 100;  // operations and accesses of one work-item

size_t last_dimension(const Contest& contest) { return contest.job.global_size().dimensions() - 1; }

uint64_t fewer_items(const Contest& contest) {
  const size_t d = last_dimension(contest);
  return round_up(divide_up(contest.job.global_size().sides().at(d), shares),
                  contest.usual.range().sides().at(d));
}

// The kernel's body becomes a function, which a new body calls once for each share.
Job coarsened(const Contest& contest) {
  const Node& kernel = *contest.kernel;
  const TextSpan parameters = contest.source->parameters_span(kernel);
  const size_t d = last_dimension(contest);
  std::array<size_t, 3> sides = contest.job.global_size().sides();
  std::string call;
  for (const Node* parameter : kernel.parameters()) call += parameter->name + ", ";
  const std::string guard = fewer_items(contest) * shares == sides.at(d)
                                ? ""
                                : fmt::format("if (embers_from_offset({}) + embers_n * {} < {}) ",
                                              d, fewer_items(contest), sides.at(d));
  const std::string head =
      fmt::format("void embers_once({}, uint embers_share)", contest.source->text_of(parameters));

  Edits edits;
  restrict_buffers(contest, edits);
  edits.replace(
      kernel.body()->span,
      {fmt::format("{{ {};\n#pragma unroll\nfor (uint embers_n = 0; embers_n < {}; ++embers_n) "
                   "{}embers_once({}embers_n); }}\n__attribute__((always_inline)) {} ",
                   head, shares, guard, call, head),
       kernel.body()->span});
  for (const Node& node : kernel.all()) {
    if (node.is(Node::Kind::call) && node.callee_name() == "get_global_id")
      edits.wrap(node.span, "(",
                 fmt::format(" + (({}) == {} ? embers_share * {} : 0))",
                             contest.source->text_of(node[1]), d, fewer_items(contest)));
  }
  Job job = contest.altered({edits, "", "", {contest.sides()}});
  sides.at(d) = fewer_items(contest);
  job.global = fmt::format("{}", fmt::join(std::span(sides).first(d + 1), "x"));
  return job;
}

bool has_little_work(const Contest& contest) {
  const auto asks_its_place = [](const Node* function) {
    return calls(*function,
                 [](std::string_view name) { return name.starts_with("get_global_id"); });
  };
  double steps = 0;
  for (const Site& site : contest.counts.sites) steps += site.lanes;
  return contest.kernel != nullptr && !contest.kernel->parameters().empty() &&
         !contest.facts.has_local_memory &&
         contest.counts.items >= shares * 512 * contest.study.device.facts.compute_units &&
         steps <= most_steps * static_cast<double>(contest.counts.items) &&
         !contest.works_in_groups() && !contest.uses("get_num_groups get_global_linear_id") &&
         std::ranges::count_if(reached_from(*contest.kernel), asks_its_place) == 1;
}

struct LittleWork : Cause {
  LittleWork()
      : Cause({.id = "little-work-per-item",
               .title = "Little work in each work-item",
               .is_for_gpus = true}) {}

  void measure(Contest& contest) const override {
    // Fewer groups would also mend a part of what these blame.
    if (contest.study.on_cpu() || contest.finding_of("idle-range") != nullptr ||
        contest.finding_of("global-size") != nullptr || !has_little_work(contest))
      return;
    contest.study.monitor.begin_stage("Timing it with more work in each work-item");
    const Job job = coarsened(contest);
    const std::optional<JobLaunch> launch = contest.build(job, contest.usual);
    const Gain gain = contest.gain(launch).value_or(Gain());
    if (!launch || !gain.is_clear || gain.factor() < 1.1 * contest.gain_from_size()) return;
    const Equality output = contest.compare(*launch);
    if (output.differs() || output.blame == Equality::Blame::candidate) return;
    const auto again = [](Contest& other, const TimedChange& change) {
      return has_little_work(other)
                 ? other.rematch(other.build(coarsened(other), other.usual), change)
                 : Rematch();
    };
    const size_t d = last_dimension(contest);
    Edits unused;
    const bool restricts = !restrict_buffers(contest, unused).empty();
    contest.tell(
        *this,
        "Each work-item does very little, so much of the time goes on starting work-groups and on "
        "waiting for single loads.",
        fmt::format(
            "Launch {0} work-items at local size {1}, and let each do the work of {2}: in an "
            "unrolled loop, add {3} to get_global_id({4}) each time, while that is below {5}.{6}",
            job.global, contest.usual.name(), shares, fewer_items(contest), d,
            contest.job.global_offset().at(d) + contest.job.global_size().sides().at(d),
            restricts ? " Write restrict on its buffers too, if the host never gives two of them "
                        "one buffer."
                      : ""),
        fmt::format("with {} shares of the work in each work-item", shares), {gain, output, again});
  }
};

}  // namespace

const Cause* little_work_cause() { return the_cause<LittleWork>(); }

}  // namespace embers
