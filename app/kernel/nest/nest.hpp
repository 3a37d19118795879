// A kernel as its user wrote it, read for what a rewrite must know: which memory each line touches,
// at which index, and under which conditions.
#pragma once

#include "kernel/nest/launch_plan.hpp"
#include "kernel/source/accesses.hpp"
#include "kernel/source/values.hpp"

namespace embers {

// An access to memory that is not the work-item's own.
struct Touch {
  const Node* node = nullptr;       // the element, or the call that makes it
  const Node* buffer = nullptr;     // null if it cannot be told
  std::optional<Polynomial> index;  // in elements, if that can be told
  bool reads = false;
  bool writes = false;
  bool is_whole = false;  // it is all of one number or vector, such as a[i]
  bool is_atomic = false;
};

// for (counter = start; counter < end; counter += step)
struct CountedLoop {
  const Node* loop = nullptr;
  const Node* counter = nullptr;  // its declaration
  const Node* start = nullptr;
  const Node* end = nullptr;
  const Node* step = nullptr;  // null for ++
  std::string symbol;
  Polynomial first, past, stride = 1;

  Polynomial turns() const { return past - first; }  // if the stride is 1
};

using Facts = std::vector<Polynomial>;  // none is negative

class Nest {
 public:
  // `launch_values` are those of the launch's symbols. `shared` names the arguments that overlap
  // another.
  Nest(std::shared_ptr<const Source> read, std::string_view entry, LaunchPlan launch,
       SymbolValues launch_values, const std::set<std::string>& shared);

  // What cannot be followed is a symbol of its own, so that nothing false follows from it.
  Polynomial value_of(const Node& expression) const;
  static std::string id_symbol(size_t dimension) {
    return "get_global_id(" + std::to_string(dimension) + ")";
  }
  // The same in every work-item, and known from the launch.
  bool is_uniform(const Polynomial& number) const { return in_launch(number).has_value(); }
  std::optional<int64_t> in_launch(const Polynomial& number) const { return number.value(values_); }
  // Whether a symbol may have two values while `scope` runs once.
  bool varies_in(const std::string& symbol, const Node& scope) const;
  bool varies_in(const Polynomial& number, const Node& scope) const;
  // The plan so far, with the values of the macros that have been met.
  LaunchPlan plan() const;
  // Those whose expansion, and not only whose name, has gone into a polynomial.
  const std::set<std::string>& opened_macros() const { return opened_macros_; }
  const SymbolValues& values() const { return values_; }

  // Null if it has another form, or its bounds may change while it runs.
  const CountedLoop* counted(const Node& loop) const;
  // From the guards and loops around it.
  Facts facts_at(const Node& node) const;
  // Adds what follows from a condition. False if that is not all that it says.
  bool add_facts(const Node& condition, bool is_true, Facts& facts) const;
  Facts range_facts() const;  // of the work-item's place

  // The one expression that gives a variable its value; null if it has none, or several.
  const Node* definition_of(const Node& variable) const;
  // Whether the value that a use reads was given to it earlier in the same run of `scope`.
  static bool is_set_before(const Node& use, const Node& scope);
  // It has no effects, and gives the same value wherever its variables are in sight.
  bool is_repeatable(const Node& expression) const;
  bool is_written(const Node* buffer) const;
  std::vector<const Touch*> touches_in(const Node& part) const;
  // It has no effect but on its own variables, and through `touches`.
  bool has_only_plain_effects(const Node& part) const;
  // Adds the assumption that the buffers which it writes are apart. False if they are not.
  bool assume_apart(LaunchPlan& to) const;

  const std::shared_ptr<const Source> source;
  const Node& kernel;
  std::vector<Touch> touches;

 private:
  struct Address {
    const Node* buffer;
    Polynomial index;
  };
  void add_touches(const Node& node, const Node* call, const Origins& origins);
  std::optional<Address> address_of_pointer(const Node& pointer) const;
  std::optional<Address> address_of_element(const Node& element) const;
  std::optional<Polynomial> follow(const Node& node) const;
  Polynomial value_of_name(const Node& use) const;
  Polynomial symbol_for(const Node& node, const std::string& stem) const;
  std::optional<CountedLoop> read_loop(const Node& loop) const;

  LaunchPlan plan_;
  bool writes_shared_buffer_ = false;
  // These fill as they are asked.
  mutable SymbolValues values_, macros_;
  mutable std::set<std::string> opened_macros_;
  mutable std::map<std::string, const Node*> births_;  // where each varying symbol gets its value
  mutable std::map<const Node*, Polynomial> known_;
  mutable std::map<const Node*, std::optional<CountedLoop>> loops_;
};

// The condition under which `if (condition) return;` leaves; null for any other statement.
const Node* exit_condition(const Node& statement);
bool names(const Node& expression, const Node& variable);  // it is that variable, and no more
bool mentions(const Node& part, const Node& variable);
// Whether a break, continue, return or goto in it may leave it.
bool may_jump_out(const Node& part);
// The statements of a block, or the statement itself.
std::vector<const Node*> statements_of(const Node& statement);
// The dimension that a call of this function asks for, if it is such a call with a plain number. A
// global id or size that is worked out from the group's, as in CUDA, counts as one.
std::optional<size_t> dimension_asked(const Node& call, std::string_view function);

}  // namespace embers
