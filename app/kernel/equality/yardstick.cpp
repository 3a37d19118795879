#include "kernel/equality/yardstick.hpp"

#include <fmt/format.h>

#include <cmath>

namespace embers {
namespace {

constexpr size_t longest_period = 16;  // of members that take turns in a flat array
constexpr size_t neighbours_asked = 128;
constexpr size_t most_pleas = 64;  // that fail, before neighbours are no longer asked

template <class Number>
double value_at(std::string_view bytes, size_t at) {
  return static_cast<double>(number_at<Number>(bytes, at));
}

// Arithmetic makes a NaN with none of its payload's bits set, or with all.
template <class Number>
bool is_plain_nan(std::string_view bytes, size_t at) {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[at], sizeof(Number));
  const uint64_t mask = static_cast<uint64_t>(0.5 / epsilon_of(sizeof(Number))) - 1;
  return std::isnan(value_at<Number>(bytes, at)) && ((bits & mask) == 0 || (bits & mask) == mask);
}

// Small enough that the type has fractions there.
bool is_count(double value, size_t bytes) {
  return value == std::trunc(value) && std::abs(value) * epsilon_of(bytes) <= 0.5;
}

void raise_to(float& figure, double size) {
  if (!std::isnan(size))
    figure = std::max(figure, static_cast<float>(std::min(std::abs(size), 1e38)));
}

struct Offenders {
  void add(const Lane& where, size_t at, double apart) {
    ++count;
    largest = std::max(largest, std::isnan(apart) ? HUGE_VAL : apart);
    if (at < first) std::tie(first, lane) = std::pair(at, &where);
  }

  size_t count = 0;
  size_t first = SIZE_MAX;
  const Lane* lane = nullptr;
  double largest = 0;
};

}  // namespace

double Tolerance::share(size_t bytes) const {
  if (given == 0.0) return 0;
  if (bytes == 2) return std::max(given.value_or(0), 2e-3);
  return given.value_or(bytes == 4 ? 1e-4 : 1e-11);
}

Yardstick::Yardstick(const ArgumentSpec& spec, std::string_view right, Beside beside,
                     Tolerance tolerance)
    : spec_(spec),
      right_(right),
      base_(beside.base),
      tame_(beside.tame),
      input_(beside.input),
      tolerance_(tolerance) {
  for (const Lane& lane : spec.type.lanes) unit_ = std::min(unit_, lane.scalar.bytes);
}

void Yardstick::add_response(std::string_view before, std::string_view after,
                             std::string_view new_base, double share) {
  response_.resize(right_.size() / unit_);
  step_response_.resize(base_.size() / unit_);
  spec_.type.for_each_number(right_.size(), [&](const Lane& /*lane*/, auto zero, size_t at,
                                                size_t /*index*/) {
    using Number = decltype(zero);
    if constexpr (!std::is_integral_v<Number>) {
      const double moved = value_at<Number>(after, at) - value_at<Number>(before, at);
      if (!std::isfinite(moved)) return;
      raise_to(response_[at / unit_], moved / share);
      if (!base_.empty())
        raise_to(step_response_[at / unit_],
                 (moved - value_at<Number>(new_base, at) + value_at<Number>(base_, at)) / share);
    }
  });
}

void Yardstick::add_tremor(std::string_view after) {
  tremor_.resize(right_.size() / unit_);
  spec_.type.for_each_number(right_.size(), [&](const Lane& /*lane*/, auto zero, size_t at,
                                                size_t /*index*/) {
    const double moved = value_at<decltype(zero)>(after, at) - value_at<decltype(zero)>(right_, at);
    raise_to(tremor_[at / unit_], std::isnan(moved) ? HUGE_VAL : moved);
  });
}

template <class Number>
bool Yardstick::is_rounding(std::string_view found, size_t at) const {
  constexpr double epsilon = epsilon_of(sizeof(Number));
  constexpr double tiny = least_normal(sizeof(Number));  // a device may flush anything less
  const double wanted = value_at<Number>(right_, at);
  const double got = value_at<Number>(found, at);
  const double response = figure(response_, at);
  const double share = tolerance_.share(sizeof(Number));
  // What no real input moves was not computed from them, so it may be an index or a colour.
  const double size = std::abs(wanted);
  if (response == 0 && (tolerance_.stores_bits ||
                        (sizeof(Number) > 2 && size < tiny && size >= 64 * epsilon * tiny)))
    return false;
  if (std::isnan(wanted))
    return is_plain_nan<Number>(right_, at) && is_plain_nan<Number>(found, at);
  if (!std::isfinite(got - wanted) || share == 0) return got == wanted;
  double allowed = share * std::max(std::min(std::abs(wanted), std::abs(got)), response / 4);
  if (const double step = base_.empty() ? NAN : wanted - value_at<Number>(base_, at);
      std::isfinite(step)) {
    // Each addition to a large value rounds in that value's last place.
    const double work = std::max<double>(std::abs(step), figure(step_response_, at) / 4);
    const double last_place = epsilon * std::abs(wanted);
    allowed =
        std::min(allowed, share * work + std::clamp(work / 100, 2 * last_place, 32 * last_place));
  }
  // An extreme input may leave next to nothing of terms that have their usual size, as in 1 -
  // tanh(x).
  if (const double usual = tame_.empty() ? 0 : value_at<Number>(tame_, at); std::isfinite(usual))
    allowed = std::max(allowed, share / 10 * std::abs(usual));
  if (!input_.empty())  // or the size of that input, as in x * (1 + tanh(x))
    allowed = std::max(allowed, 2 * epsilon * std::abs(value_at<Number>(input_, at)));
  return std::abs(got - wanted) <= allowed + tiny;
}

// Terms may also cancel that no jitter moves, such as constants or whole numbers. Then the number
// is off by no more than others of its member, whichever of the usual periods the members have.
template <class Number>
bool Yardstick::errs_like_neighbours(std::string_view found, size_t at, size_t step) const {
  const double apart = std::abs(value_at<Number>(found, at) - value_at<Number>(right_, at));
  if (apart < least_normal(sizeof(Number)) || right_.size() < 16 * step) return false;
  const auto errs_as_much = [&](size_t other) {
    return other < right_.size() && other + sizeof(Number) <= right_.size() &&
           4 * std::abs(value_at<Number>(found, other) - value_at<Number>(right_, other)) >=
               apart &&
           is_rounding<Number>(found, other);
  };
  for (size_t period = step; period <= longest_period * step && 16 * period <= right_.size();
       period += step) {
    size_t n = 1;
    while (n <= neighbours_asked && !errs_as_much(at + n * period) &&
           !errs_as_much(at - n * period))
      ++n;
    if (n > neighbours_asked) return false;
  }
  return true;
}

Difference Yardstick::difference(std::string_view found, bool only_finite) const {
  if (found.size() != right_.size())
    return {1, true, fmt::format("'{}' has another size", spec_.name)};
  if (found == right_) return {};
  const ElementType& type = spec_.type;
  Offenders wrong;
  Offenders counts;      // whole numbers in reals that no jitter moves
  size_t fractions = 0;  // the other such reals that differ
  bool is_in_wholes = false;
  type.for_each_number(right_.size(),
                       [&](const Lane& lane, auto zero, size_t at, size_t /*index*/) {
                         using Number = decltype(zero);
                         if (std::memcmp(&right_[at], &found[at], sizeof zero) == 0) return;
                         const double wanted = value_at<Number>(right_, at);
                         const double got = value_at<Number>(found, at);
                         const double apart = std::abs(got - wanted);
                         if (const double tremor = figure(tremor_, at);
                             (only_finite && !std::isfinite(wanted)) ||
                             (tremor > 0 && (apart <= 4 * tremor || tremor >= 1e38F)))
                           return;
                         if constexpr (std::is_integral_v<Number>) {
                           is_in_wholes = true;
                           wrong.add(lane, at, std::max(apart, 1.0));
                         } else if (!is_rounding<Number>(found, at) &&
                                    (wrong.count >= most_pleas ||
                                     !errs_like_neighbours<Number>(
                                         found, at, lane.repeats > 1 ? lane.step : type.bytes))) {
                           wrong.add(lane, at, apart);
                         } else if (apart > 0 && figure(response_, at) == 0 && !tolerance_.given) {
                           if (is_count(wanted, sizeof zero) && is_count(got, sizeof zero))
                             return counts.add(lane, at, apart);
                           ++fractions;
                         }
                       });
  if (wrong.count == 0 && counts.count > fractions)
    wrong = counts;  // rounding seldom spares fractions
  if (wrong.lane == nullptr) return {};
  const Scalar& scalar = wrong.lane->scalar;
  return {wrong.count, is_in_wholes,
          fmt::format("{}{} is {}, not {}; {} of its {} numbers {}, by {}{}", spec_.name,
                      type.path_at(*wrong.lane, wrong.first), scalar.text_at(&found[wrong.first]),
                      scalar.text_at(&right_[wrong.first]), fmt::group_digits(wrong.count),
                      fmt::group_digits(right_.size() / type.bytes * type.numbers()),
                      wrong.count == 1 ? "differs" : "differ", wrong.count == 1 ? "" : "at most ",
                      scalar.is_real() ? fmt::format("{:.3g}", wrong.largest)
                                       : fmt::format("{:.0f}", wrong.largest))};
}

size_t small_steps(const ElementType& type, std::string_view output, std::string_view base) {
  const size_t stride = (output.size() / type.bytes / 1024 | 1) * type.bytes;
  size_t count = 0;
  for (size_t element = 0; element < output.size(); element += stride) {
    type.for_each_number(type.bytes, [&](const Lane& lane, auto zero, size_t at, size_t /*index*/) {
      const double value = value_at<decltype(zero)>(output, element + at);
      const double step = std::abs(value - value_at<decltype(zero)>(base, element + at));
      if (lane.scalar.is_real() && step > 0 && step < std::abs(value) / 64) ++count;
    });
  }
  return count;
}

}  // namespace embers
