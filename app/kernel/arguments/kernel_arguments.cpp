#include "kernel/arguments/kernel_arguments.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "kernel/arguments/contents.hpp"

namespace embers {
namespace {

using Kind = ArgumentSpec::Kind;

// A buffer given too short is the usual mistake. Spare room after it keeps that from crashing a CPU
// driver, and the start of the room shows whether it happened.
constexpr size_t watched_bytes = 4 * kibi;
constexpr size_t most_guard_bytes = 64 * mebi;
constexpr char guard_value = 0x5A;

cl_addressing_mode addressing_of(const ArgumentSpec& spec) {
  if (spec.addressing == "repeat") return CL_ADDRESS_REPEAT;
  if (spec.addressing == "mirror") return CL_ADDRESS_MIRRORED_REPEAT;
  return spec.addressing == "border" ? CL_ADDRESS_CLAMP : CL_ADDRESS_CLAMP_TO_EDGE;
}

}  // namespace

uint64_t local_bytes_of(std::span<const ArgumentSpec> specs, size_t group_size) {
  uint64_t bytes = 0;
  for (const ArgumentSpec& spec : specs) {
    if (spec.kind == Kind::local)
      bytes += spec.extent.width * spec.type.bytes * (spec.per_item ? group_size : 1);
  }
  return bytes;
}

KernelArguments::KernelArguments(ClContext context, std::span<const KernelParameter> parameters,
                                 std::vector<ArgumentSpec> specs, uint64_t work_items)
    : context_(std::move(context)), room_bytes_(context_.device.facts.memory_bytes / 4 * 3) {
  for (ArgumentSpec& spec : specs) arguments_.push_back({std::move(spec)});
  const auto is_written = [&](const ArgumentSpec& spec) {
    return std::ranges::any_of(arguments_, [&](const Argument& other) {
      return !parameters[other.spec.place].read_only &&
             (other.spec.name == spec.name || other.spec.parent == spec.name);
    });
  };
  for (const bool subs : {false, true}) {
    for (Argument& argument : arguments_) {
      const ArgumentSpec& spec = argument.spec;
      if (spec.parent.empty() == subs) continue;
      try {
        if (subs) make_sub_buffer(argument);
        if (spec.has_memory())
          allocate(argument, parameters[spec.place], is_written(spec), work_items);
        if (spec.kind == Kind::sampler) {
          argument.sampler =
              cl::Sampler(context_.handle, spec.normalised ? CL_TRUE : CL_FALSE,
                          addressing_of(spec), spec.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
        }
      } catch (const std::exception& error) {
        throw InputError("cannot make '{}' from '{}': {}", spec.name, one_line(spec.text),
                         describe(error));
      }
    }
  }
}

void KernelArguments::allocate(Argument& argument, const KernelParameter& parameter, bool restores,
                               uint64_t work_items) {
  const ArgumentSpec& spec = argument.spec;
  const uint64_t largest = context_.device.facts.max_allocation_bytes;
  const size_t copies = restores ? 2 : 1;
  std::string content = content_of(spec, std::min(largest - watched_bytes, room_bytes_ / copies));
  argument.bytes = content.size();
  room_bytes_ -= copies * content.size();
  constexpr cl_mem_flags filled = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
  if (restores)
    argument.pristine = cl::Buffer(context_.handle, filled, content.size(), content.data());
  const ImageKind kind = image_kind(parameter);
  if (kind.type == 0 || kind.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    // None for one that is only read: it may be __constant, with a small limit of its own.
    if (restores)
      argument.guard_bytes = std::min<uint64_t>(
          {watched_bytes + 16 * work_items, most_guard_bytes, largest - content.size()});
    content.append(argument.guard_bytes, guard_value);
    argument.buffer = cl::Buffer(context_.handle, filled, content.size(), content.data());
  }
  if (spec.kind != Kind::image) return;
  const auto [width, height, depth] = spec.extent.sides();
  cl_image_desc shape{kind.type, width, height, depth, kind.dimensions == 3 ? depth : height};
  shape.buffer = argument.buffer();
  const bool own_memory = shape.buffer == nullptr;
  const cl::ImageFormat format(spec.format.order, spec.format.type);
  cl_int status = CL_SUCCESS;
  argument.image =
      cl::Image2D(clCreateImage(context_.handle(), own_memory ? filled : CL_MEM_READ_WRITE, &format,
                                &shape, own_memory ? content.data() : nullptr, &status));
  check_cl(status, "clCreateImage");
}

void KernelArguments::make_sub_buffer(Argument& argument) const {
  const ArgumentSpec& spec = argument.spec;
  const auto parent = std::ranges::find_if(arguments_, [&](const Argument& other) {
    return other.spec.name == spec.parent && other.spec.kind == Kind::buffer &&
           other.spec.has_memory();
  });
  if (parent == arguments_.end())
    throw InputError("no parameter called '{}' is given a buffer of its own.",
                     one_line(spec.parent));
  const size_t each = parent->spec.type.bytes;
  const size_t count = parent->bytes / each;
  if (spec.first >= count || spec.extent.width > count - spec.first)
    throw InputError("'{}' has only {} elements.", spec.parent, format_count(count));
  argument.within = {(spec.extent.width != 0 ? spec.extent.width : count - spec.first) * each,
                     parent->spec.place, parent->bytes, spec.first * each};
  argument.buffer = cl::Buffer(parent->buffer);
  if (spec.first == 0 && spec.extent.width == 0) return;
  const size_t alignment = context_.device.handle.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
  if (spec.first * each % alignment != 0)
    throw InputError(
        "on this device a sub-buffer must start at a multiple of {} bytes, and this one starts at "
        "{}.",
        alignment, spec.first * each);
  const cl_buffer_region region{argument.within->start, argument.within->bytes};
  argument.buffer = argument.buffer.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

void KernelArguments::bind(cl::Kernel& kernel, std::span<const ArgumentSpec> specs,
                           size_t group_size) const {
  for (cl_uint i = 0; i < specs.size(); ++i) {
    const ArgumentSpec& spec = specs[i];
    const Argument& argument = arguments_.at(spec.place);
    try {
      if (spec.kind == Kind::value) kernel.setArg(i, spec.value.size(), spec.value.data());
      if (spec.kind == Kind::buffer) kernel.setArg(i, argument.buffer);
      if (spec.kind == Kind::image) kernel.setArg(i, argument.image);
      if (spec.kind == Kind::sampler) kernel.setArg(i, argument.sampler);
      if (spec.kind == Kind::local)
        kernel.setArg(i, cl::Local(local_bytes_of({&spec, 1}, group_size)));
    } catch (const cl::Error& error) {
      throw InputError(
          "the driver refuses '{}' for '{}' with {}. Give the type that the kernel declares.",
          one_line(spec.text), spec.name, cl_error_name(error.err()));
    }
  }
}

void KernelArguments::write(const Argument& argument, std::string_view content) const {
  if (argument.buffer() == nullptr) {
    context_.queue.enqueueWriteImage(argument.image, CL_TRUE, {}, argument.spec.extent.sides(), 0,
                                     0, content.data());
  } else {
    context_.queue.enqueueWriteBuffer(argument.buffer, CL_TRUE, 0, content.size(), content.data());
  }
}

void KernelArguments::restore(const Contents& contents) {
  for (Argument& argument : arguments_) {
    const size_t place = argument.spec.place;
    if (const auto other = contents.find(place); other != contents.end()) {
      if (argument.pristine() == nullptr && argument.displaced.empty())
        argument.displaced = read(argument.spec);
      const std::string& content = other->second;
      // Tuned values may change its size.
      if (content.size() >= argument.bytes)
        write(argument, std::string_view(content).substr(0, argument.bytes));
      if (content.size() < argument.bytes)
        write(argument, given(place).replace(0, content.size(), content));
      continue;
    }
    if (!argument.displaced.empty()) write(argument, std::exchange(argument.displaced, {}));
    if (argument.pristine() == nullptr) continue;
    if (argument.buffer() == nullptr) {
      context_.queue.enqueueCopyBufferToImage(argument.pristine, argument.image, 0, {},
                                              argument.spec.extent.sides());
    } else {
      context_.queue.enqueueCopyBuffer(argument.pristine, argument.buffer, 0, 0, argument.bytes);
    }
  }
}

void KernelArguments::copy_to(const ArgumentSpec& spec, const cl::Buffer& copy) const {
  const Argument& argument = arguments_.at(spec.place);
  if (argument.buffer() == nullptr) {
    context_.queue.enqueueCopyImageToBuffer(argument.image, copy, {}, argument.spec.extent.sides(),
                                            0);
  } else {
    context_.queue.enqueueCopyBuffer(argument.buffer, copy, 0, 0, region(spec).bytes);
  }
}

void KernelArguments::remember() const {
  for (const ArgumentSpec* output : outputs()) copy_to(*output, arguments_[output->place].pristine);
}

std::string KernelArguments::overrun() const {
  std::string name;
  for (const Argument& argument : arguments_) {
    if (argument.guard_bytes == 0 ||
        std::ranges::count(context_.read<char>(argument.buffer, watched_bytes, argument.bytes),
                           guard_value) == watched_bytes)
      continue;
    context_.fill(argument.buffer, guard_value, argument.bytes, watched_bytes);
    name = argument.spec.name;
  }
  return name;
}

std::vector<const ArgumentSpec*> KernelArguments::outputs() const {
  std::vector<const ArgumentSpec*> list;
  for (const Argument& argument : arguments_) {
    if (argument.pristine() != nullptr) list.push_back(&argument.spec);
  }
  return list;
}

std::string KernelArguments::read(const ArgumentSpec& output) const {
  const Argument& argument = arguments_.at(output.place);
  std::string bytes(region(output).bytes, '\0');
  if (argument.buffer() == nullptr) {
    context_.queue.enqueueReadImage(argument.image, CL_TRUE, {}, output.extent.sides(), 0, 0,
                                    bytes.data());
  } else {
    context_.queue.enqueueReadBuffer(argument.buffer, CL_TRUE, 0, bytes.size(), bytes.data());
  }
  return bytes;
}

std::string KernelArguments::given(size_t place) const {
  const Argument& argument = arguments_.at(place);
  if (argument.pristine() == nullptr)
    return argument.displaced.empty() ? read(argument.spec) : argument.displaced;
  std::string bytes(argument.bytes, '\0');
  context_.queue.enqueueReadBuffer(argument.pristine, CL_TRUE, 0, bytes.size(), bytes.data());
  return bytes;
}

KernelArguments::Region KernelArguments::region(const ArgumentSpec& spec) const {
  const Argument& argument = arguments_.at(spec.place);
  return argument.within.value_or(Region{argument.bytes, spec.place, argument.bytes});
}

uint64_t KernelArguments::memory_bytes() const {
  uint64_t bytes = 0;
  for (const Argument& argument : arguments_) bytes += argument.bytes;
  return bytes;
}

}  // namespace embers
