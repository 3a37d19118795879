#pragma once

#include "kernel/equality/inputs.hpp"
#include "kernel/job/signature.hpp"
#include "measure/device/context.hpp"

namespace embers {

// The memory behind a job's arguments, and the means to put it back as it was.
class KernelArguments {
 public:
  // `specs` match `parameters`. Throws InputError for a file or a size that cannot be had.
  KernelArguments(ClContext context, std::span<const KernelParameter> parameters,
                  std::vector<ArgumentSpec> specs, uint64_t work_items);

  // Values and local memory are those of `specs`, and all else is taken from here, by `place`.
  void bind(cl::Kernel& kernel, std::span<const ArgumentSpec> specs, size_t group_size) const;

  // Puts back everything that may have changed, and then writes `contents` over that.
  void restore(const Contents& contents = {});

  // From now on, `restore` puts back what they hold at present.
  void remember() const;

  // The name of a buffer that was written past its end since the last call; empty if none was.
  std::string overrun() const;

  // Those that the kernel may write.
  std::vector<const ArgumentSpec*> outputs() const;
  std::string read(const ArgumentSpec& output) const;

  // What a buffer or an image holds at the start.
  std::string given(size_t place) const;

  const cl::Buffer& buffer(const ArgumentSpec& spec) const {
    return arguments_.at(spec.place).buffer;
  }
  // An image's pixels, or a buffer's bytes.
  void copy_to(const ArgumentSpec& spec, const cl::Buffer& copy) const;
  uint64_t memory_bytes() const;
  // A sub-buffer lies in the memory of another argument.
  struct Region {
    uint64_t bytes = 0;
    size_t owner = 0;  // that argument's place, or else its own
    uint64_t owner_bytes = 0;
    uint64_t start = 0;
  };
  Region region(const ArgumentSpec& spec) const;

 private:
  struct Argument {
    ArgumentSpec spec;
    size_t bytes = 0;
    size_t guard_bytes = 0;
    cl::Buffer buffer;
    cl::Image2D image;  // of any kind
    cl::Sampler sampler;
    cl::Buffer pristine;    // null if the kernel only reads it
    std::string displaced;  // what such a one held, while it has other contents
    std::optional<Region> within;
  };

  void allocate(Argument& argument, const KernelParameter& parameter, bool restores,
                uint64_t work_items);
  void write(const Argument& argument, std::string_view content) const;
  void make_sub_buffer(Argument& argument) const;

  ClContext context_;
  uint64_t room_bytes_;
  std::vector<Argument> arguments_;
};

uint64_t local_bytes_of(std::span<const ArgumentSpec> specs, size_t group_size);

}  // namespace embers
