#include "kernel/equality/unordered.hpp"

#include <cmath>
#include <numeric>

#include "measure/stats.hpp"

namespace embers {
namespace {

constexpr size_t widest_record = 16;
constexpr size_t sorting_slack = 32;  // places by which rounding may move a record

// Records as rows of keys. Those that must be equal come first, so that rounding upsets the order
// least.
struct RecordTable {
  std::vector<double> keys;
  std::vector<double> shares;  // of tolerance, for each key of a row

  std::span<const double> row(size_t number) const {
    return std::span(keys).subspan(number * shares.size(), shares.size());
  }

  void add(const ElementType& type, std::string_view record, Tolerance tolerance, bool exact_ones,
           bool is_first) {
    type.for_each_number(
        record.size(), [&](const Lane& lane, auto zero, size_t at, size_t /*index*/) {
          const bool is_exact = !lane.scalar.is_real() || tolerance.stores_bits;
          if (is_exact != exact_ones) return;
          const auto value = static_cast<double>(number_at<decltype(zero)>(record, at));
          if (!is_exact) keys.push_back(std::isnan(value) ? HUGE_VAL : value);
          for (size_t part = 0; is_exact && part < sizeof zero; part += 4) {
            uint32_t bits = 0;
            std::memcpy(&bits, &record[at + part], std::min<size_t>(4, sizeof zero));
            keys.push_back(bits);
          }
          if (is_first) shares.resize(keys.size(), is_exact ? 0 : tolerance.share(sizeof zero));
        });
  }

  std::vector<size_t> order() const {
    std::vector<size_t> rows(keys.size() / shares.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::sort(rows, [&](size_t one, size_t other) {
      return std::ranges::lexicographical_compare(row(one), row(other));
    });
    return rows;
  }

  // For each key, what cancellation may add. None for indices that are kept in reals.
  std::vector<double> floors() const {
    std::vector<double> found(shares.size());
    for (size_t key = 0; key < shares.size(); ++key) {
      std::vector<double> sizes;
      for (size_t at = key; at < keys.size();
           at += (keys.size() / shares.size() / 1024 | 1) * shares.size())
        sizes.push_back(std::isfinite(keys[at]) ? std::abs(keys[at]) : 0);
      const bool are_indices = std::ranges::all_of(sizes, [](double size) {
        return size < least_normal(4) || (size == std::trunc(size) && size < 0x1p23);
      });
      found[key] = are_indices ? -HUGE_VAL : shares[key] / 10 * summarise(std::move(sizes)).median;
    }
    return found;
  }
};

struct Totals {
  double sum = 0, size = 0;
  uint64_t wrapped_sum = 0;
  std::array<double, 2> extremes{-HUGE_VAL, -HUGE_VAL};  // of the values, and of their negatives
  std::array<size_t, 2> holders{};

  void add(double value) {
    sum += value;
    size += std::abs(value);
    for (const size_t way : {0, 1}) {
      const double signed_value = way == 0 ? value : -value;
      if (signed_value > extremes.at(way)) holders.at(way) = 0;
      extremes.at(way) = std::max(extremes.at(way), signed_value);
      if (signed_value == extremes.at(way)) ++holders.at(way);
    }
  }
};

std::vector<Totals> totals_of(const ElementType& type, std::string_view start,
                              std::string_view content) {
  std::vector<Totals> totals(type.lanes.size());
  type.for_each_number(
      content.size(), [&](const Lane& lane, auto zero, size_t at, size_t /*index*/) {
        if (at < start.size() && std::memcmp(&start[at], &content[at], sizeof zero) == 0) return;
        const auto number = number_at<decltype(zero)>(content, at);
        Totals& own = totals[static_cast<size_t>(&lane - type.lanes.data())];
        own.add(static_cast<double>(number));
        if constexpr (std::is_integral_v<decltype(zero)>)
          own.wrapped_sum += static_cast<uint64_t>(number) << (64 - 8 * sizeof zero);
      });
  return totals;
}

}  // namespace

void Lists::join(size_t one, size_t other) {
  while (parents_.size() <= std::max(one, other)) parents_.push_back(parents_.size());
  const size_t list = list_of(other);
  parents_[list_of(one)] = list;
}

size_t Lists::list_of(size_t place) {
  while (place < parents_.size() && parents_[place] != place) {
    parents_[place] = parents_[parents_[place]];
    place = parents_[place];
  }
  return place;
}

std::optional<Moves> moves_between(std::span<const Column> columns, Tolerance tolerance,
                                   Lists* lists) {
  const auto record = [](const Column& column, std::string_view content, size_t number) {
    const size_t bytes = column.width * column.spec->type.bytes;
    return content.substr(std::min(number * bytes, content.size()), bytes);
  };
  RecordTable right;
  RecordTable found;
  std::vector<size_t> places;
  size_t records = 0;
  for (const Column& column : columns) {
    if (column.right.size() != column.found.size()) return std::nullopt;
    records = std::max(records, column.right.size() / column.spec->type.bytes / column.width + 1);
  }
  for (size_t number = 0; number < records; ++number) {
    if (std::ranges::all_of(columns, [&](const Column& column) {
          return record(column, column.right, number) == record(column, column.found, number);
        }))
      continue;
    const bool is_first = places.empty();
    places.push_back(number);
    for (RecordTable* table : {&right, &found})
      table->keys.push_back(lists != nullptr ? static_cast<double>(lists->list_of(number)) : 0);
    if (is_first) right.shares = found.shares = {0};
    for (const bool exact_ones : {true, false}) {
      for (const Column& column : columns) {
        const ElementType& type = column.spec->type;
        if (record(column, column.right, number).size() < column.width * type.bytes)
          return std::nullopt;
        right.add(type, record(column, column.right, number), tolerance, exact_ones, is_first);
        found.add(type, record(column, column.found, number), tolerance, exact_ones, is_first);
      }
    }
  }
  Moves moves;
  if (right.keys.empty()) return moves;
  const std::vector<double> floors = right.floors();
  const std::vector<size_t> wanted = right.order();
  std::vector<size_t> got = found.order();
  for (size_t i = 0; i < wanted.size(); ++i) {
    const auto one = right.row(wanted[i]);
    const auto last = got.begin() + static_cast<ptrdiff_t>(std::min(i + sorting_slack, got.size()));
    const auto first = got.begin() + static_cast<ptrdiff_t>(i);
    const auto twin = std::find_if(first, last, [&](size_t row) {
      const auto other = found.row(row);
      for (size_t key = 0; key < one.size(); ++key) {
        const double allowed =
            right.shares[key] * std::min(std::abs(one[key]), std::abs(other[key])) + floors[key];
        if (one[key] != other[key] && !(std::abs(one[key] - other[key]) <= allowed)) return false;
      }
      return true;
    });
    if (twin == last) return std::nullopt;
    moves.emplace_back(places[wanted[i]], places[*twin]);
    std::rotate(first, twin, twin + 1);
  }
  return moves;
}

size_t record_width(Column column, Tolerance tolerance) {
  column.width = 1;
  if (!moves_between({&column, 1}, tolerance)) return 0;
  for (column.width = widest_record; column.width > 1 && !moves_between({&column, 1}, tolerance);)
    --column.width;
  return column.width;
}

std::vector<Folds> agreeing_folds(const ElementType& type, std::string_view start,
                                  std::string_view right, std::string_view found,
                                  Tolerance tolerance) {
  const std::vector<Totals> wanted = totals_of(type, start, right);
  const std::vector<Totals> got = totals_of(type, start, found);
  std::vector<Folds> lanes(wanted.size());
  for (size_t lane = 0; lane < wanted.size(); ++lane) {
    const Totals& one = wanted[lane];
    const Totals& other = got[lane];
    if (!std::isfinite(one.sum)) return {};
    const Scalar& scalar = type.lanes[lane].scalar;
    const double allowed = tolerance.share(scalar.bytes) / 4 * std::max(one.size, other.size);
    lanes[lane].sum = scalar.is_real()
                          ? std::isfinite(allowed) && std::abs(one.sum - other.sum) <= allowed
                          : one.wrapped_sum == other.wrapped_sum;
    for (const size_t way : {0, 1}) {
      lanes[lane].extremes.at(way) = one.extremes.at(way) == other.extremes.at(way);
      lanes[lane].are_telling.at(way) = one.extremes.at(way) != 0 && one.holders.at(way) <= 4;
    }
  }
  return lanes;
}

}  // namespace embers
