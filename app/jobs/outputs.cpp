#include "jobs/outputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "measure/stats.hpp"

namespace embers {
namespace {

template <class Number>
Number number_at(std::string_view bytes, size_t at) {
  Number number{};
  std::memcpy(&number, bytes.data() + at, sizeof number);
  return number;
}

// The median, so that one huge marker value cannot excuse every error.
template <class Number>
double typical_size(std::string_view bytes, size_t offset, size_t stride) {
  std::vector<double> sizes;
  for (size_t at = offset; at < bytes.size(); at += (bytes.size() / stride / 1024 | 1) * stride) {
    const double size = std::abs(static_cast<double>(number_at<Number>(bytes, at)));
    if (size > 0 && std::isfinite(size)) sizes.push_back(size);
  }
  return summarise(std::move(sizes)).median;
}

}  // namespace

std::string output_difference(const ArgumentSpec& spec, std::string_view expected,
                              std::string_view found, double tolerance) {
  if (expected == found) return "";
  const ElementType& type = spec.type;
  size_t first = SIZE_MAX;
  const Lane* first_lane = nullptr;
  size_t count = 0;
  double largest = 0;
  for (const Lane& lane : type.lanes) {
    lane.scalar.visit([&](auto zero) {
      using Number = decltype(zero);
      // Sums of reals come out otherwise in another order, most of all where their terms cancel.
      const double share =
          !lane.scalar.is_real()
              ? 0
              : (sizeof zero == 2 && tolerance > 0 ? std::max(tolerance, 2e-3) : tolerance);
      const double floor = share / 10 * typical_size<Number>(expected, lane.offset, type.bytes);
      for (size_t at = lane.offset; at < expected.size(); at += type.bytes) {
        if (std::memcmp(&expected[at], &found[at], sizeof zero) == 0) continue;
        const auto wanted = static_cast<double>(number_at<Number>(expected, at));
        const auto got = static_cast<double>(number_at<Number>(found, at));
        const double apart = std::abs(got - wanted);
        if (lane.scalar.is_real() &&
            ((std::isfinite(apart) &&
              apart <= share * std::min(std::abs(got), std::abs(wanted)) + floor) ||
             (std::isnan(got) && std::isnan(wanted))))
          continue;
        ++count;
        largest = std::max(largest, std::isnan(apart) ? HUGE_VAL : (apart == 0 ? 1 : apart));
        if (at < first) std::tie(first, first_lane) = std::pair(at, &lane);
      }
    });
  }
  if (first_lane == nullptr) return "";
  const Scalar& scalar = first_lane->scalar;
  return fmt::format(
      "{}[{}]{} is {}, not {}; {} of its {} numbers {}, by {}{}", spec.name, first / type.bytes,
      first_lane->member, scalar.text_at(&found[first]), scalar.text_at(&expected[first]),
      fmt::group_digits(count), fmt::group_digits(expected.size() / type.bytes * type.lanes.size()),
      count == 1 ? "differs" : "differ", count == 1 ? "" : "at most ",
      scalar.is_real() ? fmt::format("{:.3g}", largest) : fmt::format("{:.0f}", largest));
}

// Whole numbers go into one digest. Reals go into weighted sums over blocks, which rounding barely
// moves.
Json fingerprint(const ArgumentSpec& spec, std::string_view content) {
  const ElementType& type = spec.type;
  const size_t numbers = content.size() / type.bytes * type.lanes.size();
  const size_t block = divide_up(numbers, 64);
  std::vector<double> sums(divide_up(numbers, block));
  std::vector<double> sizes(sums.size());
  uint64_t digest = 0;
  for (size_t lane = 0; lane < type.lanes.size(); ++lane) {
    type.lanes[lane].scalar.visit([&](auto number) {
      for (size_t i = lane, at = type.lanes[lane].offset; i < numbers;
           i += type.lanes.size(), at += type.bytes) {
        number = number_at<decltype(number)>(content, at);
        const auto value = static_cast<double>(number);
        const uint64_t weight = (i + 1) * 0x9e3779b97f4a7c15;
        if constexpr (std::is_integral_v<decltype(number)>) {
          digest += (static_cast<uint64_t>(number) + 1) * ((weight ^ weight >> 29) | 1);
        } else if (!std::isfinite(value)) {
          digest += weight;
        } else {
          sums[i / block] += value * (1 + static_cast<double>(weight >> 56) / 256);
          sizes[i / block] += std::abs(value);
        }
      }
    });
  }
  const bool has_reals =
      std::ranges::any_of(type.lanes, [](const Lane& lane) { return lane.scalar.is_real(); });
  if (!has_reals) sums = sizes = {};
  return {{"name", spec.name},
          {"numbers", numbers},
          {"digest", fmt::format("{:016x}", digest)},
          {"sums", sums},
          {"sizes", sizes}};
}

}  // namespace embers
