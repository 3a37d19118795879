#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "kernel/arguments/element_type.hpp"
#include "kernel/arguments/expression.hpp"
#include "kernel/arguments/pixel_format.hpp"

namespace embers {

// One --arg. docs/reference/arguments.md has its forms.
struct ArgumentSpec {
  enum class Kind { value, buffer, image, local, sampler };
  enum class Fill { none, constant, ramp, random, file };  // with none it holds zeros

  enum class Feed { none, time, frame, turn, mouse };  // outside the window each is 0

  std::string text;
  std::string name;  // empty if it goes by position
  Kind kind = Kind::value;
  ElementType type;
  std::string value;  // the bytes of a value, or of the element that a constant fill repeats
  Range extent;       // in elements; a width of 0 takes all that its file or parent has
  Fill fill = Fill::none;
  std::vector<double> bounds;  // a ramp's start and step, or a random fill's lowest and highest
  std::filesystem::path file;
  PixelFormat format;  // of an image
  std::string parent;  // of a sub-buffer
  uint64_t first = 0;  // its first element there
  bool is_null = false;
  bool stands_for_triples = false;  // plain numbers, where the kernel takes float3 or the like
  bool is_scratch = false;          // its content may depend on the local size
  bool per_item = false;            // local memory, for each work-item of a group
  bool normalised = false;          // a sampler's coordinates
  bool linear = false;              // a sampler's filter
  std::string addressing = "edge";
  Feed feed = Feed::none;

  size_t place = 0;  // among the arguments of the job's own kernel, once they are matched

  bool has_memory() const {
    return (kind == Kind::buffer || kind == Kind::image) && !is_null && parent.empty();
  }
};

// The spec that gives exactly these.
std::string bytes_spec(std::string_view bytes);

// Empty if it has none.
std::string_view argument_name(std::string_view text);

// Throws InputError.
ArgumentSpec parse_argument(std::string_view text, const Names& names = {},
                            const OwnTypes& types = {});

}  // namespace embers
