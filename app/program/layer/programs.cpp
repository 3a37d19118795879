// Programs and their builds. A build's options go to the driver as they are.
#include <algorithm>

#include "program/layer/debug_options.hpp"
#include "program/layer/state.hpp"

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

constexpr size_t most_binaries = 4096;

// A binary that came from a build in this process has that build's source.
cl_program add_program(cl_program handle, Period creation, uint64_t content,
                       std::optional<std::string> source = {}) {
  const auto program = std::make_shared<Program>(
      Program{.is_from_source = source.has_value(),
              .content = content,
              .digitless_content = source ? digitless_hash(*source) : content,
              .creation = creation});
  if (source) program->units = std::make_shared<std::vector<Unit>>(1, Unit{std::move(*source)});
  const Locked own;
  if (const auto origin = own->binaries.find(content); origin != own->binaries.end())
    std::tie(program->units, program->is_debug) =
        std::tie(origin->second.units, origin->second.is_debug);
  own->programs.add(handle, program);
  return handle;
}

cl_int CL_API_CALL get_program_info(cl_program handle, cl_program_info what, size_t room,
                                    void* value, size_t* size) {
  const cl_int status = next.clGetProgramInfo(handle, what, room, value, size);
  if (status != CL_SUCCESS || what != CL_PROGRAM_BINARIES || value == nullptr) return status;
  std::vector<size_t> lengths(std::min<size_t>(room / sizeof(void*), 1024));
  next.clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, lengths.size() * sizeof(size_t),
                        lengths.data(), nullptr);
  const Locked own;
  const std::shared_ptr<Program> program = own->programs.find(handle);
  for (size_t i = 0; i < lengths.size() && program && own->binaries.size() < most_binaries; ++i) {
    const void* binary = lengths[i] > 0 ? static_cast<void* const*>(value)[i] : nullptr;
    if (binary != nullptr)
      own->binaries[hash_of(binary, lengths[i])] = {.units = program->units,
                                                    .is_debug = program->is_debug};
  }
  return status;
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
  return add_program(handle, creation, content, std::move(source));
}

cl_program CL_API_CALL create_from_binary(cl_context context, cl_uint count,
                                          const cl_device_id* devices, const size_t* lengths,
                                          const unsigned char** binaries, cl_int* statuses,
                                          cl_int* status) {
  const Nanoseconds begin = now();
  cl_program handle =
      next.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
  return handle == nullptr ? nullptr
                           : add_program(handle, {begin, now()}, hash_of(binaries[0], lengths[0]));
}

cl_program CL_API_CALL create_from_il(cl_context context, const void* code, size_t bytes,
                                      cl_int* status) {
  const Nanoseconds begin = now();
  cl_program handle = next.clCreateProgramWithIL(context, code, bytes, status);
  return handle == nullptr ? nullptr : add_program(handle, {begin, now()}, hash_of(code, bytes));
}

// A build for another device is not a repeat.
void note_build(Period period, cl_program handle, cl_uint device_count, const cl_device_id* devices,
                const char* given, decltype(Unit::headers) headers = {}) {
  std::array<cl_device_id, 64> all{};
  if (devices == nullptr && handle != nullptr)
    next.clGetProgramInfo(handle, CL_PROGRAM_DEVICES, sizeof all, all.data(), nullptr);
  if (devices != nullptr)
    std::copy_n(devices, std::min<size_t>(device_count, all.size()), all.begin());
  const uint64_t where = hash_of(all.data(), sizeof all);
  const std::string options = given == nullptr ? "" : given;
  const Locked own;
  const std::shared_ptr<Program> program = own->programs.find(handle);
  if (!program) return own->journal.write(Built{.period = period, .counts = false});
  program->is_debug = has_debug_option(options) || (program->is_debug && !program->is_from_source);
  if (program->is_from_source)
    program->units = std::make_shared<std::vector<Unit>>(
        1, Unit{program->units->front().source, options, std::move(headers)});
  program->identity =
      mixed(mixed(program->content, where), hash_of(options.data(), options.size()));
  program->family = mixed(mixed(program->digitless_content, where), digitless_hash(options));
  program->kernels_made.clear();
  own->journal.write(Built{period, program->identity, program->family});
  own->journal.write(
      Built{std::exchange(program->creation, {}), program->identity, program->family, false});
}

using Notify = void(CL_CALLBACK*)(cl_program, void*);

cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id* devices,
                         const char* options, Notify notify, void* data) {
  const Nanoseconds begin = now();
  const cl_int status = next.clBuildProgram(program, count, devices, options, notify, data);
  note_build({begin, now()}, program, count, devices, options);
  return status;
}

cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id* devices,
                           const char* options, cl_uint header_count, const cl_program* headers,
                           const char** names, Notify notify, void* data) {
  const Nanoseconds begin = now();
  const cl_int status = next.clCompileProgram(program, count, devices, options, header_count,
                                              headers, names, notify, data);
  const Period period{begin, now()};
  decltype(Unit::headers) texts;
  for (cl_uint i = 0; status == CL_SUCCESS && i < header_count; ++i) {
    const Locked own;
    if (const auto header = own->programs.find(headers[i]); header && header->is_from_source)
      texts.emplace_back(names[i], header->units->front().source);
  }
  note_build(period, program, count, devices, options, std::move(texts));
  return status;
}

cl_program CL_API_CALL link(cl_context context, cl_uint count, const cl_device_id* devices,
                            const char* options, cl_uint part_count, const cl_program* parts,
                            Notify notify, void* data, cl_int* status) {
  const Nanoseconds begin = now();
  cl_program handle =
      next.clLinkProgram(context, count, devices, options, part_count, parts, notify, data, status);
  const Period period{begin, now()};
  const auto whole = std::make_shared<Program>();
  const Locked own;
  std::vector<Unit> units;
  bool has_source = true;
  for (cl_uint i = 0; handle != nullptr && i < part_count; ++i) {
    const std::shared_ptr<Program> part = own->programs.find(parts[i]);
    has_source &= part && part->units;
    if (!part) continue;
    if (part->units) units.insert(units.end(), part->units->begin(), part->units->end());
    whole->is_debug |= part->is_debug;
    whole->identity = part->identity;
    whole->family = part->family;
  }
  if (has_source) whole->units = std::make_shared<std::vector<Unit>>(std::move(units));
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
  hooks.clGetProgramInfo = get_program_info;
  hooks.clBuildProgram = build;
  hooks.clCompileProgram = compile;
  hooks.clLinkProgram = link;
  hooks.clRetainProgram = retain_program;
  hooks.clReleaseProgram = release_program;
}

}  // namespace embers::layer
