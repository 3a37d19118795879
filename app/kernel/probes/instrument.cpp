// Cuts a kernel into blocks, and writes it out again with its probes.
#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "kernel/probes/access_probes.hpp"
#include "kernel/probes/book.hpp"
#include "measure/device/program.hpp"

namespace embers {
namespace {

// Each is a register, and PoCL keeps them for all of a group on its stack.
constexpr size_t most_counters = 32;
constexpr size_t most_inlined_probes = 24;

bool has_barrier(const Node& node) { return calls(node, meets_group); }

// Whether what follows the statement may run more or less often than the statement itself.
bool breaks_flow(const Node& statement) {
  using enum Node::Kind;
  return std::ranges::any_of(statement.all(), [&](const Node& node) {
    if (!node.is(leave, next_turn))
      return node.is(give_back, go_to) || (node.is(label) && !node.name.empty());
    for (const Node* outer = &node; outer != statement.parent; outer = outer->parent) {
      if (outer->is_loop() || (outer->is(choice) && node.is(leave))) return false;
    }
    return true;
  });
}

// Too little to be worth a count of its own.
bool is_slight(const Node& expression) {
  using enum Node::Kind;
  return std::ranges::none_of(expression.all(), [](const Node& node) {
    return node.is(call, subscript, statements) || (node.is(unary) && node.name == "*") ||
           (node.is(member, component) && node[0].type->is_pointer) ||
           (node.is(name) && node.type->space == Space::local && !node.type->is_pointer) ||
           (node.is(binary, assignment) &&
            (node.type->is_real() || node.name[0] == '/' || node.name[0] == '%'));
  });
}

class Instrumenter {
 public:
  Instrumenter(const Source& source, const Node& kernel)
      : source_(source), kernel_(kernel), accesses_(source, kernel, plan_, edits_) {}

  ProbePlan finish(bool is_linked) {
    const std::vector<const Node*> functions = reached_from(kernel_);
    plan_.blocks.emplace_back();
    for (const Node* function : std::vector(functions.rbegin(), functions.rend()))
      walk_function(*function);
    if (std::max(plan_.blocks.size(), plan_.probes.size()) > TraceEvent::most_ids)
      throw Error("it has more than {} branches or accesses.", format_count(TraceEvent::most_ids));
    plan_.follows_size |= calls(kernel_,
                                [](std::string_view name) {
                                  return name.find("local") != std::string_view::npos ||
                                         name.find("group") != std::string_view::npos;
                                }) ||
                          std::ranges::count(plan_.roots, Space::local, &Root::space) > 0;

    for (const auto& [function, text] : accesses_.declare_roots()) openings_[function] += text;
    plan_.text = macros() + kernel_source("kernels/probes.cl") + the_rest(is_linked) +
                 fmt::format("\nstatic void embers_declare_file(EmbersItem* embers) {{{}}}\n",
                             openings_[nullptr]);
    for (const Node* function : functions) plan_.text += probed_copy(*function);
    return std::move(plan_);
  }

 private:
  struct Loop {
    const Node* node;
    int block_before;
  };

  int add_block(int parent, const Node* branch) {
    plan_.blocks.push_back(
        {parent, branch, nullptr, loops_around_[function_] + static_cast<int>(loops_.size())});
    return static_cast<int>(plan_.blocks.size()) - 1;
  }
  static std::string entry_of(int block) {
    return fmt::format("embers_enter(embers, {0}, EMBERS_COUNTER_{0})", block);
  }

  void add_branch(const Node& branch, int block) {
    Site site = site_at(branch, source_);
    site.name = branch.is_loop() ? "loop" : "branch";
    plan_.operations.push_back({site, block, block});
  }

  void walk_function(const Node& function) {
    function_ = &function;
    const int body = add_block(-1, nullptr);
    openings_[&function] += fmt::format(" {};", entry_of(body));
    walk(*function.body(), body);
  }

  // Returns the block in which the code after it goes on.
  int walk(const Node& node, int block) {
    using enum Node::Kind;
    if (node.is(unevaluated, record, type_name, function, absent) ||
        (node.is(variable) && !node.type->is_pointer &&
         (node.type->space == Space::constant || node.type->space == Space::global)))
      return block;
    if (node.is(closure) ||
        (node.is(assembly) && std::ranges::any_of(node.children, [](const Node* operand) {
           return operand->type->is_pointer;
         }))) {
      has_blocks_ = true;
      accesses_.leave_unchecked(node);
      return block;
    }
    if (node.is(hinted)) {
      edits_.replace(source_.statement_span(node), {source_.statement_span(*node.children.back())});
      return walk(*node.children.back(), block);
    }
    if (node.is(label)) return walk_label(node);
    if (node.is(compound)) {
      walk_sequence(node, block);
    } else if (node.is_loop()) {
      walk_loop(node, block);
    } else if (node.is(if_else)) {
      walk_if(node, block);
    } else if (node.is(choice)) {
      add_branch(node, block);
      walk(node[0], block);
      choices_.push_back({&node, block});
      walk(*node.children.back(), block);
      choices_.pop_back();
    } else {
      walk_expression(node, block);
    }
    return block;
  }

  int walk_in_block(const Node& statement, int block) {
    edits_.wrap(source_.statement_span(statement), fmt::format("{{ {}; ", entry_of(block)), " }");
    return walk(statement, block);
  }

  int walk_label(const Node& label) {
    const bool is_case = label.name.empty();
    const int outer = is_case ? choices_.back().block_before : sequences_.back();
    return walk_in_block(*label.children.back(),
                         add_block(outer, is_case ? choices_.back().node : &label));
  }

  void walk_sequence(const Node& sequence, int block) {
    sequences_.push_back(block);
    const Node* branch = nullptr;
    for (const Node* statement : sequence.children) {
      if (branch != nullptr && !statement->is(Node::Kind::label)) {
        block = add_block(block, branch);
        edits_.wrap(source_.statement_span(*statement), entry_of(block) + "; ", "");
      }
      block = walk(*statement, block);
      const Node* inner = statement;
      while (inner->is(Node::Kind::label)) inner = inner->children.back();
      branch = breaks_flow(*inner) ? inner : nullptr;
    }
    sequences_.pop_back();
  }

  // The first that it can keep a work-item from: in it, or else after it.
  const Node* barrier_behind(const Node& branch) const {
    const bool holds_one = has_barrier(branch);
    if (!holds_one && (branch.is_loop() || !breaks_flow(branch))) return nullptr;
    for (const Node& node : function_->all()) {
      if (node.is(Node::Kind::call) && node.span.begin > branch.span.begin && has_barrier(node))
        return &node;
    }
    return nullptr;
  }

  // A CPU's driver drags all of a group the way of its first work-item, so there only the
  // condition shows who would have missed a barrier.
  void note_way(const Node& branch, const Node& condition, int block) {
    const Node*& barrier = plan_.blocks[static_cast<size_t>(block)].barrier;
    barrier = has_barriers_ ? barrier_behind(branch) : nullptr;
    if (barrier != nullptr)
      edits_.wrap(condition.span, fmt::format("embers_way(embers, {}, !!(", block), "))");
  }

  void walk_if(const Node& branch, int block) {
    add_branch(branch, block);
    const int taken = add_block(block, &branch);
    note_way(branch, branch[0], taken);
    walk(branch[0], block);
    walk_in_block(branch[1], taken);
    if (branch.children.size() > 2) walk_in_block(branch[2], add_block(block, &branch));
  }

  void walk_loop(const Node& loop, int block) {
    const bool is_for = loop.is(Node::Kind::for_loop);
    const Node& condition = loop.condition();
    const std::string turn = fmt::format("embers_turn_{}", source_.index_of(loop));
    openings_[function_].insert(0, fmt::format(" uint {} = 0;", turn));
    edits_.wrap(source_.statement_span(loop), fmt::format("{{ {} = 0; ", turn), " }");
    if (is_for) walk(loop[0], block);

    loops_.push_back({&loop, block});
    const int body = add_block(block, &loop);
    add_branch(loop, body);
    const bool is_innermost = std::ranges::count_if(loop.all(), &Node::is_loop) == 1;
    const std::string goes_on = fmt::format("embers_turn(embers, {}, ++{}, {:d}, {:d})", body, turn,
                                            is_innermost, has_barriers_ && has_barrier(loop));
    if (condition.is(Node::Kind::absent)) {
      edits_.wrap(source_.statement_span(loop.turn()), fmt::format("{{ if (!{}) break; ", goes_on),
                  " }");
    } else {
      note_way(loop, condition, body);
      edits_.wrap(condition.span, "(", ") && " + goes_on);
      if (loop.is(Node::Kind::do_loop)) walk(condition, body);
      if (!loop.is(Node::Kind::do_loop))
        walk_operand(condition, is_slight(condition) ? body : block, loop);
    }
    walk_in_block(loop.turn(), body);
    if (is_for) walk(loop[3], body);
    loops_.pop_back();
  }

  // One that is not always worked out.
  void walk_operand(const Node& operand, int block, const Node& branch) {
    if (!is_slight(operand)) {
      block = add_block(block, &branch);
      edits_.wrap(operand.span, fmt::format("({}, ", entry_of(block)));
    }
    walk(operand, block);
  }

  void add_operation(const Node& node, int block) {
    const std::optional<Site> site = operation_site(node, source_, steadiness_);
    if (!site) return;
    int hoisted_to = block;
    for (auto loop = loops_.rbegin();
         loop != loops_.rend() && steadiness_.is_steady(node, loop->node); ++loop)
      hoisted_to = loop->block_before;
    plan_.operations.push_back({*site, block, hoisted_to});
  }

  void walk_expression(const Node& node, int block) {
    using enum Node::Kind;
    if (node.is(give_back) && function_ == &kernel_)
      edits_.wrap(source_.statement_span(node), "{ embers_end(embers); ", " }");
    if (node.is(call)) edit_call(node, block);
    add_operation(node, block);

    // An operand's own wrapping must lie within that of its access.
    for (const Access& access : accesses_by(node, source_))
      accesses_.add(access, node, block, loops_.empty() ? nullptr : loops_.back().node);
    const bool branches =
        (node.is(conditional) || (node.is(binary) && (node.name == "&&" || node.name == "||"))) &&
        node[0].type->width == 1 && (node.is(conditional) || node.type->width == 1);
    if (branches &&
        !std::ranges::all_of(node.arguments(), [](const Node* side) { return is_slight(*side); }))
      add_branch(node, block);
    for (const Node* child : node.children) {
      if (branches && child != node.children.front()) {
        walk_operand(*child, block, node);
      } else {
        walk(*child, block);
      }
    }
  }

  void edit_call(const Node& call, int block) {
    const std::string& name = call.callee_name();
    if (const Node* callee = call.callee()) {
      int& loops = loops_around_[callee];
      loops = std::max(loops, loops_around_[function_] + static_cast<int>(loops_.size()));
      edits_.replace(call[0].span, {fmt::format("embers_{}", source_.index_of(*callee))});
      edits_.replace({call.span.end - 1, call.span.end},
                     {fmt::format("{}embers, {})", call.arguments().empty() ? "" : ", ",
                                  add_block(block, nullptr))});
    } else if (name == "printf") {
      edits_.wrap(call.span, "(", ", 0)");
      edits_.replace(call[0].span, {"(void)"});
    } else if (meets_group(name) || name.find("sub_group_") != std::string::npos) {
      if (name.starts_with("get_")) return;
      edits_.wrap(call.span, fmt::format("(embers_note(embers, EMBERS_{}BARRIER, {}, 0), ",
                                         meets_group(name) ? "" : "LANE_", plan_.barriers.size()));
      if (name == "barrier" || name == "work_group_barrier") edits_.wrap(call.span, "EMBERS_WAIT(");
      plan_.barriers.push_back(&call);
    } else if (call[0].bare().declaration != nullptr &&
               std::ranges::any_of(call.arguments(), [](const Node* argument) {
                 return argument->type->is_pointer;
               })) {
      accesses_.leave_unchecked(call);
    }
  }

  std::string macros() const {
    std::vector<size_t> hottest(plan_.blocks.size());
    std::iota(hottest.begin(), hottest.end(), 0);
    std::ranges::stable_sort(hottest, std::greater(),
                             [&](size_t block) { return plan_.blocks[block].loops; });
    std::string text = Book(plan_).macros();
    std::string sums;
    int counters = 0;
    for (const size_t block : hottest) {
      const Block& own = plan_.blocks[block];
      const bool is_call = own.parent >= 0 && own.branch == nullptr;
      const bool has_counter =
          own.loops > 0 && !is_call && counters < static_cast<int>(most_counters);
      if (has_counter) sums += fmt::format(" embers_add(e, {}, e->counts[{}]);", block, counters);
      text += fmt::format("#define EMBERS_COUNTER_{} {}\n", block, has_counter ? counters++ : -1);
    }
    return text + fmt::format(
                      "#define EMBERS_ADD_COUNTERS{}\n#define EMBERS_COUNTERS {}\n#define "
                      "EMBERS_ROOTS {}\n"
                      "#define EMBERS_SHARES {:d}\n#define EMBERS_INLINING {}\n",
                      sums, counters + 1, plan_.roots.size() + 1,
                      has_barriers_ || std::ranges::any_of(plan_.probes, &Probe::synchronises),
                      plan_.probes.size() > most_inlined_probes ? "__attribute__((noinline))" : "");
  }

  // The file's types and constants. Its functions are emptied, to spare the compiler, unless code
  // with no probes may call them.
  std::string the_rest(bool is_linked) const {
    Edits emptied;
    for (const Node* node : source_.file().children) {
      if (node->is(Node::Kind::function) && node->body() != nullptr && !is_linked && !has_blocks_)
        emptied.replace(node->body()->span, {"{}"});
    }
    return emptied.apply(source_.text_without_hints());
  }

  std::string kernel_head(const std::string& parameters) {
    std::string attributes;
    for (const Node* child : kernel_.children) {
      const std::string text = child->is(Node::Kind::other) ? source_.text_of(*child) : "";
      if (text.starts_with("reqd_") || text.starts_with("intel_reqd_"))
        attributes += fmt::format("__attribute__(({})) ", text);
      plan_.has_own_size |= text.starts_with("reqd_work_group_size");
    }
    return fmt::format(
        "__kernel EMBERS_SIZE {}void embers_probed({}__global uint* embers_book, __global uint* "
        "embers_tallies, "
        "__global uchar* embers_map, __global ulong* embers_trace) {{ EmbersItem embers_item, "
        "*embers = &embers_item; "
        "embers_begin(embers, embers_book, embers_tallies, embers_map, embers_trace); "
        "embers_declare_file(embers);",
        attributes, parameters);
  }

  // At the end of the file, where all that it uses has been declared.
  std::string probed_copy(const Node& function) {
    std::string parameters = source_.text_of(source_.parameters_span(function));
    if (!parameters.empty()) parameters += ", ";
    std::string result = function.type->written.substr(0, function.type->written.find('('));
    if (const size_t generic = result.find("__generic"); generic != std::string::npos)
      result.erase(generic, 9);
    const bool is_kernel = &function == &kernel_;
    const std::string head =
        is_kernel ? kernel_head(parameters)
                  : fmt::format(
                        "static {} embers_{}({}EmbersItem* embers, uint embers_call) {{ "
                        "embers_note(embers, EMBERS_BLOCK, embers_call, 0);",
                        result, source_.index_of(function), parameters);
    const TextSpan body = function.body()->span;
    const Place place = source_.place_of(*function.body());
    return fmt::format("{}{}\n#line {} \"{}\"\n{}{} }}\n", head, openings_[&function], place.line,
                       place.file,
                       edits_.apply(source_.text_without_hints(), {body.begin + 1, body.end - 1}),
                       is_kernel ? " embers_end(embers);" : "");
  }

  const Source& source_;
  const Node& kernel_;
  const bool has_barriers_ = has_barrier(kernel_);
  ProbePlan plan_;
  Edits edits_;
  AccessProbes accesses_;
  Steadiness steadiness_;
  std::map<const Node*, std::string> openings_;  // of each function
  std::map<const Node*, int> loops_around_;      // the most, over a function's calls
  bool has_blocks_ = false;                      // in the sense of OpenCL 2.0

  // Where the walk stands.
  const Node* function_ = nullptr;
  std::vector<Loop> loops_, choices_;
  std::vector<int> sequences_;
};

}  // namespace

ProbePlan add_probes(const Source& source, const Node& kernel, bool is_linked) {
  return Instrumenter(source, kernel).finish(is_linked);
}

}  // namespace embers
