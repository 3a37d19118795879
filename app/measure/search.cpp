#include "measure/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "measure/stats.hpp"

namespace embers {
namespace {

constexpr double sample_noise = 0.01;  // as a share of the times' variance
constexpr double optimism = 1.0;       // standard deviations
constexpr double reach = 1.5;          // in spans of a parameter, over which likeness falls by e

}  // namespace

Search::Search(std::vector<std::vector<size_t>> points)
    : points_(std::move(points)),
      spans_(points_.front().size(), 1),
      budget_(std::clamp<size_t>(points_.size() / 8, 48, 256)),
      is_chosen_(points_.size()),
      ms_(points_.size()),
      rows_(points_.size()),
      doubt_(points_.size(), 1) {
  for (const std::vector<size_t>& point : points_) {
    for (size_t i = 0; i < point.size(); ++i)
      spans_[i] = std::max(spans_[i], static_cast<double>(point[i]));
  }
}

double Search::progress() const {
  return std::min(static_cast<double>(chosen_.size()) / static_cast<double>(budget_), 1.0);
}

double Search::likeness(size_t one, size_t other) const {
  double distance = 0;
  for (size_t i = 0; i < spans_.size(); ++i)
    distance +=
        std::abs(static_cast<double>(points_[one][i]) - static_cast<double>(points_[other][i])) /
        spans_[i];
  return std::exp(-distance / reach);
}

// The doubt about its surroundings falls at once, so that one batch spreads out.
void Search::choose(size_t point) {
  const std::vector<double> own = rows_[point];
  const double pivot = std::sqrt(doubt_[point] + sample_noise);
  for (size_t i = 0; i < points_.size(); ++i) {
    if (is_chosen_[i]) continue;
    const double term =
        (likeness(i, point) - std::inner_product(own.begin(), own.end(), rows_[i].begin(), 0.0)) /
        pivot;
    rows_[i].push_back(i == point ? pivot : term);
    doubt_[i] = std::max(doubt_[i] - term * term, 0.0);
  }
  chosen_.push_back(point);
  is_chosen_[point] = true;
}

// Of slowness, in standard deviations. It is modelled as the rate, turned round, so that how
// hopeless the hopeless points are does not matter.
std::vector<double> Search::predictions() const {
  std::vector<double> values(chosen_.size());
  std::ranges::transform(chosen_, values.begin(),
                         [&](size_t i) { return ms_[i] ? -1 / std::max(*ms_[i], 1e-9) : 0; });
  const double mean = summarise(values).mean;
  double squares = 1e-30;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double deviation =
      std::sqrt(squares / static_cast<double>(std::max<size_t>(values.size(), 1)));
  std::vector<double> weights;
  for (size_t n = 0; n < values.size(); ++n) {
    const std::vector<double>& row = rows_[chosen_[n]];
    weights.push_back(((values[n] - mean) / deviation -
                       std::inner_product(weights.begin(), weights.end(), row.begin(), 0.0)) /
                      row[n]);
  }
  std::vector<double> predicted(points_.size());
  for (size_t i = 0; i < points_.size(); ++i) {
    if (!is_chosen_[i])
      predicted[i] = std::inner_product(weights.begin(), weights.end(), rows_[i].begin(), 0.0);
  }
  return predicted;
}

// One step away from the best point, in one parameter.
std::vector<size_t> Search::untried_neighbours() const {
  const size_t best =
      *std::ranges::min_element(chosen_, {}, [&](size_t i) { return ms_[i].value_or(HUGE_VAL); });
  std::vector<size_t> found;
  for (size_t i = 0; i < points_.size(); ++i) {
    size_t steps = 0;
    for (size_t n = 0; n < spans_.size(); ++n)
      steps +=
          std::max(points_[i][n], points_[best][n]) - std::min(points_[i][n], points_[best][n]);
    if (steps == 1 && !is_chosen_[i]) found.push_back(i);
  }
  return found;
}

std::vector<size_t> Search::next(size_t most) {
  std::vector<size_t> batch;
  if (chosen_.size() >= budget_) {
    batch = untried_neighbours();
    if (batch.empty() || chosen_.size() >= 2 * budget_) return {};
    batch.resize(std::min(batch.size(), most));
  }
  const std::vector<double> predicted = predictions();
  for (const size_t point : batch) choose(point);
  while (batch.size() < most && chosen_.size() < points_.size()) {
    std::optional<size_t> best;
    const auto hope = [&](size_t i) { return predicted[i] - optimism * std::sqrt(doubt_[i]); };
    for (size_t i = 0; i < points_.size(); ++i) {
      if (!is_chosen_[i] && (!best || hope(i) < hope(*best))) best = i;
    }
    choose(batch.emplace_back(*best));
  }
  return batch;
}

}  // namespace embers
