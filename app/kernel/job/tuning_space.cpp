#include "kernel/job/tuning_space.hpp"

#include <algorithm>
#include <random>

#include "base/text.hpp"

namespace embers {

TuningSpace::TuningSpace(const Job& job) {
  size_t combinations = 1;
  for (const std::string& text : job.tuned) {
    const auto [name, list] = split_assignment(text, "what --tune takes: NAME=V1,V2,...");
    if (std::ranges::count(parameters, name, &decltype(parameters)::value_type::first) +
            std::ranges::count(job.fixed_defines(), name, &Defines::value_type::first) >
        0)
      throw InputError("{} is given twice, by --tune or -D. Keep one.", name);
    Job::List& values = parameters.emplace_back(name, Job::List()).second;
    for (const std::string_view value : split(list, ',')) {
      if (value.empty()) throw InputError("--tune: '{}' has an empty value.", one_line(text));
      if (value.find("..") != std::string_view::npos)
        throw InputError("--tune: list each value of '{}', as in {}=1,2,4.", one_line(text), name);
      if (std::ranges::count(values, value) == 0) values.emplace_back(value);
    }
    if ((combinations *= values.size()) > most_combinations)
      throw InputError("--tune gives more than {} combinations. Give fewer values.",
                       format_count(most_combinations));
  }
  for (size_t number = 0; number < combinations; ++number) {
    std::vector<size_t> point(parameters.size());
    for (size_t i = point.size(), rest = number; i-- > 0; rest /= parameters[i].second.size())
      point[i] = rest % parameters[i].second.size();
    const Names names = job.restrictions.empty() ? Names() : job.names(defines(point));
    try {
      if (std::ranges::all_of(job.restrictions, [&](const std::string& condition) {
            return evaluate(condition, names) != 0;
          }))
        points.push_back(std::move(point));
    } catch (const InputError& error) {
      throw InputError("--restrict: {}", error.what());
    }
    if (points.size() > most_points)
      throw InputError(
          "--tune leaves more than {} combinations. Give fewer values, or a --restrict.",
          format_count(most_points));
  }
  if (points.empty())
    throw InputError("no combination of the values of --tune passes every --restrict.");
}

Defines TuningSpace::defines(const std::vector<size_t>& point) const {
  Defines list;
  for (size_t i = 0; i < parameters.size(); ++i)
    list.emplace_back(parameters[i].first, parameters[i].second.at(point[i]));
  return list;
}

std::vector<Defines> TuningSpace::first_tries() const {
  constexpr size_t most = 24;
  std::vector<std::vector<size_t>> shuffled = points;
  std::shuffle(shuffled.begin() + 1, shuffled.end(), std::minstd_rand());
  std::vector<Defines> tries(std::min(shuffled.size(), most));
  for (size_t i = 0; i < tries.size(); ++i) tries[i] = defines(shuffled[i]);
  return tries;
}

}  // namespace embers
