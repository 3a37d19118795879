#include "kernel/equality/reference.hpp"

#include <cmath>

#include "kernel/arguments/contents.hpp"

namespace embers {
namespace {

using Outcome = Match::Outcome;

constexpr size_t most_jitters = 8;
constexpr size_t most_shakes = 16;
constexpr unsigned most_orders = 16;

// An as_float() that goes on into arithmetic, as in a generator of random numbers, keeps no bits.
bool stores_bits(JobRunner& runner, const JobLaunch& launch) {
  const std::string& code = runner.version(launch.version).kernel->code;
  if (code.find("as_float") == std::string::npos && code.find("as_double") == std::string::npos)
    return false;
  const auto keeps_bits = [](const Node& node) {
    const Node& user = node.is(Node::Kind::as_type) ? node.user() : node;
    return node.is(Node::Kind::as_type) && node.type->is_real() &&
           !user.is(Node::Kind::binary, Node::Kind::unary, Node::Kind::conversion) &&
           (!user.is(Node::Kind::assignment) || user.name == "=");
  };
  try {
    const auto source = runner.source(launch);
    return std::ranges::any_of(
        reached_from(source->kernel(runner.entry(launch))),
        [&](const Node* function) { return std::ranges::any_of(function->all(), keeps_bits); });
  } catch (const Error&) {
    return true;
  }
}

// NaN agrees with NaN, whatever computed it.
Outcome worth_of(const ElementType& type, std::string_view start, std::string_view result,
                 bool has_bits) {
  if (start == result) return Outcome::unwritten;
  if (has_bits || !type.has_reals()) return Outcome::equal;
  std::vector<std::array<size_t, 2>> lanes(type.lanes.size());  // written, and NaN
  size_t written = 0;
  size_t finite = 0;
  type.for_each_number(
      result.size(), [&](const Lane& lane, auto zero, size_t at, size_t /*index*/) {
        if (std::memcmp(&start[at], &result[at], sizeof zero) == 0) return;
        const auto value = static_cast<double>(number_at<decltype(zero)>(result, at));
        auto& [own_written, own_nan] = lanes[static_cast<size_t>(&lane - type.lanes.data())];
        ++written;
        ++own_written;
        finite += std::isfinite(value) ? 1 : 0;
        own_nan += std::isnan(value) ? 1 : 0;
      });
  if (written == 0) return Outcome::unwritten;
  const bool has_nan_lane =
      std::ranges::any_of(lanes, [](auto lane) { return lane[0] > 0 && lane[0] == lane[1]; });
  return has_nan_lane || 100 * finite < written ? Outcome::not_finite : Outcome::equal;
}

Deviation deviation_of(const ElementType& type, std::string_view right, std::string_view found) {
  if (right == found) return {};
  Deviation deviation;
  double size = 0;
  type.for_each_number(
      right.size(), [&](const Lane& /*lane*/, auto zero, size_t at, size_t /*index*/) {
        const auto wanted = static_cast<double>(number_at<decltype(zero)>(right, at));
        const double apart =
            std::abs(wanted - static_cast<double>(number_at<decltype(zero)>(found, at)));
        deviation.is_any |= std::memcmp(&right[at], &found[at], sizeof zero) != 0;
        if (!std::isfinite(apart)) return;
        size = std::max(size, std::abs(wanted));
        deviation.largest = std::max(deviation.largest, apart);
      });
  deviation.largest = size > 0 ? deviation.largest / size : 0;
  return deviation;
}

// `target`, with the numbers of `source` wherever `one` and `other` are as `are_equal` asks.
std::string merged(const ElementType& type, std::string target, std::string_view source,
                   std::string_view one, std::string_view other, bool are_equal) {
  type.for_each_number(target.size(),
                       [&](const Lane& /*lane*/, auto zero, size_t at, size_t /*index*/) {
                         if ((std::memcmp(&one[at], &other[at], sizeof zero) == 0) == are_equal)
                           std::memcpy(&target[at], &source[at], sizeof zero);
                       });
  return target;
}

}  // namespace

Reference::Reference(JobRunner& runner, JobLaunch launch, Contents contents, const Reference* given)
    : runner_(runner), launch_(std::move(launch)), contents_(std::move(contents)), given_(given) {
  Contents results = run(launch_, contents_);
  tolerance_ = {runner.job().relative_tolerance(), stores_bits(runner, launch_)};
  for (const ArgumentSpec* spec : runner.memory().outputs()) {
    if (!runner.takes(launch_, *spec)) continue;
    Output& output =
        outputs_.emplace(spec->place, Output{*spec, std::move(results[spec->place])}).first->second;
    std::string start = start_of(spec->place);
    output.worth = worth_of(spec->type, start, output.right, tolerance_.stores_bits);
    if (spec->is_scratch) output.start = std::move(start);
  }
}

Contents Reference::run(const JobLaunch& launch, const Contents& contents) {
  runner_.run_guarded(launch, contents);
  Contents results;
  for (const ArgumentSpec* output : runner_.memory().outputs())
    results[output->place] = runner_.memory().read(*output);
  return results;
}

std::string Reference::start_of(size_t place) const {
  return contents_.contains(place) ? contents_.at(place) : runner_.memory().given(place);
}

std::string Reference::expect(size_t place, std::string right) {
  if (!outputs_.contains(place)) return "";  // it is a parameter of another version
  Output& output = outputs_.at(place);
  output.spec.is_scratch = false;
  if (right == output.right) return "";
  output.own = std::exchange(output.right, std::move(right));
  output.yardstick.reset();
  has_yardsticks_ = false;
  jitters_ = 0;
  Contents own;
  for (const auto& [other, known] : outputs_)
    own[other] = known.own.empty() ? known.right : known.own;
  return difference(output, own);
}

ReferenceFacts Reference::check_steadiness() {
  ReferenceFacts facts{.fingerprints = Message::array()};
  const Contents again = run(launch_, contents_);
  facts.ms = runner_.last_ms();
  for (auto& [place, output] : outputs_) {
    facts.changes_memory |= output.worth != Outcome::unwritten;
    output.variation = difference(output, again);
    if (!output.variation.empty()) facts.variation = output.variation;
    if (output.variation.empty() && output.record_width == 0 && !output.spec.is_scratch)
      facts.fingerprints.emplace_back(fingerprint(output.spec, output.right));
  }
  return facts;
}

// A step may go from the output's own start, or from another buffer, as when two take turns.
void Reference::make_yardsticks() {
  if (std::exchange(has_yardsticks_, true)) return;
  for (const ArgumentSpec& spec : runner_.arguments(launch_)) {
    if (spec.has_memory() && spec.type.has_reals())
      reals_[spec.place] = {spec.type, start_of(spec.place)};
  }
  for (auto& [place, output] : outputs_) {
    const ElementType& type = output.spec.type;
    Yardstick::Beside beside;
    output.base = SIZE_MAX;
    size_t most_steps = 0;
    for (const auto& [other, known] : reals_) {
      const auto& [other_type, start] = known;
      if (start.size() != output.right.size() || other_type.scalar().name != type.scalar().name)
        continue;
      const size_t steps = 2 * small_steps(type, output.right, start) + (other == place ? 1 : 0);
      if (steps > most_steps)
        std::tie(most_steps, output.base, beside.base) =
            std::tuple(steps, other, std::string_view(start));
      if (beside.input.empty() && launch_.input.kind > Input::Kind::fresh &&
          other_type.name == type.name && contents_.contains(other))
        beside.input = start;
    }
    if (given_ != nullptr && given_->outputs_.contains(place))
      beside.tame = given_->outputs_.at(place).right;
    output.yardstick.emplace(output.spec, output.right, beside, tolerance_);
  }
}

void Reference::jitter() {
  double share = 0x1p-8;
  for (const auto& [place, known] : reals_) {
    for (const Lane& lane : known.first.lanes)
      share = std::max(share, lane.scalar.is_real() ? 4 * tolerance_.share(lane.scalar.bytes) : 0);
  }
  share = std::min(share, 0.25);
  Contents moved = contents_;
  for (const auto& [place, known] : reals_)
    moved[place] = jittered(known.first, known.second, share, place + 256 * (32 + jitters_));
  ++jitters_;
  const Contents results = run(launch_, moved);
  for (auto& [place, output] : outputs_) {
    if (output.yardstick && output.spec.type.has_reals() &&
        (output.worth != Outcome::unwritten || results.at(place) != moved[place]))
      output.yardstick->add_response(
          output.own.empty() ? output.right : output.own, results.at(place),
          output.base == SIZE_MAX ? std::string_view() : moved[output.base], share);
  }
}

void Reference::shake() {
  Contents moved = contents_;
  for (const auto& [place, known] : reals_)
    moved[place] = shaken(known.first, known.second, place + 256 * 64, shakes_);
  ++shakes_;
  const Contents results = run(launch_, moved);
  for (auto& [place, output] : outputs_) {
    if (output.yardstick && output.worth != Outcome::unwritten)
      output.yardstick->add_tremor(results.at(place));
  }
}

// It probes the reference only for as long as that goes on excusing numbers.
Difference Reference::measure(Output& output, std::string_view found, bool allows_tremor) {
  if (found == output.right) return {};
  make_yardsticks();
  const auto look = [&] {
    return output.yardstick.value().difference(found, !launch_.input.is_given());
  };
  Difference left = look();
  const size_t& rounds = allows_tremor ? shakes_ : jitters_;
  for (int stalls = 0; left.count > 0 && stalls < 2 && !reals_.empty() && tolerance_.given != 0.0 &&
                       rounds < (allows_tremor ? most_shakes : most_jitters) &&
                       (allows_tremor || !left.is_in_wholes);) {
    if (allows_tremor) shake();
    if (!allows_tremor) jitter();
    const size_t before = std::exchange(left, look()).count;
    if (left.count > 64 && 10 * left.count > 9 * before) ++stalls;
  }
  return left;
}

// Empty if it does not build so.
std::optional<Contents> Reference::run_in_order(unsigned order) try {
  JobLaunch reordered = launch_;
  reordered.order = order;
  return run(reordered, contents_);
} catch (const InputError&) {
  return std::nullopt;
}

// Two runs may share an order by chance, so the work-items are made to run in another.
void Reference::probe_order() {
  std::optional<Contents> reordered =
      std::exchange(knows_order_, true) ? std::nullopt : run_in_order(1);
  if (!reordered) return;
  Contents& results = *reordered;
  const bool has_atomics =
      runner_.version(launch_.version).kernel->code.find("atom") != std::string::npos;
  for (auto& [place, output] : outputs_) {
    output.follows_order = measure(output, results[place]).count > 0;
    if (output.follows_order && has_atomics)
      output.record_width =
          record_width({&output.spec, 1, output.right, results[place]}, tolerance_);
  }
  lists_are_joined_ = true;
  lists_are_joined_ = std::ranges::all_of(outputs_, [&](const auto& entry) {
    return entry.second.record_width == 0 || moves_to(results, entry.second);
  });
}

std::optional<Moves> Reference::moves_to(const Contents& found, const Output& output,
                                         Lists* lists) const {
  std::vector<Column> columns;
  for (const auto& [place, list] : outputs_) {
    if (&list == &output || (lists_are_joined_ && list.record_width > 0))
      columns.push_back({&list.spec, list.record_width, list.right, found.at(place)});
  }
  return moves_between(columns, tolerance_, lists);
}

// Each further order of the reference shows more places between which a record may move.
bool Reference::keeps_lists(Output& output, const Contents& found) {
  while (!moves_to(found, output, &output.lists)) {
    const auto results =
        output.orders_seen < most_orders ? run_in_order(++output.orders_seen) : std::nullopt;
    if (!results) return false;
    for (const auto& [from, to] : moves_to(*results, output).value_or(Moves()))
      output.lists.join(from, to);
  }
  return true;
}

// An input that Embers made up proves nothing where the reference itself is unsteady on it.
std::string Reference::difference(Output& output, const Contents& found) {
  const std::string& own = found.at(output.spec.place);
  const Difference plain = measure(output, own);
  if (plain.count == 0) return "";
  const bool is_given = launch_.input.is_given();
  if (!is_given || runner_.version(launch_.version).kernel->code.find("atom") != std::string::npos)
    probe_order();
  if (output.record_width > 0)
    return moves_to(found, output)
               ? ""
               : fmt::format("'{}' holds other records, in whatever order", output.spec.name);
  if (is_given) return plain.text;
  if (output.follows_order) output.worth = Outcome::follows_order;
  return output.follows_order ? "" : measure(output, own, true).text;
}

// Which size a driver chooses depends on the kernel.
bool Reference::has_own_shape(const JobLaunch& candidate) {
  const auto range = [&](const JobLaunch& launch) {
    return runner_.version(launch.version).global_size(launch.defines).sides();
  };
  const bool is_own_build = candidate.version == launch_.version &&
                            candidate.defines == launch_.defines && candidate.order == 0;
  return candidate.size == launch_.size && range(candidate) == range(launch_) &&
         (is_own_build || !candidate.size.by_driver());
}

Match Reference::compare(const JobLaunch& candidate, bool is_brief) {
  const Contents found = run(candidate, contents_);
  Match match{runner_.last_ms()};
  for (auto& [place, output] : outputs_) {
    const ArgumentSpec& spec = output.spec;
    if (!output.variation.empty() || (spec.is_scratch && !runner_.takes(candidate, spec))) continue;
    const bool is_reshaped =
        spec.is_scratch && !has_own_shape(candidate) && found.at(place) != output.right;
    std::string how = is_reshaped ? "" : difference(output, found);
    Outcome outcome = output.worth;
    // Tuned values may lay the same work out in another way.
    if (is_reshaped || (spec.is_scratch && !how.empty() && candidate.defines != launch_.defines)) {
      const std::vector<Folds> folds =
          agreeing_folds(spec.type, output.start, output.right, found.at(place), tolerance_);
      if (std::ranges::all_of(folds, &Folds::agree)) how.clear();
      if (outcome == Outcome::equal)
        outcome = folds.empty() ? Outcome::not_finite : Outcome::folded;
      if (outcome == Outcome::folded) match.folds[spec.name] = folds;
    }
    if (!how.empty()) return {match.ms, std::move(how)};
    if (outcome == Outcome::equal && output.record_width > 0 && !is_brief)
      outcome = keeps_lists(output, found) ? Outcome::equal_as_lists : Outcome::in_other_lists;
    match.outputs.emplace_back(spec.name, outcome);
    if (!is_brief && output.record_width == 0)
      match.deviation.add(deviation_of(spec.type, output.right, found.at(place)));
  }
  return match;
}

// One buffer at a time, since a change to one may hide what is written to another. The first run
// shows which numbers are written, and the second which of those do not depend on their start.
Contents Reference::overwritten_poisoned(const std::set<size_t>& spared) {
  Contents poisoned;
  for (const auto& [place, output] : outputs_) {
    if (!has_own_data(output.spec) || spared.contains(place)) continue;
    const ElementType& type = output.spec.type;
    const auto result_from = [&, place = place](const std::string& start) {
      runner_.run_guarded(launch_, {{place, start}});
      return runner_.memory().read(outputs_.at(place).spec);
    };
    runner_.arguments(launch_);
    const std::string given = start_of(place);
    const std::string changed = nudged(type, given);
    const std::string result = result_from(changed);
    if (result == changed) continue;
    const std::string written = merged(type, given, changed, result, changed, false);
    std::string start =
        merged(type, given, written, written == changed ? result : result_from(written),
               output.own.empty() ? output.right : output.own, true);
    if (start != given) poisoned[place] = std::move(start);
  }
  return poisoned;
}

}  // namespace embers
