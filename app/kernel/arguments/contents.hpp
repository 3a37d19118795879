// What a buffer or an image holds before the kernel runs.
#pragma once

#include "base/files/json.hpp"
#include "kernel/arguments/argument_spec.hpp"

namespace embers {

// The same each time for one seed. Throws InputError for a bad file, or more than `limit` bytes.
std::string content_of(const ArgumentSpec& spec, size_t limit, uint64_t seed = 0);

// By SplitMix64's finaliser, so that any number of the sequence can be had without the others.
// Seeds have 16 bits.
inline uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t bits = (index + (seed << 48) + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// A summary of an output for reports, by which report/comparison.cpp tells two apart.
Json fingerprint(const ArgumentSpec& spec, std::string_view content);

}  // namespace embers
