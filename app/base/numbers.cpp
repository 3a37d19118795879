#include "base/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

struct Suffix {
  std::string_view name;
  uint64_t factor;
};
constexpr std::array<Suffix, 6> suffixes{{{"Gi", gibi},
                                          {"Mi", mebi},
                                          {"Ki", kibi},
                                          {"G", 1'000'000'000},
                                          {"M", 1'000'000},
                                          {"k", 1000}}};

std::optional<double> read_number(std::string_view text) {
  std::istringstream stream{std::string(trim(text))};
  stream.imbue(std::locale::classic());
  double value = 0;
  if (!(stream >> value) || !stream.eof() || !std::isfinite(value)) return std::nullopt;
  return value;
}

// A comma anywhere else may be a decimal comma, and is not guessed at.
bool commas_group_thousands(std::string_view digits) {
  const auto groups = split(digits, ',');
  return !groups[0].empty() && groups[0].size() <= 3 &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](auto group) { return group.size() == 3; });
}

}  // namespace

double parse_real(std::string_view text, double min, double max) {
  const auto value = read_number(text);
  if (!value || *value < min || *value > max) {
    throw InputError("'{}' is not a number from {} to {}.", one_line(text), min, max);
  }
  return *value;
}

uint64_t parse_count(std::string_view text, uint64_t min, uint64_t max) {
  std::string digits = lower_case(trim(text));
  uint64_t factor = 1;
  for (const Suffix& suffix : suffixes) {
    if (digits.ends_with(lower_case(suffix.name))) {
      digits.resize(digits.size() - suffix.name.size());
      factor = suffix.factor;
      break;
    }
  }
  if (factor == 1 && commas_group_thousands(digits)) std::erase(digits, ',');
  const size_t point = digits.find('.');
  if (factor == 1 && point != std::string::npos && digits.size() - point == 4 &&
      digits.find('e') == std::string::npos) {
    throw InputError("'{}' is ambiguous: the point may or may not group thousands. Leave it out.",
                     one_line(text));
  }

  const double value = read_number(digits).value_or(-1) * static_cast<double>(factor);
  const double whole = std::round(value);
  if (std::abs(value - whole) > 1e-4 || whole < static_cast<double>(min) ||
      whole > static_cast<double>(max)) {
    throw InputError("'{}' is not a whole number from {} to {}{}.", one_line(text),
                     format_count(min), format_count(max),
                     max > gibi ? ", such as 65536, 1,048,576, 1e6, 500k or 1Mi" : "");
  }
  return static_cast<uint64_t>(whole);
}

std::string format_count(uint64_t count) {
  for (const Suffix& suffix : suffixes) {
    if (suffix.name.ends_with('i') && count >= 16 * kibi && count % suffix.factor == 0 &&
        count / suffix.factor < 10'000) {
      return fmt::format("{}{}", count / suffix.factor, suffix.name);
    }
  }
  return format_whole(count);
}

std::string format_whole(uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string format_roughly(uint64_t count) {
  if (count < 1'000'000) return format_whole(count);
  const double millions = static_cast<double>(count) / 1e6;
  return millions < 999.5 ? fmt::format("{:.3g} million", millions)
                          : fmt::format("{:.3g} billion", millions / 1000);
}

std::string format_bytes(uint64_t bytes) {
  for (const Suffix& suffix : suffixes) {
    if (suffix.name.ends_with('i') && bytes >= suffix.factor) {
      return fmt::format("{:.1f} {}B",
                         static_cast<double>(bytes) / static_cast<double>(suffix.factor),
                         suffix.name);
    }
  }
  return fmt::format("{} B", bytes);
}

std::string three_digits(double value) {
  return fmt::format("{:.{}f}", value, value < 9.995 ? 2 : (value < 99.95 ? 1 : 0));
}

std::string format_factor(double ratio) {
  return fmt::format("{:.{}f} times", ratio, ratio < 9.95 ? 1 : 0);
}

std::string format_change(double ratio) {
  const double factor = std::max(ratio, 1 / ratio);
  if (factor < 1.015) return "as fast as before";
  return fmt::format(
      "{} {}", factor < 1.5 ? fmt::format("{:.0f}%", 100 * (factor - 1)) : format_factor(factor),
      ratio < 1 ? "faster" : "slower");
}

std::string format_duration(double ms) {
  if (ms < 0.9995) return three_digits(ms * 1000) + " µs";
  return ms < 999.5 ? three_digits(ms) + " ms" : three_digits(ms / 1000) + " s";
}

std::string format_rate(double per_second) {
  for (const char* prefix : {"", " k", " M", " G"}) {
    if (per_second < 999.5) return three_digits(per_second) + prefix;
    per_second /= 1000;
  }
  return three_digits(per_second) + " T";
}

std::string format_share(double part, double whole) {
  const double percent = whole > 0 ? 100 * part / whole : 0;
  return percent > 0 && percent < 0.5 ? "under 1%" : fmt::format("{:.0f}%", percent);
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_whole(count), noun,
                     count == 1 ? "" : (noun.ends_with("ch") ? "es" : "s"));
}

}  // namespace embers
