#include "program/layer/swapping.hpp"

#include <filesystem>
#include <fstream>

namespace embers::layer {
namespace {

std::vector<Swap> read_swaps() {
  const std::string folder = variable_in_utf8(folder_variable);
  std::ifstream file(
      std::filesystem::path(std::u8string(folder.begin(), folder.end())) / swaps_name,
      std::ios::binary);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  std::vector<Swap> swaps;
  for (SwapText reader(text); !reader.is_at_end();) reader.exchange(swaps.emplace_back());
  return swaps;
}

cl_kernel build_twin(const Swap& swap, cl_context context, cl_device_id device) {
  const char* text = swap.fixed_source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program program = next.clCreateProgramWithSource(context, 1, &text, nullptr, &status);
  if (program == nullptr) return nullptr;
  next.clBuildProgram(program, 1, &device, swap.options.c_str(), nullptr, nullptr);
  cl_kernel kernel = next.clCreateKernel(program, swap.kernel.c_str(), &status);
  next.clReleaseProgram(program);
  return kernel;
}

// The bytes that it has of the buffer, or of the host's memory, that it lies in.
struct Extent {
  cl_mem whole;
  size_t begin, end;
};

Extent extent_of(cl_mem memory, size_t bytes) {
  if (const auto host =
          reinterpret_cast<size_t>(info<void*>(next.clGetMemObjectInfo, memory, CL_MEM_HOST_PTR)))
    return {nullptr, host, host + bytes};
  const auto parent = info<cl_mem>(next.clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  const auto offset = info<size_t>(next.clGetMemObjectInfo, memory, CL_MEM_OFFSET);
  return {parent != nullptr ? parent : memory, offset, offset + bytes};
}

bool are_apart(const Kernel& kernel, const Swap& swap) {
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const Argument& one = kernel.arguments[i];
    if (!one.memory || !swap.plan.apart.contains(swap.parameters[i].name)) continue;
    const Extent own = extent_of(one.as<cl_mem>(), one.memory->bytes);
    for (const Argument& other : kernel.arguments) {
      if (!other.memory || &other == &one) continue;
      const Extent more = extent_of(other.as<cl_mem>(), other.memory->bytes);
      if (own.whole == more.whole && own.begin < more.end && more.begin < own.end) return false;
    }
  }
  return true;
}

}  // namespace

std::shared_ptr<Twin> twin_of(const std::string& name, cl_program handle, const Program& program) {
  static const auto* const swaps =
      new std::vector<Swap>(read_swaps());  // other threads may use it while the process exits
  if (swaps->empty() || !program.units || program.units->size() != 1) return nullptr;
  std::array<cl_device_id, 64> devices{};
  next.clGetProgramInfo(handle, CL_PROGRAM_DEVICES, sizeof devices, devices.data(), nullptr);
  const auto context = info<cl_context>(next.clGetProgramInfo, handle, CL_PROGRAM_CONTEXT);
  for (const Swap& swap : *swaps) {
    if (swap.kernel != name || swap.source != program.units->front().source ||
        swap.options != program.units->front().options)
      continue;
    const auto device = std::ranges::find_if(devices, [&](cl_device_id own) {
      return own != nullptr &&
             text_info(next.clGetDeviceInfo, own, CL_DEVICE_NAME).find(swap.device) !=
                 std::string::npos;
    });
    if (device == devices.end()) continue;
    if (std::shared_ptr<Twin> known = Locked()->twins[{context, &swap}]) return known;
    const Nanoseconds begin = now();
    const auto twin = std::make_shared<Twin>();
    std::tie(twin->swap, twin->kernel) = std::pair(&swap, build_twin(swap, context, *device));
    const Locked own;
    own->journal.write(Worked{{begin, now()}});
    return own->twins[{context, &swap}] = twin;
  }
  return nullptr;
}

void release_twins() {
  std::vector<std::shared_ptr<Twin>> idle;
  {
    const Locked own;
    std::erase_if(own->twins, [&](const auto& entry) {
      const bool is_idle = !own->context_references.contains(entry.first.first);
      if (is_idle && entry.second) idle.push_back(entry.second);
      return is_idle;
    });
  }
  for (const std::shared_ptr<Twin>& twin : idle) {
    const std::lock_guard lock(twin->in_use);
    if (twin->kernel != nullptr) next.clReleaseKernel(std::exchange(twin->kernel, nullptr));
  }
}

std::optional<LaunchPlan::Sizes> twin_sizes(const Kernel& kernel, const Shape& shape) {
  if (!kernel.twin || kernel.reaches_shared_memory) return std::nullopt;
  const Swap& swap = *kernel.twin->swap;
  if (swap.parameters.size() != kernel.arguments.size() ||
      shape.dimensions != swap.plan.old_dimensions)
    return std::nullopt;
  SymbolValues values;
  for (size_t d = 0; d < 3; ++d) {
    values[old_size_symbol(d)] = d < shape.dimensions ? static_cast<int64_t>(shape.global[d]) : 1;
    const bool is_shifted = d < shape.dimensions && shape.offset != nullptr && shape.offset[d] != 0;
    if (is_shifted && !swap.plan.keeps_launch()) return std::nullopt;
  }
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const Argument& argument = kernel.arguments[i];
    const auto& [name, is_signed] = swap.parameters[i];
    if (argument.form == Argument::Form::unset || argument.form == Argument::Form::shared_pointer)
      return std::nullopt;
    if (argument.memory) values[bytes_symbol(name)] = static_cast<int64_t>(argument.memory->bytes);
    if (argument.memory || argument.bytes.empty() || argument.size > sizeof(int64_t)) continue;
    const bool has_top_bit = (argument.bytes.back() & 0x80) != 0;
    int64_t value = has_top_bit ? -1 : 0;
    std::memcpy(&value, argument.bytes.data(), argument.size);
    if (is_signed || !has_top_bit) values[name] = value;
  }
  return are_apart(kernel, swap) ? swap.plan.sizes(values) : std::nullopt;
}

cl_int enqueue_twin(cl_command_queue queue, const Kernel& kernel, const Shape& shape,
                    const LaunchPlan::Sizes& sizes, cl_uint wait_count, const cl_event* waits,
                    cl_event* event) {
  Twin& twin = *kernel.twin;
  const std::lock_guard lock(twin.in_use);
  if (twin.kernel == nullptr) return CL_INVALID_KERNEL;
  for (cl_uint i = 0; i < kernel.arguments.size(); ++i) {
    const Argument& argument = kernel.arguments[i];
    const cl_int status = next.clSetKernelArg(
        twin.kernel, i, argument.size,
        argument.form == Argument::Form::bytes ? argument.bytes.data() : nullptr);
    if (status != CL_SUCCESS) return status;
  }
  const LaunchPlan& plan = twin.swap->plan;
  const Shape own = plan.keeps_launch() ? shape
                                        : Shape{static_cast<cl_uint>(plan.sides.size()),
                                                sizes.global.data(), sizes.local.data()};
  return next.clEnqueueNDRangeKernel(queue, twin.kernel, own.dimensions, own.offset, own.global,
                                     own.local, wait_count, waits, event);
}

}  // namespace embers::layer
