#include "kernel/fix/other_sizes.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "base/numbers.hpp"

namespace embers {
namespace {

constexpr int64_t least_size = 8;  // less is more likely a radius, or a count of channels

using Interval = std::array<double, 2>;

// Those that an index or a loop's bound has in it.
std::set<std::string> size_arguments(const Job& job, const Nest& nest, const KernelFacts& facts) {
  std::set<std::string> sizes;
  for (const Touch& touch : nest.touches) {
    Facts numbers = nest.facts_at(*touch.node);
    numbers.push_back(touch.index.value_or(0));
    for (const Polynomial& number : numbers) sizes.merge(number.symbols());
  }
  // A macro in the file may follow from one of -D, in a way that is not known.
  const SymbolValues macros = nest.plan().constants;
  const Defines defines = job.fixed_defines();
  const bool are_defined =
      nest.opened_macros().empty() && std::ranges::all_of(macros, [&](const auto& macro) {
        return std::ranges::count(defines, macro.first, &Defines::value_type::first) > 0;
      });
  std::erase_if(sizes, [&](const std::string& name) {
    return !(facts.wholes.contains(name) || (are_defined && macros.contains(name))) ||
           nest.values().at(name) < least_size;
  });
  return sizes;
}

std::optional<Interval> interval_of(const Polynomial& number,
                                    const std::map<std::string, Interval>& known) {
  Interval sum{};
  for (const auto& [product, factor] : number.terms) {
    Interval term{static_cast<double>(factor), static_cast<double>(factor)};
    for (const std::string& symbol : product) {
      if (!known.contains(symbol)) return std::nullopt;
      const auto [low, high] = known.at(symbol);
      std::tie(term[0], term[1]) =
          std::minmax({term[0] * low, term[0] * high, term[1] * low, term[1] * high});
    }
    sum = {sum[0] + term[0], sum[1] + term[1]};
  }
  return sum;
}

// How many elements of each buffer the launch can reach; infinite where that cannot be told.
std::map<std::string, double> reaches(const Nest& nest, const SymbolValues& values) {
  std::map<std::string, Interval> known;
  for (const auto& [name, value] : values)
    known[name] = {static_cast<double>(value), static_cast<double>(value)};
  for (size_t d = 0; d < 3; ++d) known[Nest::id_symbol(d)] = {0, known[old_size_symbol(d)][0] - 1};
  for (const Node& node : nest.kernel.all()) {
    const CountedLoop* loop = node.is_loop() ? nest.counted(node) : nullptr;
    const auto first = loop != nullptr ? interval_of(loop->first, known) : std::nullopt;
    const auto past = loop != nullptr ? interval_of(loop->past, known) : std::nullopt;
    if (first && past) known[loop->symbol] = {(*first)[0], (*past)[1] - 1};
  }
  std::map<std::string, double> found;
  for (const Touch& touch : nest.touches) {
    const auto indices = touch.index ? interval_of(*touch.index, known) : std::nullopt;
    if (touch.buffer != nullptr)
      found[touch.buffer->name] =
          std::max(found[touch.buffer->name], indices ? (*indices)[1] + 1 : HUGE_VAL);
  }
  return found;
}

// Whole numbers may be indices, so only reals get other data.
std::string resized_buffer(const std::string& text, const BufferFacts& buffer, double reach) {
  const size_t start = text.find("buffer:");
  const bool is_from_file = text.find(":@") != std::string::npos;
  if (start == std::string::npos || text.find("scratch") != std::string::npos ||
      (is_from_file && !buffer.has_only_reals))
    return text;
  const std::vector<std::string_view> words = split(std::string_view(text).substr(start), ':');
  const auto count =
      static_cast<int64_t>(std::min(static_cast<double>(buffer.count), std::max(reach, 1.0)));
  const std::string fill =
      is_from_file
          ? "random"
          : fmt::format(
                "{}", fmt::join(std::span(words).subspan(std::min<size_t>(3, words.size())), ":"));
  return fmt::format("{}buffer:{}:{}{}{}", text.substr(0, start), words.at(1), count,
                     fill.empty() ? "" : ":", fill);
}

}  // namespace

std::optional<Resized> resized(const Job& job, const KernelFacts& facts, const Nest& original,
                               const LaunchPlan& plan, int64_t target, bool keeps_equal) {
  Resized result{job, original.values()};
  SymbolValues& values = result.values;
  const std::set<std::string> sizes = size_arguments(job, original, facts);
  const Range old_range = job.global_size();
  int64_t largest = static_cast<int64_t>(std::ranges::max(old_range.sides()));
  for (const std::string& name : sizes) largest = std::max(largest, values.at(name));
  // Small ones shrink less, or a matrix that is long and thin would lose its rows.
  const auto shrunk = [&](int64_t size) {
    return std::min(size - 1,
                    static_cast<int64_t>(
                        static_cast<double>(target) *
                        std::pow(static_cast<double>(size) / static_cast<double>(largest), 0.3)) |
                        1);
  };

  const LocalSize own =
      facts.required.by_driver() ? job.local_size().value_or(LocalSize()) : facts.required;
  const auto group_of = [&](size_t d) {
    return own.by_driver() ? uint64_t{1} : own.range().sides().at(d);
  };
  std::map<int64_t, int64_t> fixed;  // a size that equals a side with no guard goes on doing so
  for (size_t d = 0; d < old_range.dimensions(); ++d) {
    int64_t& side = values[old_size_symbol(d)];
    if (side < least_size || guarded_count(original, d)) continue;
    auto multiple = static_cast<int64_t>(group_of(d));
    for (const LaunchPlan::Side& planned : plan.sides) {
      if (!planned.is_guarded && planned.count == Polynomial::symbol(old_size_symbol(d)))
        multiple = std::lcm(multiple, planned.per_group());
    }
    side = fixed
               .try_emplace(side, std::min<int64_t>(
                                      side, (shrunk(side) + multiple - 1) / multiple * multiple))
               .first->second;
  }
  int64_t spread = 0;
  for (const std::string& name : sizes) {
    int64_t& size = values[name];
    size = fixed.contains(size) ? fixed[size] : std::max<int64_t>(shrunk(size) - spread, 1);
    spread += keeps_equal ? 0 : 2;
  }
  std::array<size_t, 3> sides{};
  for (size_t d = 0; d < old_range.dimensions(); ++d) {
    int64_t& side = values[old_size_symbol(d)];
    if (const auto count = guarded_count(original, d))
      side = static_cast<int64_t>(
          round_up(static_cast<uint64_t>(std::max<int64_t>(count->value(values).value_or(side), 1)),
                   group_of(d)));
    sides.at(d) = static_cast<size_t>(side);
  }
  result.job.global = Range{sides[0], sides[1], sides[2]}.name();
  for (const std::string& name : sizes)
    result.name += fmt::format("{}{} = {}", result.name.empty() ? "" : ", ", name, values[name]);
  if (sizes.empty())
    result.name = result.job.global == old_range.name() ? "the same sizes"
                                                        : "global size " + result.job.global;
  for (const std::string& name : sizes) {
    if (!facts.wholes.contains(name))
      override_list(result.job.defines, {fmt::format("{}={}", name, values[name])});
  }
  result.job.expected.clear();
  result.job.arguments = facts.arguments;
  std::map<std::string, double> reach = reaches(original, values);
  for (std::string& text : result.job.arguments) {
    const std::string name(argument_name(text));
    if (facts.wholes.contains(name) && (sizes.contains(name) || result.job.defines != job.defines))
      text = fmt::format("{}={}", name, values[name]);
    if (facts.buffers.contains(name) && facts.parents.empty())
      text = resized_buffer(text, facts.buffers.at(name),
                            facts.buffers.at(name).has_own_type ? reach[name] : HUGE_VAL);
  }
  if (!plan.sizes(values)) return std::nullopt;
  return result;
}

}  // namespace embers
