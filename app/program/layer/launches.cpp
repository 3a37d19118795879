// Kernels, their arguments and their launches.
#include "program/layer/swapping.hpp"

namespace embers::layer {
namespace {

void add_kernel(cl_kernel handle, cl_program from, Period period) {
  const std::string name = text_info(next.clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
  const auto count = info<cl_uint>(next.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS);
  std::shared_ptr<Program> program = Locked()->programs.find(from);
  if (!program) program = std::make_shared<Program>();
  // PoCL renames a kernel that has the name of a built-in function.
  std::shared_ptr<Twin> twin =
      twin_of(name.substr(name.starts_with("_cl_") ? 4 : 0), from, *program);
  const Locked own;
  const auto [entry, is_new] =
      own->kernel_numbers.try_emplace(name, static_cast<uint32_t>(own->kernel_numbers.size()));
  if (is_new) own->journal.write(KernelSeen{}, {name});
  if (program->kernels_made.insert(entry->second).second) {
    own->journal.write(Built{period, program->identity, program->family, false});
  } else {
    own->journal.write(MadeAgain{.thing = Thing::kernel, .length = period.length()});
  }
  own->kernels.add(
      handle, std::make_shared<Kernel>(Kernel{entry->second, program, std::vector<Argument>(count),
                                              false, std::move(twin)}));
}

cl_kernel CL_API_CALL create_kernel(cl_program program, const char* name, cl_int* status) {
  const Nanoseconds begin = now();
  cl_kernel kernel = next.clCreateKernel(program, name, status);
  if (kernel != nullptr) add_kernel(kernel, program, {begin, now()});
  return kernel;
}

cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel* kernels,
                                  cl_uint* count) {
  cl_uint own_count = 0;
  if (count == nullptr) count = &own_count;
  const Nanoseconds begin = now();
  const cl_int status = next.clCreateKernelsInProgram(program, room, kernels, count);
  Period period{begin, now()};
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < *count; ++i)
    add_kernel(kernels[i], program, std::exchange(period, {}));
  return status;
}

cl_kernel CL_API_CALL clone_kernel(cl_kernel original, cl_int* status) {
  cl_kernel clone = next.clCloneKernel(original, status);
  const Locked own;
  if (const auto kernel = own->kernels.find(original); kernel && clone != nullptr)
    own->kernels.add(clone, std::make_shared<Kernel>(*kernel));
  return clone;
}

cl_int CL_API_CALL retain_kernel(cl_kernel handle) {
  Locked()->kernels.retain(handle);
  return next.clRetainKernel(handle);
}

cl_int CL_API_CALL release_kernel(cl_kernel handle) {
  Locked()->kernels.release(handle);
  return next.clReleaseKernel(handle);
}

void keep_argument(cl_kernel handle, cl_uint index, Argument::Form form, size_t size,
                   const void* value) {
  const Locked own;
  const std::shared_ptr<Kernel> kernel = own->kernels.find(handle);
  if (!kernel || index >= kernel->arguments.size()) return;
  Argument& argument = kernel->arguments[index];
  argument.form = form;
  argument.size = size;
  argument.bytes.assign(static_cast<const char*>(value), value == nullptr ? 0 : size);
  argument.memory = own->memories.find(argument.as<cl_mem>());
}

cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const cl_int status = next.clSetKernelArg(kernel, index, size, value);
  if (status == CL_SUCCESS)
    keep_argument(kernel, index,
                  value == nullptr ? Argument::Form::no_value : Argument::Form::bytes, size, value);
  return status;
}

cl_int CL_API_CALL set_shared_pointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  keep_argument(kernel, index, Argument::Form::shared_pointer, 0, nullptr);
  return next.clSetKernelArgSVMPointer(kernel, index, pointer);
}

cl_int CL_API_CALL set_execution_info(cl_kernel handle, cl_kernel_exec_info what, size_t size,
                                      const void* value) {
  if (const auto kernel = Locked()->kernels.find(handle);
      kernel && what == CL_KERNEL_EXEC_INFO_SVM_PTRS)
    kernel->reaches_shared_memory = true;
  return next.clSetKernelExecInfo(handle, what, size, value);
}

template <class Enqueue>
cl_int submit_launch(Submission& submission, cl_command_queue queue, cl_kernel handle,
                     const Shape& shape, Enqueue enqueue) {
  const std::shared_ptr<Kernel> kernel = Locked()->kernels.find(handle);
  Command& command = submission.command;
  if (!kernel || submission.queue() == nullptr || !shape.is_valid())
    return submission.pass_on(enqueue);
  const std::optional<LaunchPlan::Sizes> fixed_sizes = twin_sizes(*kernel, shape);
  std::optional<Kernel> captured;
  {
    const Locked own;
    command.subject = kernel->number;
    command.items_step =
        static_cast<uint8_t>(std::min(step_of(static_cast<double>(shape.items())), 255));
    command.is_debug = kernel->program->is_debug;
    submission.series = &series_of(*own,
                                   mixed(mixed(kernel->program->identity, kernel->number),
                                         command.device + (fixed_sizes ? 256 : 0)),
                                   shape.items());
    for (const Argument& argument : kernel->arguments) {
      if (argument.memory) touch(*own, *argument.memory, command);
    }
    ++own->launches;
    own->kernel_ns += submission.series->mean_ns;
    if (!fixed_sizes && is_capture_due(*own, submission, *kernel, shape)) captured = *kernel;
  }
  if (captured) capture(submission, *captured, shape);
  return submission.send([&](auto... rest) {
    command.is_swapped =
        fixed_sizes && enqueue_twin(queue, *kernel, shape, *fixed_sizes, rest...) == CL_SUCCESS;
    return command.is_swapped ? CL_SUCCESS : enqueue(rest...);
  });
}

cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                          const size_t* offset, const size_t* global, const size_t* local,
                          cl_uint count, const cl_event* waits, cl_event* event) {
  Submission submission(queue, count, waits, event);
  return submit_launch(submission, queue, kernel, {dimensions, global, local, offset},
                       [&](auto... rest) {
                         return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset,
                                                            global, local, rest...);
                       });
}

cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  constexpr size_t one = 1;
  Submission submission(queue, count, waits, event);
  return submit_launch(submission, queue, kernel, {1, &one, &one},
                       [&](auto... rest) { return next.clEnqueueTask(queue, kernel, rest...); });
}

template <auto Create, class... Parameters>
cl_sampler CL_API_CALL create_sampler(Parameters... parameters) {
  cl_sampler sampler = (next.*Create)(parameters...);
  if (sampler == nullptr) return nullptr;
  std::string spec = sampler_spec(sampler);
  Locked()->samplers[sampler] = std::move(spec);
  return sampler;
}

}  // namespace

void hook_launches(cl_icd_dispatch& hooks) {
  hooks.clCreateKernel = create_kernel;
  hooks.clCreateKernelsInProgram = create_kernels;
  hooks.clCloneKernel = clone_kernel;
  hooks.clRetainKernel = retain_kernel;
  hooks.clReleaseKernel = release_kernel;
  hooks.clSetKernelArg = set_argument;
  hooks.clSetKernelArgSVMPointer = set_shared_pointer;
  hooks.clSetKernelExecInfo = set_execution_info;
  hooks.clCreateSampler = create_sampler<&cl_icd_dispatch::clCreateSampler>;
  hooks.clCreateSamplerWithProperties =
      create_sampler<&cl_icd_dispatch::clCreateSamplerWithProperties>;
  hooks.clEnqueueNDRangeKernel = launch;
  hooks.clEnqueueTask = launch_task;
}

}  // namespace embers::layer
