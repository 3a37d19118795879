// A preloaded library that tells of registers as a maker's driver does. It goes in front of
// other_machines, and STAND_IN names one of these beside the machine:
//
//   nvidia-log   a program's binary is PTX. Its assembler's log is cut at 4 KiB, and is empty for a
//                text that the cache has seen. -cl-nv-maxrregcount defines SPILLED
//   amd-note     a program's binary is the file that CODE_OBJECT names
//   intel-query  a kernel's spills are a query of its work-group
#include <CL/cl.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include "preloaded.hpp"

namespace {

constexpr std::string_view register_cap = "-cl-nv-maxrregcount=64";

struct Told {
  std::string ptx;  // if it was made from that
  std::string options;
  std::string log;
};
std::map<cl_program, Told> programs;

std::string binary_of(cl_program program) {
  std::stringstream binary;
  if (const char* path = std::getenv("CODE_OBJECT")) {
    binary << std::ifstream(path, std::ios::binary).rdbuf();
    return binary.str();
  }
  std::string names(8192, '\0');
  NEXT(clGetProgramInfo)(program, CL_PROGRAM_KERNEL_NAMES, names.size(), names.data(), nullptr);
  for (int other = 0; other < 40; ++other) binary << ".entry other" << other << "(\n)\n{\n}\n";
  std::istringstream list(names.substr(0, names.find('\0')));
  for (std::string name; std::getline(list, name, ';');)
    binary << ".entry " << name << "(\n)\n{\n}\n";
  return binary.str() + ".metadata_section {\n\"other0\"\n} // end\n" + std::string(2, '\0');
}

std::string assemble(const Told& told) {
  const std::string cached = "../ptx-" + std::to_string(std::hash<std::string>()(told.ptx));
  const bool names_no_kernel = told.ptx.find("\"other0\"") != std::string::npos &&
                               told.ptx.find("other0(") == std::string::npos;
  if (!std::filesystem::create_directory(cached) || names_no_kernel ||
      told.options.find("-cl-nv-verbose") == std::string::npos)
    return "";
  const bool is_capped = told.options.find(register_cap) != std::string::npos;
  std::ostringstream log;
  for (size_t at = 0; (at = told.ptx.find(".entry ", at)) != std::string::npos;) {
    at += 7;
    log << "ptxas info    : Function properties for "
        << told.ptx.substr(at, told.ptx.find('(', at) - at)
        << "\nptxas         .     8 bytes stack frame, " << (is_capped ? 568 : 0)
        << " bytes spill stores, 4 bytes spill loads\nptxas info    : Used "
        << (is_capped ? 64 : 122) << " registers, used 0 barriers\n";
  }
  return log.str().substr(0, 4096);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value,
                       size_t* size_returned) {
  const std::map<cl_device_info, cl_uint> capability{{0x4000, 8}, {0x4001, 6}};
  if (acting("nvidia-log") && capability.contains(what))
    return answer(&capability.at(what), sizeof(cl_uint), room, value, size_returned);
  if (what != CL_DEVICE_EXTENSIONS || acting("amd-note"))
    return NEXT(clGetDeviceInfo)(device, what, room, value, size_returned);
  const std::string names = acting("nvidia-log")
                                ? "cl_nv_compiler_options cl_nv_device_attribute_query"
                                : "cl_intel_required_subgroup_size";
  return answer(names.c_str(), names.size() + 1, room, value, size_returned);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t room, void* value,
                                size_t* size_returned) {
  constexpr cl_ulong spilled = 1472;
  if (acting("intel-query") && what == 0x4109)
    return answer(&spilled, sizeof spilled, room, value, size_returned);
  return NEXT(clGetKernelWorkGroupInfo)(kernel, device, what, room, value, size_returned);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t room, void* value,
                        size_t* size_returned) {
  if (what != CL_PROGRAM_BINARY_SIZES && what != CL_PROGRAM_BINARIES)
    return NEXT(clGetProgramInfo)(program, what, room, value, size_returned);
  const std::string binary = binary_of(program);
  const size_t bytes = binary.size();
  if (what == CL_PROGRAM_BINARY_SIZES)
    return answer(&bytes, sizeof bytes, room, value, size_returned);
  if (size_returned != nullptr) *size_returned = sizeof(char*);
  if (value != nullptr) binary.copy(*static_cast<char**>(value), bytes);
  return CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint /*count*/,
                                     const cl_device_id* /*devices*/, const size_t* /*sizes*/,
                                     const unsigned char** binaries, cl_int* /*each*/,
                                     cl_int* status) {
  const char* nothing = " ";
  cl_program program = NEXT(clCreateProgramWithSource)(context, 1, &nothing, nullptr, status);
  programs[program] = {reinterpret_cast<const char*>(binaries[0])};
  return program;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* status) {
  cl_program program = NEXT(clCreateProgramWithSource)(context, count, texts, sizes, status);
  programs[program] = {};
  return program;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  Told& told = programs[program];
  std::string passed = told.options = options != nullptr ? options : "";
  if (!told.ptx.empty()) {
    told.log = assemble(told);
    return CL_SUCCESS;
  }
  if (const size_t at = passed.find(register_cap); at != std::string::npos)
    passed.replace(at, register_cap.size(), "-DSPILLED");
  return NEXT(clBuildProgram)(program, count, devices, passed.c_str(), notify, data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info what,
                             size_t room, void* value, size_t* size_returned) {
  const Told& told = programs[program];
  if (what != CL_PROGRAM_BUILD_OPTIONS && (what != CL_PROGRAM_BUILD_LOG || told.ptx.empty()))
    return NEXT(clGetProgramBuildInfo)(program, device, what, room, value, size_returned);
  const std::string& text = what == CL_PROGRAM_BUILD_LOG ? told.log : told.options;
  return answer(text.c_str(), text.size() + 1, room, value, size_returned);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
