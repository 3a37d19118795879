#include "experiments/kernel_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/input_file.hpp"
#include "core/numbers.hpp"

namespace embers {
namespace {

using Kind = ArgumentSpec::Kind;
using Fill = ArgumentSpec::Fill;

// A buffer given too short is the usual mistake. Spare room after it keeps that from crashing a CPU
// driver, and the start of the room shows whether it happened.
constexpr size_t watched_bytes = 4 * kibi;
constexpr size_t most_guard_bytes = 64 * mebi;
constexpr char guard_value = 0x5A;

cl::ImageFormat format_of(const ArgumentSpec& spec) {
  const ElementType& type = spec.type;
  const cl_channel_order order = type.lanes == 1 ? CL_R : (type.lanes == 2 ? CL_RG : CL_RGBA);
  if (spec.normalised) return {order, CL_UNORM_INT8};
  if (type.kind == ElementType::Kind::real) return {order, CL_FLOAT};
  const cl_channel_type eight_bits =
      type.kind == ElementType::Kind::signed_whole ? CL_SIGNED_INT8 : CL_UNSIGNED_INT8;
  return {order, eight_bits + std::countr_zero(type.scalar_bytes)};
}

std::array<size_t, 3> region_of(const ArgumentSpec& spec) {
  return {spec.extent.width, spec.extent.height, 1};
}

std::string content_of(const ArgumentSpec& spec, size_t limit, uint32_t seed) {
  const size_t bytes = spec.extent.total() * spec.type.bytes();
  if (bytes > limit)
    throw InputError("it takes {}, and the device has room for {}.", format_bytes(bytes),
                     format_bytes(limit));
  if (spec.fill == Fill::zero) return std::string(bytes, '\0');
  // Whole numbers are often indices, so they stay below the count.
  if (spec.fill == Fill::random)
    return spec.type.random_bytes(bytes, spec.type.scalar_bytes == 1 ? 256 : spec.extent.total(),
                                  seed);
  std::string content = read_file(spec.file, limit);
  if (content.empty() || (bytes != 0 && content.size() != bytes) ||
      content.size() % spec.type.bytes() != 0) {
    throw InputError("{} has {} bytes, which is not {} of {}. It is read as raw binary.",
                     spec.file.string(), content.size(),
                     bytes != 0 ? format_count(spec.extent.total()) : "a whole number",
                     spec.type.name());
  }
  return content;
}

uint64_t local_bytes_of(const ArgumentSpec& spec, size_t group_size) {
  return spec.kind == Kind::local
             ? spec.extent.width * spec.type.bytes() * (spec.per_item ? group_size : 1)
             : 0;
}

}  // namespace

KernelArguments::KernelArguments(ClContext context, std::span<const KernelParameter> parameters,
                                 std::vector<ArgumentSpec> specs, Range global)
    : context_(std::move(context)) {
  uint64_t room_bytes = context_.device.facts.memory_bytes / 4 * 3;
  for (size_t i = 0; i < specs.size(); ++i) {
    Argument& argument = arguments_.emplace_back(Argument{std::move(specs[i])});
    const ArgumentSpec& spec = argument.spec;
    try {
      if (spec.kind == Kind::buffer || spec.kind == Kind::image)
        allocate(argument, parameters[i].read_only, global, room_bytes);
      if (spec.kind == Kind::sampler) {
        argument.sampler = cl::Sampler(context_.handle, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE,
                                       spec.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
      }
    } catch (const std::exception& error) {
      throw InputError("cannot make '{}' from '{}': {}", spec.name, spec.text, describe(error));
    }
  }
}

void KernelArguments::allocate(Argument& argument, bool read_only, Range global,
                               uint64_t& room_bytes) const {
  const ArgumentSpec& spec = argument.spec;
  const uint64_t largest = context_.device.facts.max_allocation_bytes;
  const size_t copies = read_only ? 1 : 2;
  std::string content = content_of(spec, std::min(largest - watched_bytes, room_bytes / copies),
                                   static_cast<uint32_t>(arguments_.size()));
  argument.bytes = content.size();
  room_bytes -= copies * content.size();
  constexpr cl_mem_flags filled = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
  if (!read_only)
    argument.pristine = cl::Buffer(context_.handle, filled, content.size(), content.data());
  if (spec.kind == Kind::image) {
    argument.image = cl::Image2D(context_.handle, filled, format_of(spec), spec.extent.width,
                                 spec.extent.height, 0, content.data());
    return;
  }
  // None for one that is only read: it may be __constant, with a small limit of its own.
  if (!read_only) {
    argument.guard_bytes = std::min<uint64_t>(
        {watched_bytes + 16 * global.total(), most_guard_bytes, largest - content.size()});
  }
  content.append(argument.guard_bytes, guard_value);
  argument.buffer = cl::Buffer(context_.handle, filled, content.size(), content.data());
}

void KernelArguments::bind(cl::Kernel& kernel, size_t group_size) const {
  for (cl_uint i = 0; i < arguments_.size(); ++i) {
    const Argument& argument = arguments_[i];
    const ArgumentSpec& spec = argument.spec;
    try {
      if (spec.kind == Kind::value) kernel.setArg(i, spec.value.size(), spec.value.data());
      if (spec.kind == Kind::buffer) kernel.setArg(i, argument.buffer);
      if (spec.kind == Kind::image) kernel.setArg(i, argument.image);
      if (spec.kind == Kind::sampler) kernel.setArg(i, argument.sampler);
      if (spec.kind == Kind::local) kernel.setArg(i, cl::Local(local_bytes_of(spec, group_size)));
    } catch (const cl::Error& error) {
      throw InputError(
          "the driver refuses '{}' for '{}' with {}. Give the type that the kernel declares.",
          spec.text, spec.name, cl_error_name(error.err()));
    }
  }
}

void KernelArguments::restore() const {
  for (const Argument& argument : arguments_) {
    if (argument.pristine() == nullptr) continue;
    if (argument.spec.kind == Kind::image) {
      context_.queue.enqueueCopyBufferToImage(argument.pristine, argument.image, 0, {},
                                              region_of(argument.spec));
    } else {
      context_.queue.enqueueCopyBuffer(argument.pristine, argument.buffer, 0, 0, argument.bytes);
    }
  }
}

std::string KernelArguments::overrun() const {
  std::string name;
  for (const Argument& argument : arguments_) {
    if (argument.guard_bytes == 0 ||
        std::ranges::count(context_.read<char>(argument.buffer, watched_bytes, argument.bytes),
                           guard_value) == watched_bytes)
      continue;
    context_.queue.enqueueFillBuffer(argument.buffer, guard_value, argument.bytes, watched_bytes);
    name = argument.spec.name;
  }
  return name;
}

std::vector<std::string> KernelArguments::outputs() const {
  std::vector<std::string> outputs;
  for (const Argument& argument : arguments_) {
    std::string& bytes = outputs.emplace_back();
    if (argument.pristine() == nullptr || !argument.spec.compared) continue;
    bytes.resize(argument.bytes);
    if (argument.spec.kind == Kind::image) {
      context_.queue.enqueueReadImage(argument.image, CL_TRUE, {}, region_of(argument.spec), 0, 0,
                                      bytes.data());
    } else {
      context_.queue.enqueueReadBuffer(argument.buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    }
  }
  return outputs;
}

std::string KernelArguments::difference(const std::vector<std::string>& expected,
                                        const std::vector<std::string>& found) const {
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (expected[i] == found[i]) continue;
    const ElementType& type = arguments_[i].spec.type;
    for (size_t at = 0; at < expected[i].size(); at += type.scalar_bytes) {
      if (std::memcmp(&expected[i][at], &found[i][at], type.scalar_bytes) == 0) continue;
      const double wanted = type.value_at(&expected[i][at]);
      const double got = type.value_at(&found[i][at]);
      // Sums of reals come out otherwise in another order.
      const bool rounding =
          type.kind == ElementType::Kind::real &&
          (std::abs(got - wanted) <= 1e-4 * std::min(std::abs(got), std::abs(wanted)) + 1e-6 ||
           (std::isnan(got) && std::isnan(wanted)));
      if (!rounding)
        return fmt::format("{}[{}] is {:.7g}, not {:.7g}", arguments_[i].spec.name,
                           at / type.bytes(), got, wanted);
    }
  }
  return "";
}

uint64_t KernelArguments::local_bytes(size_t group_size) const {
  uint64_t bytes = 0;
  for (const Argument& argument : arguments_) bytes += local_bytes_of(argument.spec, group_size);
  return bytes;
}

uint64_t KernelArguments::memory_bytes() const {
  uint64_t bytes = 0;
  for (const Argument& argument : arguments_) bytes += argument.bytes;
  return bytes;
}

}  // namespace embers
