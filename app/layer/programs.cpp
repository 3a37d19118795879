// Programs and their builds. A build's options go to the driver as they are.
#include <algorithm>
#include <cstring>

#include "layer/debug_options.hpp"
#include "layer/state.hpp"

namespace embers::layer {
namespace {

uint64_t digitless_hash(std::string text) {
  std::erase_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
  return hash_of(text.data(), text.size());
}

bool has_debug_option(std::string_view options) {
  for (size_t at = 0, end = 0; at < options.size(); at = end + 1) {
    end = std::min(options.find_first_of(" \t\n", at), options.size());
    if (turns_optimiser_off(options.substr(at, end - at))) return true;
  }
  return false;
}

cl_program add_program(cl_program handle, Period creation, std::string source, uint64_t content) {
  const auto program = std::make_shared<Program>(
      Program{.content = content,
              .digitless_content = source.empty() ? content : digitless_hash(source),
              .creation = creation});
  program->source = std::move(source);
  Locked()->programs.add(handle, program);
  return handle;
}

cl_program CL_API_CALL create_from_source(cl_context context, cl_uint count, const char** parts,
                                          const size_t* lengths, cl_int* status) {
  const Nanoseconds begin = now();
  cl_program handle = next.clCreateProgramWithSource(context, count, parts, lengths, status);
  const Period creation{begin, now()};
  if (handle == nullptr) return nullptr;
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    const std::string_view part = lengths == nullptr || lengths[i] == 0
                                      ? std::string_view(parts[i])
                                      : std::string_view(parts[i], lengths[i]);
    source += part.substr(0, part.find('\0'));
  }
  const uint64_t content = hash_of(source.data(), source.size());
  return add_program(handle, creation, std::move(source), content);
}

cl_program CL_API_CALL create_from_binary(cl_context context, cl_uint count,
                                          const cl_device_id* devices, const size_t* lengths,
                                          const unsigned char** binaries, cl_int* statuses,
                                          cl_int* status) {
  const Nanoseconds begin = now();
  cl_program handle =
      next.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
  return handle == nullptr
             ? nullptr
             : add_program(handle, {begin, now()}, "", hash_of(binaries[0], lengths[0]));
}

cl_program CL_API_CALL create_from_il(cl_context context, const void* code, size_t bytes,
                                      cl_int* status) {
  const Nanoseconds begin = now();
  cl_program handle = next.clCreateProgramWithIL(context, code, bytes, status);
  return handle == nullptr ? nullptr
                           : add_program(handle, {begin, now()}, "", hash_of(code, bytes));
}

// A build for another device is not a repeat.
void note_build(Period period, cl_program handle, cl_uint device_count, const cl_device_id* devices,
                const char* given, bool counts) {
  std::array<cl_device_id, 64> all{};
  if (devices == nullptr && handle != nullptr)
    next.clGetProgramInfo(handle, CL_PROGRAM_DEVICES, sizeof all, all.data(), nullptr);
  if (devices != nullptr)
    std::copy_n(devices, std::min<size_t>(device_count, all.size()), all.begin());
  const uint64_t where = mixed(hash_of(all.data(), sizeof all), counts ? 1 : 2);
  const std::string options = given == nullptr ? "" : given;
  const Locked own;
  const std::shared_ptr<Program> program = own->programs.find(handle);
  if (!program) return own->journal.write(Built{.period = period, .counts = false});
  program->options = options;
  program->is_debug = has_debug_option(options);
  program->identity =
      mixed(mixed(program->content, where), hash_of(options.data(), options.size()));
  program->family = mixed(mixed(program->digitless_content, where), digitless_hash(options));
  program->kernels_made.clear();
  own->journal.write(Built{period, program->identity, program->family, counts});
  own->journal.write(
      Built{std::exchange(program->creation, {}), program->identity, program->family, false});
}

using Notify = void(CL_CALLBACK*)(cl_program, void*);

cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id* devices,
                         const char* options, Notify notify, void* data) {
  const Nanoseconds begin = now();
  const cl_int status = next.clBuildProgram(program, count, devices, options, notify, data);
  note_build({begin, now()}, program, count, devices, options, true);
  return status;
}

cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id* devices,
                           const char* options, cl_uint header_count, const cl_program* headers,
                           const char** names, Notify notify, void* data) {
  const Nanoseconds begin = now();
  const cl_int status = next.clCompileProgram(program, count, devices, options, header_count,
                                              headers, names, notify, data);
  note_build({begin, now()}, program, count, devices, options, true);
  return status;
}

// The result is taken for its parts, one after another, under all their options.
cl_program CL_API_CALL link(cl_context context, cl_uint count, const cl_device_id* devices,
                            const char* options, cl_uint part_count, const cl_program* parts,
                            Notify notify, void* data, cl_int* status) {
  const Nanoseconds begin = now();
  cl_program handle =
      next.clLinkProgram(context, count, devices, options, part_count, parts, notify, data, status);
  const Period period{begin, now()};
  const auto whole = std::make_shared<Program>();
  const Locked own;
  bool has_source = true;
  for (cl_uint i = 0; handle != nullptr && i < part_count; ++i) {
    const std::shared_ptr<Program> part = own->programs.find(parts[i]);
    has_source &= part && !part->source.empty();
    if (!part) continue;
    whole->source += (i == 0 ? "" : "\n") + part->source;
    if (whole->options.find(part->options) == std::string::npos)
      whole->options += " " + part->options;
    whole->is_debug |= part->is_debug;
    whole->identity = part->identity;
    whole->family = part->family;
  }
  if (!has_source) whole->source.clear();
  if (handle != nullptr) own->programs.add(handle, whole);
  own->journal.write(Built{period, whole->identity, whole->family, false});
  return handle;
}

cl_int CL_API_CALL retain_program(cl_program handle) {
  Locked()->programs.retain(handle);
  return next.clRetainProgram(handle);
}

cl_int CL_API_CALL release_program(cl_program handle) {
  const std::shared_ptr<Program> program = Locked()->programs.release(handle);
  const Nanoseconds begin = now();
  const cl_int status = next.clReleaseProgram(handle);
  if (program)
    Locked()->journal.write(Built{{begin, now()}, program->identity, program->family, false});
  return status;
}

}  // namespace

void hook_programs(cl_icd_dispatch& hooks) {
  hooks.clCreateProgramWithSource = create_from_source;
  hooks.clCreateProgramWithBinary = create_from_binary;
  hooks.clCreateProgramWithIL = create_from_il;
  hooks.clBuildProgram = build;
  hooks.clCompileProgram = compile;
  hooks.clLinkProgram = link;
  hooks.clRetainProgram = retain_program;
  hooks.clReleaseProgram = release_program;
}

}  // namespace embers::layer
