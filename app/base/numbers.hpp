// Numbers as people type and read them. The parsers throw InputError and ignore the locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace embers {

constexpr uint64_t kibi = 1024;
constexpr uint64_t mebi = kibi * kibi;
constexpr uint64_t gibi = kibi * mebi;

double parse_real(std::string_view text, double min, double max);

// Takes 1048576, 1,048,576, 1e6, 500k, 1.5M and 1Mi, in any letter case.
uint64_t parse_count(std::string_view text, uint64_t min, uint64_t max);

// "16Mi" or "1,000,003": exact, and parse_count reads it back.
std::string format_count(uint64_t count);
std::string format_whole(uint64_t count);    // "16,777,216"
std::string format_roughly(uint64_t count);  // "268 million", or in full below a million

std::string three_digits(double value);
std::string format_factor(double ratio);  // "2.4 times", "31 times"

// From the new time over the old: "3.1 times faster", "12% slower" or "as fast as before".
std::string format_change(double ratio);

std::string format_bytes(uint64_t bytes);

// Three significant digits, in µs, ms or s.
std::string format_duration(double ms);

// Three significant digits with k, M, G or T.
std::string format_rate(double per_second);

constexpr uint64_t divide_up(uint64_t value, uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr uint64_t round_up(uint64_t value, uint64_t multiple) {
  return divide_up(value, multiple) * multiple;
}

std::string format_share(double part, double whole);  // "12%", or "under 1%"

// "1 group", or "2,048 groups".
std::string counted(uint64_t count, std::string_view noun);

}  // namespace embers
