// Where a loop's loads follow only a work-item's row or only its column, as in a product of
// matrices, the group loads each once into local memory, and each work-item computes a block of
// results.
//
// It is legal if the loop has the same bounds everywhere, and only reads buffers that nothing
// writes. Each result takes its turns in the old order. An element is loaded only if some work-item
// loaded it before.
#include <fmt/ranges.h>

#include "kernel/nest/inequalities.hpp"
#include "kernel/nest/phases.hpp"
#include "kernel/nest/turns.hpp"
#include "kernel/rewrites/rewrite.hpp"

namespace embers {
namespace {

struct Tile {
  const Touch* touch;
  size_t side;       // that it follows
  bool along_turns;  // and not along that side, in memory
  std::vector<const Node*> loads;
};

struct Tiling {
  size_t line = 0;
  const CountedLoop* loop = nullptr;
  std::vector<Tile> tiles;
  Facts guards;
};

struct TileShape {
  std::array<int64_t, 2> group, each;
  int64_t turns;
  bool unrolls_all = true;  // a CPU's compiler would take many seconds over that, for nothing

  int64_t block(size_t side) const { return group.at(side) * each.at(side); }
};

bool is_made_in_every_turn(const Node& load, const Node& turn) {
  for (const Node* part = &load; part != &turn; part = part->parent) {
    const Node& whole = *part->parent;
    const bool branches =
        whole.is(Node::Kind::if_else, Node::Kind::conditional, Node::Kind::choice) ||
        whole.name == "&&" || whole.name == "||";
    if (whole.is_loop() || (branches && part != &whole[0])) return false;
  }
  return true;
}

bool add_tiles(const Nest& nest, Tiling& tiling) {
  const CountedLoop& loop = *tiling.loop;
  for (const Touch* touch : nest.touches_in(*loop.loop)) {
    if (!touch->index || !touch->is_whole || nest.is_written(touch->buffer) ||
        !Source::is_spelt_out(*touch->node) || !loop.loop->turn().holds(*touch->node) ||
        !is_made_in_every_turn(*touch->node, loop.loop->turn()))
      return false;
    const size_t side = touch->index->has(Nest::id_symbol(1)) ? 1 : 0;
    if (!nest.is_uniform(touch->index->with(loop.symbol, 0).with(Nest::id_symbol(side), 0)))
      return false;
    auto twin = std::ranges::find_if(tiling.tiles, [&](const Tile& tile) {
      return tile.touch->buffer == touch->buffer && tile.touch->index == touch->index;
    });
    if (twin == tiling.tiles.end())
      twin = tiling.tiles.insert(twin, {touch, side, runs_along(*touch, loop.symbol)});
    twin->loads.push_back(touch->node);
  }
  return std::ranges::count(tiling.tiles, 0, &Tile::side) > 0 &&
         std::ranges::count(tiling.tiles, 1, &Tile::side) > 0;
}

std::optional<Tiling> plan_tiling(const Nest& nest, const Outline& outline) {
  Facts guards;
  for (size_t at = 0; at < outline.lines.size(); ++at) {
    const Line& line = outline.lines[at];
    if (line.guard != nullptr && !nest.add_facts(*line.guard, !line.leaves, guards)) break;
    Tiling tiling{at, line.guard == nullptr ? nest.counted(*line.statement) : nullptr, {}, guards};
    if (tiling.loop == nullptr || tiling.loop->stride != 1 ||
        !nest.is_uniform(tiling.loop->first) ||
        nest.in_launch(tiling.loop->turns()).value_or(0) < 4)
      continue;
    // Work-items that a guard turns away run the loop too, on zeros.
    const bool may_fail =
        std::ranges::any_of(reached_from(line.statement->turn()), [&](const Node* part) {
          return std::ranges::any_of(part->all(), [&](const Node& node) {
            return node.is_loop() || node.is(Node::Kind::leave) ||
                   (node.is(Node::Kind::subscript) && nest.touches_in(node).empty()) ||
                   (node.is(Node::Kind::binary, Node::Kind::assignment) && !node.type->is_real() &&
                    (node.name[0] == '/' || node.name[0] == '%'));
          });
        });
    const bool has_plain_guards = std::ranges::all_of(guards, [&](const Polynomial& fact) {
      return std::ranges::all_of(
                 std::array<size_t, 2>{0, 1},
                 [&](size_t d) {
                   return std::abs(fact.step_of(Nest::id_symbol(d)).value().value_or(2)) <= 1;
                 }) &&
             nest.is_uniform(fact.with(Nest::id_symbol(0), 0).with(Nest::id_symbol(1), 0));
    });
    if (!may_fail && has_plain_guards && !may_jump_out(line.statement->turn()) &&
        is_private_to(nest, *tiling.loop->counter, *line.statement) && add_tiles(nest, tiling))
      return tiling;
  }
  return std::nullopt;
}

class TileWriter {
 public:
  TileWriter(const Nest& nest, const Outline& outline, const Tiling& tiling, const LaunchPlan& plan,
             TileShape shape)
      : nest_(nest),
        outline_(outline),
        tiling_(tiling),
        plan_(plan),
        shape_(shape),
        code_(*nest.source, nest.kernel),
        phases_(nest, outline, 0, {tiling.line, tiling.line + 1}) {
    for (size_t d = 0; d < 2; ++d) {
      const std::string letter = d == 0 ? "x" : "y";
      parts_.at(d) = code_.new_name("d" + letter);
      firsts_.at(d) = code_.new_name("first_" + letter);
      const auto nodes = nest.kernel.all();
      const auto holder = std::ranges::find_if(nodes, [&](const Node& node) {
        return nest.definition_of(node) != nullptr &&
               nest.value_of(*nest.definition_of(node)) == Polynomial::symbol(Nest::id_symbol(d));
      });
      if (holder != nodes.end()) holders_.at(d) = &*holder;
      ids_.at(d) = holder != nodes.end() ? holder->name : code_.new_name(letter);
      replace_place(nest, edits_, d,
                    fmt::format("{} + get_local_id({}) * {} + {}", firsts_.at(d), d,
                                shape.each.at(d), parts_.at(d)),
                    shape.each.at(d));
    }
    phases_.subscript = fmt::format("[{}][{}]", parts_[1], parts_[0]);
    for (const Node* variable : phases_.carried) {
      for (const Node* use : variable->uses) {
        is_possible_ &= Source::is_spelt_out(*use) || is_in_load(*use);
        edits_.replace(use->span, {variable->name + phases_.subscript});
      }
    }
    for (const Tile& tile : tiling.tiles) {
      const Node& element = *tile.touch->node;
      if (element.is(Node::Kind::subscript) && element[1].type->bits > 32) index_type_ = "long";
    }
  }

  bool write(Edits& result) {
    const size_t line = tiling_.line;
    declare();
    open_parts();
    const bool only_clears = starts_with_zeros();
    for (const Node* variable : phases_.carried) {
      const bool may_be_skipped = outline_.first_guard() < line &&
                                  variable > outline_.lines[outline_.first_guard()].statement;
      if (only_clears || (may_be_skipped && mentions(*tiling_.loop->loop, *variable) &&
                          variable->type->is_number()))
        code_.line("{}{} = 0;", variable->name, phases_.subscript);
    }
    for (size_t at = 0; at < line; ++at) {
      if (only_clears)
        code_.paste_notes(trim(outline_.lines[at].notes).empty() ? "" : outline_.lines[at].notes);
      if (!only_clears) phases_.write(code_, at, edits_);
    }
    code_.close_to(0);
    code_.gap();
    write_loop();
    code_.gap();
    open_parts();
    phases_.repeat(code_, line, phases_.statements(line + 1, outline_.lines.size()), edits_);
    for (size_t at = line + 1; at < outline_.lines.size(); ++at) phases_.write(code_, at, edits_);
    code_.paste_notes(outline_.last_notes);
    code_.finish(result);
    return is_possible_ && phases_.is_possible;
  }

 private:
  // Whether the lines before the loop leave nothing else behind.
  bool starts_with_zeros() const {
    const auto is_zero = [](const Node* variable) {
      return !variable->children.empty() && literal_value((*variable)[0]) == 0 &&
             !(*variable)[0].ends_in_macro;
    };
    return std::ranges::all_of(phases_.carried, is_zero) &&
           std::ranges::all_of(
               std::span(outline_.lines).first(tiling_.line), [&](const Line& line) {
                 return line.guard != nullptr || (line.statement->is(Node::Kind::declarations) &&
                                                  !has_side_effects(*line.statement) &&
                                                  line.span.end == line.statement->span.end);
               });
  }

  bool is_in_load(const Node& node) const {
    return std::ranges::any_of(tiling_.tiles, [&](const Tile& tile) {
      return std::ranges::any_of(tile.loads, [&](const Node* load) { return load->holds(node); });
    });
  }

  // With the names that the new lines have for its symbols.
  Polynomial named(const Polynomial& number) {
    return number.mapped([&](const std::string& symbol) {
      for (size_t d = 0; d < 2; ++d) {
        if (symbol == Nest::id_symbol(d)) return Polynomial::symbol(ids_.at(d));
        if (symbol.starts_with("global") && plan_.sides[d].count == Polynomial::symbol(symbol) &&
            !plan_.sides[d].is_guarded)
          return Polynomial::symbol(fmt::format("(int)get_global_size({})", d)) * shape_.each.at(d);
        is_possible_ &= symbol != old_size_symbol(d) ||
                        std::ranges::count(plan_.sides, Polynomial::symbol(symbol),
                                           &LaunchPlan::Side::count) > 0;
      }
      return Polynomial::symbol(symbol == tiling_.loop->symbol ? tiling_.loop->counter->name
                                                               : symbol);
    });
  }

  void declare() {
    code_.line("// A work-group computes {}x{} results, from tiles that it loads together.",
               shape_.block(0), shape_.block(1));
    for (const Tile& tile : tiling_.tiles) {
      const std::string spelt = spelt_type(*nest_.source, *tile.touch->buffer);
      names_.push_back(code_.new_name(tile.touch->buffer->name + "_tile"));
      code_.line("{} {} {}[{}][{} + 4] __attribute__((aligned(16)));", code_.local_word(),
                 spelt.empty() ? tile.touch->node->type->number_name() : spelt, names_.back(),
                 shape_.turns, shape_.block(tile.side));
    }
    for (size_t d = 0; d < 2; ++d)
      code_.line("const int {} = get_group_id({}) * {};", firsts_.at(d), d, shape_.block(d));
    for (const Node* variable : phases_.carried)
      code_.line("{} {}[{}][{}];", spelt_type(*nest_.source, *variable), variable->name,
                 shape_.each[1], shape_.each[0]);
    code_.gap();
  }

  void open_parts(bool is_hot = false) {
    for (const size_t d : {1, 0}) {
      if (is_hot || shape_.unrolls_all) code_.line("#pragma unroll");
      code_.open("for (int {0} = 0; {0} < {1}; {0}++)", parts_.at(d), shape_.each.at(d));
    }
  }

  // A guard such as column >= row may turn a whole group away.
  std::string has_work() {
    std::string text;
    for (Polynomial fact : tiling_.guards) {
      if (!fact.has(Nest::id_symbol(0)) || !fact.has(Nest::id_symbol(1))) continue;
      for (size_t d = 0; d < 2; ++d)
        fact = fact.with(Nest::id_symbol(d),
                         Polynomial::symbol(firsts_.at(d)) +
                             (fact.step_of(Nest::id_symbol(d)) == 1 ? shape_.block(d) - 1 : 0));
      text += " && " + named(fact).condition_text();
    }
    return text;
  }

  // That some work-item at this place of one side passes the guards.
  std::vector<std::string> load_conditions(size_t side) {
    Facts given{Polynomial::symbol(Nest::id_symbol(0)), Polynomial::symbol(Nest::id_symbol(1))};
    for (size_t d = 0; d < 2; ++d) {
      given.push_back(plan_.sides[d].count - 1);
      if (!plan_.sides[d].is_guarded)
        given.push_back(plan_.sides[d].count - Polynomial::symbol(Nest::id_symbol(d)) - 1);
    }
    Facts all = given;
    all.insert(all.end(), tiling_.guards.begin(), tiling_.guards.end());
    std::vector<std::string> conditions;
    Facts own = project(
        all, [&](const std::string& symbol) { return symbol == Nest::id_symbol(1 - side); });
    while (!own.empty()) {
      const Polynomial fact = own.back();
      own.pop_back();
      Facts others = given;
      others.insert(others.end(), own.begin(), own.end());
      if (implies(others, fact)) continue;
      conditions.push_back(named(fact).condition_text());
      given.push_back(fact);
    }
    return conditions;
  }

  // The user's own, if it names nothing that is out of sight where the tile is loaded.
  std::string load_text(const Tile& tile) {
    const bool is_in_sight = std::ranges::all_of(tile.touch->node->all(), [&](const Node& node) {
      const Node* variable = node.is(Node::Kind::name) ? node.declaration : nullptr;
      if (variable == nullptr) return !node.is(Node::Kind::call);
      return variable->is(Node::Kind::parameter) || variable == tiling_.loop->counter ||
             variable == holders_.at(tile.side);
    });
    return is_in_sight ? nest_.source->text_of(*tile.touch->node)
                       : fmt::format("{}[{}]", tile.touch->buffer->name,
                                     named(tile.touch->index.value_or(0)).text());
  }

  void write_loads(size_t side, bool along_turns, const std::string& start) {
    const int64_t items = shape_.group[0] * shape_.group[1];
    const int64_t length = along_turns ? shape_.turns : shape_.block(side);
    const std::string& counter = tiling_.loop->counter->name;
    bool is_open = false;
    for (size_t t = 0; t < tiling_.tiles.size(); ++t) {
      const Tile& tile = tiling_.tiles[t];
      if (tile.side != side || tile.along_turns != along_turns) continue;
      if (!std::exchange(is_open, true)) {
        if (shape_.unrolls_all) code_.line("#pragma unroll");
        code_.open("for (int {0} = 0; {0} < {1}; {0} += {2})", cell_,
                   shape_.turns * shape_.block(side), items);
        code_.line("const int {0} = ({1} + {2}) {3} {4}, {5} = ({1} + {2}) {6} {4};", turn_, cell_,
                   item_, along_turns ? '%' : '/', length, at_, along_turns ? '/' : '%');
        code_.line("const {} {} = {} + {}, {} = {} + {};", index_type_, counter, start, turn_,
                   ids_.at(side), firsts_.at(side), at_);
      }
      std::vector<std::string> conditions = load_conditions(side);
      conditions.push_back(named(tiling_.loop->past - Polynomial::symbol(tiling_.loop->symbol) - 1)
                               .condition_text());
      code_.line("{}[{}][{}] = {} ? {} : 0;", names_[t], turn_, at_, fmt::join(conditions, " && "),
                 load_text(tile));
    }
    if (is_open) code_.close();
  }

  void write_loop() {
    const CountedLoop& loop = *tiling_.loop;
    const std::string start = code_.new_name("first_" + loop.counter->name);
    const std::string past = named(loop.past).text();
    const std::string turns = code_.new_name("turns");
    for (auto [name, wanted] :
         {std::pair(&item_, "item"), {&cell_, "cell"}, {&turn_, "turn"}, {&at_, "at"}})
      *name = code_.new_name(wanted);
    code_.line("const int {} = get_local_id(1) * {} + get_local_id(0);", item_, shape_.group[0]);
    const std::string& notes = outline_.lines[tiling_.line].notes;
    if (notes.find('#') == std::string::npos) code_.paste_notes(notes);
    code_.open("for (int {0} = {1}; {0} < {2}{3}; {0} += {4})", start, named(loop.first).text(),
               past, has_work(), shape_.turns);
    for (const size_t side : {1, 0}) {
      for (const bool along_turns : {true, false}) write_loads(side, along_turns, start);
    }
    code_.line("barrier(CLK_LOCAL_MEM_FENCE);");
    code_.line("const int {} = min({}, (int)({} - {}));", turns, shape_.turns, past, start);
    if (shape_.unrolls_all) code_.line("#pragma unroll 8");
    code_.open("for (int {0} = 0; {0} < {1}; {0}++)", turn_, turns);
    open_parts(true);
    Edits edits;
    for (size_t t = 0; t < tiling_.tiles.size(); ++t) {
      const size_t side = tiling_.tiles[t].side;
      for (const Node* load : tiling_.tiles[t].loads)
        edits.replace(load->span,
                      {fmt::format("{}[{}][get_local_id({}) * {} + {}]", names_[t], turn_, side,
                                   shape_.each.at(side), parts_.at(side))});
    }
    edits.add(edits_);
    std::vector<const Node*> users;
    for (const Node& node : loop.loop->turn().all()) {
      if (node.is(Node::Kind::name) && !is_in_load(node)) users.push_back(&node);
    }
    for (const size_t line : phases_.needed_by(tiling_.line, users))
      is_possible_ &= nest_.touches_in(*outline_.lines[line].statement).empty();
    phases_.repeat(code_, tiling_.line, users, edits_, false);
    if (std::ranges::any_of(users, [&](const Node* user) { return names(*user, *loop.counter); })) {
      is_possible_ &= std::ranges::count(phases_.carried, loop.counter) == 0;
      code_.line("{}{} = {} + {};",
                 loop.loop->holds(*loop.counter) ? "const " + loop.counter->type->scalar + " " : "",
                 loop.counter->name, start, turn_);
    }
    code_.paste_inside(loop.loop->turn(), edits);
    code_.close_to(1);
    code_.line("barrier(CLK_LOCAL_MEM_FENCE);");
    code_.close();
  }

  const Nest& nest_;
  const Outline& outline_;
  const Tiling& tiling_;
  const LaunchPlan& plan_;
  TileShape shape_;
  Code code_;
  Phases phases_;
  Edits edits_;
  bool is_possible_ = true;
  std::array<std::string, 2> parts_, firsts_, ids_;
  std::array<const Node*, 2> holders_{};  // the variables that have the work-item's place
  std::vector<std::string> names_;
  std::string item_, cell_, turn_, at_, index_type_ = "int";
};

Offers offer_tiles(const Subject& subject) {
  const Nest& nest = subject.nest;
  const std::optional<Outline> outline =
      subject.has_free_launch() ? outline_of(nest) : std::nullopt;
  LaunchPlan plan = nest.plan();
  drop_unused_sides(nest, plan);
  const std::optional<Tiling> tiling = outline && plan.sides.size() == 2 &&
                                               nest.assume_apart(plan) &&
                                               nest.has_only_plain_effects(nest.kernel)
                                           ? plan_tiling(nest, *outline)
                                           : std::nullopt;
  if (!outline || !tiling ||
      std::ranges::any_of(variables_changed_in(nest, *nest.kernel.body()),
                          [](const Node* variable) { return variable->is(Node::Kind::parameter); }))
    return {};
  const std::vector<TileShape> shapes =
      subject.on_cpu() ? std::vector<TileShape>{{{4, 8}, {16, 4}, 32, false},
                                                {{8, 8}, {8, 4}, 32, false},
                                                {{4, 4}, {4, 4}, 16, false}}
                       : std::vector<TileShape>{{{16, 16}, {4, 4}, 16}, {{16, 16}, {4, 4}, 32},
                                                {{32, 8}, {4, 8}, 16},  {{16, 16}, {4, 8}, 16},
                                                {{32, 16}, {4, 8}, 16}, {{16, 8}, {4, 8}, 16},
                                                {{16, 16}, {4, 2}, 32}, {{8, 16}, {4, 2}, 64},
                                                {{16, 16}, {2, 2}, 64}, {{8, 8}, {2, 2}, 16}};
  Offers offers;
  for (const TileShape& shape : shapes) {
    uint64_t bytes = 0;
    for (const Tile& tile : tiling->tiles) {
      const Type& type = *tile.touch->node->type;
      bytes += static_cast<uint64_t>(shape.turns * (shape.block(tile.side) + 4) * type.width *
                                     type.bits / 8);
    }
    const int64_t groups = subject.items() / (shape.block(0) * shape.block(1));
    const bool suits = subject.on_cpu() || (&shape == &shapes.back()
                                                ? offers.empty()
                                                : 2 * groups >= subject.device.compute_units &&
                                                      (groups < 16 * subject.device.compute_units ||
                                                       shape.each[0] * shape.each[1] >= 16));
    Offer offer{.at = tiling->loop->loop, .plan = plan};
    if (!suits || bytes > subject.device.local_memory_bytes ||
        shape.group[0] * shape.group[1] > static_cast<int64_t>(subject.device.max_local_size) ||
        !fit_side(nest, offer.plan, 0, shape.group[0], shape.each[0]) ||
        !fit_side(nest, offer.plan, 1, shape.group[1], shape.each[1]))
      continue;
    require_group(nest, offer);
    if (!TileWriter(nest, *outline, *tiling, offer.plan, shape).write(offer.edits)) return {};
    offer.variant = fmt::format("{} {}x{} {}", group_text(offer.plan), shape.each[0], shape.each[1],
                                shape.turns);
    offer.text = fmt::format(
        "Load the loop's data in tiles, once for each work-group, and let each work-item compute "
        "{}x{} results from them.",
        shape.each[0], shape.each[1]);
    offers.push_back(std::move(offer));
  }
  return offers;
}

}  // namespace

const Rewrite tiles{"tile", "tiles in local memory", Rewrite::Stage::groups,
                    "repeated-loads uncoalesced", offer_tiles};

}  // namespace embers
