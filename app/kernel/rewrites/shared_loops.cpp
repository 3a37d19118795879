// Several work-items of a group, its lanes, share the turns of what was one work-item's loop. Each
// keeps a part of any sum, minimum or maximum, and they join those in local memory.
//
// It is legal if the loop's turns are free. All lanes repeat the lines that only compute, the first
// alone makes the other stores, and a barrier parts any two lines that share a written buffer.
#include "kernel/nest/phases.hpp"
#include "kernel/nest/turns.hpp"
#include "kernel/rewrites/rewrite.hpp"

namespace embers {
namespace {

constexpr int64_t fewest_shared_turns = 16;

struct Sharing {
  enum class Role { all_lanes, first_lane, shared };
  std::vector<Role> roles;  // of each line
  std::map<size_t, std::vector<Total>> totals;
  std::set<size_t> cuts;    // lines with a barrier before them
  std::set<size_t> fences;  // those at which global memory must be in order too
  size_t tail = 0;          // from which the first lane does all
  std::vector<const CountedLoop*> loops;
  LaunchPlan plan;
};

void place_barriers(const Nest& nest, const Outline& outline, Sharing& sharing) {
  using Role = Sharing::Role;
  std::vector<std::pair<const Touch*, Role>> open;  // since the last fence
  for (size_t at = 0; at < outline.lines.size(); ++at) {
    const Line& line = outline.lines[at];
    const Role role = at >= sharing.tail ? Role::first_lane : sharing.roles[at];
    const std::vector<const Touch*> touches =
        nest.touches_in(line.guard != nullptr ? *line.guard : *line.statement);
    const auto clashes = [&](const Touch* touch) {
      return std::ranges::any_of(open, [&](const auto& earlier) {
        return earlier.first->buffer == touch->buffer && (earlier.first->writes || touch->writes) &&
               !(role == Role::first_lane && earlier.second == role);
      });
    };
    if (std::ranges::any_of(touches, clashes)) {
      sharing.cuts.insert(std::min(at, sharing.tail));
      sharing.fences.insert(std::min(at, sharing.tail));
      open.clear();
    }
    const bool joins = sharing.totals.contains(at) && !sharing.totals[at].empty();
    for (const Touch* touch : touches) open.emplace_back(touch, role);
    if (joins) sharing.cuts.insert(at + 1);
    if (joins && std::ranges::any_of(
                     open, [&](const auto& own) { return nest.is_written(own.first->buffer); })) {
      sharing.fences.insert(at + 1);
      open.clear();
    }
  }
}

std::optional<Sharing> plan_sharing(const Nest& nest, const Outline& outline) {
  using Role = Sharing::Role;
  Sharing sharing{.plan = nest.plan()};
  for (const Line& line : outline.lines) {
    const CountedLoop* loop = line.guard == nullptr ? nest.counted(*line.statement) : nullptr;
    const bool is_long = loop != nullptr && loop->stride.value().value_or(0) > 0 &&
                         nest.in_launch(loop->turns()).value_or(INT64_MAX) >= fewest_shared_turns &&
                         Source::is_spelt_out(*loop->start) &&
                         Source::is_spelt_out((*loop->loop)[3]);
    const auto totals = is_long ? free_turns(nest, *loop, sharing.plan) : std::nullopt;
    const bool stores = line.guard == nullptr &&
                        std::ranges::any_of(nest.touches_in(*line.statement), &Touch::writes);
    if (totals) {
      sharing.totals[sharing.roles.size()] = *totals;
      sharing.loops.push_back(loop);
      sharing.tail = sharing.roles.size() + 1;
    }
    sharing.roles.push_back(totals ? Role::shared : (stores ? Role::first_lane : Role::all_lanes));
  }
  if (sharing.loops.empty() || !nest.assume_apart(sharing.plan)) return std::nullopt;
  for (size_t at = 0; at < sharing.tail; ++at) {
    const Node& statement = outline.lines[at].guard != nullptr ? *outline.lines[at].guard
                                                               : *outline.lines[at].statement;
    if (!nest.has_only_plain_effects(statement)) return std::nullopt;
    if (sharing.roles[at] == Role::first_lane &&
        (statement.is(Node::Kind::declarations) ||
         std::ranges::any_of(variables_changed_in(nest, statement), [&](const Node* variable) {
           return !statement.is_loop() || !is_private_to(nest, *variable, statement);
         })))
      return std::nullopt;
  }
  place_barriers(nest, outline, sharing);
  return sharing;
}

class SharingWriter {
 public:
  SharingWriter(const Nest& nest, const Outline& outline, const Sharing& sharing,
                const Phases& phases, const LaunchPlan& plan, size_t lane_side)
      : nest_(nest),
        outline_(outline),
        sharing_(sharing),
        phases_(phases),
        code_(*nest.source, nest.kernel),
        lanes_(plan.sides.at(lane_side).group),
        rows_(group_items(plan) / lanes_),
        lanes_lead_(lane_side == 0),
        lane_(code_.new_name("lane")) {
    if (lanes_lead_) move_dimensions(nest, edits_, [](size_t d) { return d + 1; });
    code_.line("// {} work-items share the turns of {} loop.", lanes_,
               sharing.loops.size() > 1 ? "each long" : "the");
    code_.line("const int {} = get_local_id({});", lane_, lane_side);
    const bool joins = std::ranges::any_of(sharing.totals,
                                           [](const auto& entry) { return !entry.second.empty(); });
    if (joins && rows_ > 1)
      code_.line("const int {} = get_local_id({});", slot_ = code_.new_name("slot"),
                 lanes_lead_ ? 1 : 0);
    for (const auto& [line, totals] : sharing.totals) {
      for (const Total& total : totals) {
        const std::string name = parts_[{line, total.variable}] =
            code_.new_name(total.variable->name + "_parts");
        code_.line("{} {} {};", code_.local_word(), type_of(*total.variable),
                   cell(name, std::to_string(lanes_), std::to_string(rows_)));
      }
    }
    code_.gap();
  }

  void write(Edits& result) {
    const size_t count = outline_.lines.size();
    for (size_t at = 0; at <= count; ++at) {
      if (at == outline_.first_guard() && at < count) declare_carried();
      if (sharing_.cuts.contains(at)) meet(at);
      if (at == count) break;
      const bool opens_tail = at == sharing_.tail;
      if (opens_tail) code_.open("if ({} == 0)", lane_);
      if (sharing_.cuts.contains(at)) {
        const auto next = sharing_.cuts.upper_bound(at);
        phases_.repeat(code_, at,
                       phases_.statements(at, next == sharing_.cuts.end() ? count : *next), edits_);
      }
      write_line(at);
    }
    code_.paste_notes(outline_.last_notes);
    code_.finish(result);
  }

 private:
  std::string type_of(const Node& variable) const {
    const std::string spelt = spelt_type(*nest_.source, variable);
    return spelt.empty() ? variable.type->number_name() : spelt;
  }
  std::string cell(const std::string& array, const std::string& lane, std::string slot = "") const {
    if (slot.empty()) slot = slot_;
    if (rows_ == 1) return fmt::format("{}[{}]", array, lane);
    return fmt::format("{}[{}][{}]", array, lanes_lead_ ? slot : lane, lanes_lead_ ? lane : slot);
  }

  void declare_carried() {
    for (const Node* variable : phases_.carried)
      code_.line("{} {}{};", type_of(*variable), variable->name,
                 variable->type->is_number() ? " = 0" : "");
  }

  void write_line(size_t at) {
    const Line& line = outline_.lines[at];
    if (sharing_.roles[at] != Sharing::Role::shared) {
      const bool is_alone = at < sharing_.tail && sharing_.roles[at] == Sharing::Role::first_lane;
      if (is_alone) code_.open("if ({} == 0)", lane_);
      phases_.write(code_, at, edits_);
      if (is_alone) code_.close();
      return;
    }
    for (const Total& total : sharing_.totals.at(at)) {
      if (!total.neutral().empty() && !starts_at_zero(*total.variable, *line.statement))
        code_.line("if ({} > 0) {} = {};", lane_, total.variable->name, total.neutral());
    }
    const CountedLoop& loop = *nest_.counted(*line.statement);
    const int64_t stride = loop.stride.value().value_or(1);
    const std::string own = stride == 1 ? lane_ : fmt::format("{} * {}", lane_, stride);
    Edits edits;
    edits.replace(loop.start->span,
                  {literal_value(*loop.start) == 0 && !loop.start->ends_in_macro
                       ? own
                       : operand_text(*nest_.source, *loop.start, edits_) + " + " + own});
    edits.replace((*loop.loop)[3].span,
                  {fmt::format("{} += {}", loop.counter->name, lanes_ * stride)});
    edits.add(edits_);
    phases_.write(code_, at, edits);
  }

  static bool starts_at_zero(const Node& variable, const Node& loop) {
    return variable.is(Node::Kind::variable) && !variable.children.empty() &&
           literal_value(variable[0]) == 0 && !variable[0].ends_in_macro &&
           std::ranges::none_of(variable.uses, [&](const Node* use) { return use < &loop; });
  }

  void meet(size_t at) {
    code_.close_to(0);
    code_.gap();
    const std::string fences = sharing_.fences.contains(at)
                                   ? "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"
                                   : "CLK_LOCAL_MEM_FENCE";
    const auto totals = sharing_.totals.find(at - 1);
    if (totals == sharing_.totals.end() || totals->second.empty())
      return code_.line("barrier(CLK_GLOBAL_MEM_FENCE);");
    const auto cell_of = [&](const Total& total, const std::string& lane) {
      return cell(parts_.at({at - 1, total.variable}), lane);
    };
    if (reach_.empty()) reach_ = code_.new_name("reach");
    for (const Total& total : totals->second)
      code_.line("{} = {};", cell_of(total, lane_), total.variable->name);
    code_.line("barrier({});", fences);
    code_.open("for (int {0} = {1}; {0} > 0; {0} /= 2)", reach_, lanes_ / 2);
    for (const Total& total : totals->second)
      code_.line("if ({} < {}) {}", lane_, reach_,
                 total.merge(cell_of(total, lane_), cell_of(total, lane_ + " + " + reach_)));
    code_.line("barrier(CLK_LOCAL_MEM_FENCE);");
    code_.close();
    for (const Total& total : totals->second)
      code_.line("{} = {};", total.variable->name, cell_of(total, "0"));
    code_.gap();
  }

  const Nest& nest_;
  const Outline& outline_;
  const Sharing& sharing_;
  const Phases& phases_;
  Code code_;
  int64_t lanes_, rows_;
  bool lanes_lead_;  // they are the first dimension
  std::string lane_, slot_, reach_;
  Edits edits_;
  std::map<std::pair<size_t, const Node*>, std::string> parts_;
};

struct SharingShape {
  bool lanes_lead;
  int64_t lanes, rows;
};

// Whichever of the turn and the work-item's place runs along memory becomes the first dimension.
std::vector<SharingShape> sharing_shapes(const Subject& subject, const Sharing& sharing) {
  bool along_turns = false;
  bool along_items = false;
  int64_t turns = 0;
  for (const CountedLoop* loop : sharing.loops) {
    turns = std::max(turns, subject.nest.in_launch(loop->turns()).value_or(256));
    for (const Touch* touch : subject.nest.touches_in(*loop->loop)) {
      const bool is_common =
          touch->index && subject.nest.is_uniform(touch->index->with(loop->symbol, 0));
      along_turns |=
          runs_along(*touch, loop->symbol) && (!is_common || !subject.nest.is_uniform(loop->first));
      along_items |= runs_along(*touch, Nest::id_symbol(0)) && touch->index->has(loop->symbol);
    }
  }
  std::vector<SharingShape> shapes;
  if (along_items && subject.items() < 8 * subject.enough_items())
    shapes = subject.on_cpu()
                 ? std::vector<SharingShape>{{false, 8, 32}}
                 : std::vector<SharingShape>{{false, 32, 32}, {false, 64, 16}, {false, 128, 8},
                                             {false, 64, 8},  {false, 8, 32},  {false, 256, 4}};
  const bool is_crowded = subject.items() >= 8 * subject.enough_items();
  if ((along_turns ? !(along_items && is_crowded)
                   : !along_items && subject.items() < subject.enough_items()) &&
      !subject.on_cpu())
    shapes.insert(shapes.end(), {{true, 256, 1},
                                 {true, 128, 2},
                                 {true, 32, 8},
                                 {true, 512, 1},
                                 {true, 1024, 1},
                                 {true, 8, 32}});
  std::erase_if(shapes, [&](const SharingShape& shape) {
    // A GPU takes no more than 64 in the third dimension.
    return shape.lanes > (shape.lanes_lead || sharing.plan.sides.size() == 1
                              ? turns
                              : std::min<int64_t>(turns, 64)) ||
           shape.lanes * shape.rows > static_cast<int64_t>(subject.device.max_local_size) ||
           (shape.lanes_lead && shape.lanes > 256 &&
            subject.items() * 256 > subject.enough_items()) ||
           (shape.lanes_lead && shape.lanes < 32 && turns > 256);
  });
  return shapes;
}

Offers offer_shared_loops(const Subject& subject) {
  const Nest& nest = subject.nest;
  const std::optional<Outline> outline =
      subject.has_free_launch() ? outline_of(nest) : std::nullopt;
  std::optional<Sharing> sharing = outline ? plan_sharing(nest, *outline) : std::nullopt;
  if (!outline || !sharing) return {};
  drop_unused_sides(nest, sharing->plan);
  std::set<const Node*> totals;
  bool rounds = false;
  for (const auto& entry : sharing->totals) {
    for (const Total& total : entry.second) {
      totals.insert(total.variable);
      rounds |= total.variable->type->is_real();
    }
  }
  const Phases phases(nest, *outline, outline->first_guard(), sharing->cuts, totals);
  if (!phases.is_possible || sharing->plan.sides.size() > 2) return {};

  Offers offers;
  for (const auto& [lanes_lead, lanes, rows] : sharing_shapes(subject, *sharing)) {
    Offer offer{.at = sharing->loops.front()->loop,
                .plan = sharing->plan,
                .precision = rounds ? Precision::rounding : Precision::exact};
    std::vector<LaunchPlan::Side>& sides = offer.plan.sides;
    fit_groups(nest, offer.plan, {rows, 1, 1});
    const size_t lane_side = lanes_lead ? 0 : sides.size();
    sides.insert(sides.begin() + static_cast<ptrdiff_t>(lane_side), {lanes, lanes});
    require_group(nest, offer);
    SharingWriter(nest, *outline, *sharing, phases, offer.plan, lane_side).write(offer.edits);
    offer.variant = fmt::format("{} {}", lanes_lead ? "rows" : "columns", group_text(offer.plan));
    offer.text = fmt::format("Share {} among {} work-items{}, so that {}.",
                             sharing->loops.size() > 1 ? "each long loop" : "the loop", lanes,
                             totals.empty() ? "" : ", which join their parts in local memory",
                             lanes_lead ? "more of them run, and neighbours take neighbouring turns"
                                        : "more of them run");
    if (std::ranges::count(offers, offer.variant, &Offer::variant) == 0)
      offers.push_back(std::move(offer));
  }
  return offers;
}

}  // namespace

const Rewrite shared_loops{"share-loop", "sharing a loop among a work-group",
                           Rewrite::Stage::groups, "too-few-items uncoalesced", offer_shared_loops};

}  // namespace embers
