#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compute/context.hpp"
#include "experiments/signature.hpp"

namespace embers {

// The memory behind a user's arguments, and the means to put it back as it was.
class KernelArguments {
 public:
  // `specs` match `parameters`. Throws InputError for a file or a size that cannot be had.
  KernelArguments(ClContext context, std::span<const KernelParameter> parameters,
                  std::vector<ArgumentSpec> specs, Range global);

  void bind(cl::Kernel& kernel, size_t group_size) const;

  // Enqueues a copy over everything that the kernel may have written.
  void restore() const;

  // The name of a buffer that was written past its end since the last call; empty if none was.
  std::string overrun() const;

  // What the kernel may have written, an entry for each argument.
  std::vector<std::string> outputs() const;

  // The first difference beyond rounding, in words; empty if there is none.
  std::string difference(const std::vector<std::string>& expected,
                         const std::vector<std::string>& found) const;

  uint64_t local_bytes(size_t group_size) const;
  uint64_t memory_bytes() const;

 private:
  struct Argument {
    ArgumentSpec spec;
    size_t bytes = 0;
    size_t guard_bytes = 0;
    cl::Buffer buffer;
    cl::Image2D image;
    cl::Sampler sampler;
    cl::Buffer pristine;  // null if the kernel only reads it
  };

  void allocate(Argument& argument, bool read_only, Range global, uint64_t& room_bytes) const;

  ClContext context_;
  std::vector<Argument> arguments_;
};

}  // namespace embers
