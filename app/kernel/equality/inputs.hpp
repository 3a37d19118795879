// The inputs on which two launches are compared. One tame input hides most mistakes.
#pragma once

#include <set>

#include "kernel/arguments/argument_spec.hpp"

namespace embers {

// What buffers and images start with in place of their fills, by the argument's place.
using Contents = std::map<size_t, std::string>;

struct Input {
  // Each after `given` is poisoned too. Those after `fresh` change only a plain :random.
  enum class Kind { given, poisoned, fresh, signs, negative, large, zeros };
  static constexpr size_t kinds = 7;

  Kind kind = Kind::given;
  std::set<size_t> spared;  // places that stay as given, as the reference cannot take more

  bool is_given() const { return kind == Kind::given; }
  bool operator==(const Input&) const = default;
};

// To follow a difference that only this kind shows. Empty for the given one.
std::string_view words_for(Input::Kind kind);

// Whether this kind does something of its own to the argument.
bool is_varied(const ArgumentSpec& spec, Input::Kind kind, bool is_output);

// The user chose its numbers, so only those that the reference overwrites may be poisoned.
bool has_own_data(const ArgumentSpec& spec);

// For all but the arguments that have data of their own.
Contents contents_for(std::span<const ArgumentSpec> specs, const Input& input);

// Every number changed, but so little that an index or a count most likely stays in its range.
std::string nudged(const ElementType& type, std::string_view content);

// Each real brought towards zero, by `share` of itself on average.
std::string jittered(const ElementType& type, std::string_view content, double share, size_t seed);

// Each real moved by a few units in its last place, and the other way for the next odd `round`.
std::string shaken(const ElementType& type, std::string_view content, size_t seed, size_t round);

}  // namespace embers
