#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace embers {

// Looks for the fastest of many points without timing them all. A Gaussian process over the times
// so far says which untried points may be the best, and at the end the best one's neighbours are
// tried.
class Search {
 public:
  // Each point has a place for each parameter: the index of its value.
  explicit Search(std::vector<std::vector<size_t>> points);

  // Up to `most` points to time next. None once the search is over.
  std::vector<size_t> next(size_t most);

  // Each of those needs this before the next call. Empty if it gave no time.
  void record(size_t point, std::optional<double> ms) { ms_[point] = ms; }

  double progress() const;

 private:
  double likeness(size_t one, size_t other) const;
  void choose(size_t point);
  std::vector<double> predictions() const;
  std::vector<size_t> untried_neighbours() const;

  std::vector<std::vector<size_t>> points_;
  std::vector<double> spans_;  // of each parameter's places
  size_t budget_;
  std::vector<size_t> chosen_;
  std::vector<bool> is_chosen_;
  std::vector<std::optional<double>> ms_;
  // For each point, its row of the Cholesky factor over the chosen ones, and the variance left.
  std::vector<std::vector<double>> rows_;
  std::vector<double> doubt_;
};

}  // namespace embers
