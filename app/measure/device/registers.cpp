#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <random>

#include "base/text.hpp"
#include "measure/device/context.hpp"

namespace embers {
namespace {

constexpr cl_kernel_work_group_info spill_mem_size_intel = 0x4109;

std::string binary_of(const cl::Program& program) {
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  return binaries.empty() ? "" : std::string(binaries.front().begin(), binaries.front().end());
}

// The driver cuts its log at 4 KiB, which a few kernels fill. The last sections name them all.
std::string ptx_of_one(std::string ptx, std::string_view entry) {
  ptx.resize(std::min(
      {ptx.find('\0'), ptx.find("\t.section\t.debug"), ptx.find(".metadata_section"), ptx.size()}));
  for (size_t at = 0; (at = ptx.find(".entry ", at)) != std::string::npos;) {
    const size_t start = ptx.rfind('\n', at) + 1;
    const size_t end = ptx.find("\n}\n", at);
    if (end == std::string::npos) break;
    const bool is_wanted =
        std::string_view(ptx).substr(at + 7).starts_with(fmt::format("{}(", entry));
    if (!is_wanted) ptx.erase(start, end + 3 - start);
    at = is_wanted ? end : start;
  }
  return ptx;
}

std::optional<uint64_t> number_before(std::string_view text, std::string_view words) {
  const size_t end = text.find(words);
  if (end == std::string_view::npos) return std::nullopt;
  uint64_t number = 0;
  const char* start = text.data() + text.rfind(' ', end - 1) + 1;
  if (std::from_chars(start, text.data() + end, number).ec != std::errc()) return std::nullopt;
  return number;
}

// The binary is PTX, and its assembler reports only if it really runs. A comment that is new each
// time gets it past the driver's cache.
RegisterUse ask_nvidia(const ClContext& context, const cl::Program& program,
                       const std::string& entry) {
  std::random_device random;
  const std::string ptx =
      fmt::format("{}\n// {} {}\n", ptx_of_one(binary_of(program), entry), random(), random());
  const cl::Device& device = context.device.handle;
  const cl::Program again(context.handle, {device}, {{ptx.c_str(), ptx.c_str() + ptx.size() + 1}});
  const std::string options = program.getBuildInfo<CL_PROGRAM_BUILD_OPTIONS>(device);
  std::string for_assembler = "-cl-nv-verbose";
  for (const std::string_view word : split(options, ' ')) {
    if (word != "-cl-kernel-arg-info") for_assembler += fmt::format(" {}", word);
  }
  again.build({device}, for_assembler.c_str());
  const std::string log = again.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
  const size_t start = log.find(fmt::format("Function properties for {}\n", entry));
  if (start == std::string::npos) return {};
  const std::string_view own = std::string_view(log).substr(start);
  return {number_before(own, " registers"), number_before(own, " bytes spill stores")};
}

// The binary is an ELF file, with a note of type 32 that describes each kernel in MessagePack.
RegisterUse ask_amd(const std::string& binary, const std::string& entry) {
  constexpr std::string_view type_and_name("\x20\0\0\0AMDGPU\0\0", 12);
  const size_t at = binary.find(type_and_name);
  if (at == std::string::npos) return {};
  const auto note = nlohmann::json::from_msgpack(binary.substr(at + type_and_name.size()), false);
  for (const auto& kernel : note.at("amdhsa.kernels")) {
    if (kernel.at(".name") == entry)
      return {kernel.at(".vgpr_count").get<uint64_t>(),
              4 * kernel.value(".vgpr_spill_count", uint64_t{0})};
  }
  return {};
}

}  // namespace

RegisterUse register_use(const ClContext& context, const cl::Kernel& kernel) try {
  const Device& device = context.device;
  if (device.facts.type == DeviceType::cpu) return {};
  const std::string entry = one_line(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), SIZE_MAX);
  // The bindings' own query releases the program even where it failed to retain it.
  cl_program handle = nullptr;
  check_cl(clGetKernelInfo(kernel(), CL_KERNEL_PROGRAM, sizeof(cl_program), &handle, nullptr),
           "clGetKernelInfo");
  const cl::Program program(handle, true);
  if (device.has_extension("cl_nv_compiler_options")) return ask_nvidia(context, program, entry);
  if (device.has_extension("cl_amd_device_attribute_query"))
    return ask_amd(binary_of(program), entry);
  if (!device.has_extension("cl_intel_required_subgroup_size")) return {};
  cl_ulong bytes = 0;
  kernel.getWorkGroupInfo(device.handle, spill_mem_size_intel, &bytes);
  return {std::nullopt, bytes};
} catch (const cl::Error&) {
  return {};
} catch (const nlohmann::json::exception&) {
  return {};
}

Resources resources_on(const DeviceFacts& device, RegisterUse use, uint64_t local_bytes,
                       size_t lanes, size_t group_items, uint64_t groups) {
  return {use,
          local_bytes,
          group_items,
          group_items == driver_local_size ? 0 : groups,
          lanes,
          std::max(device.compute_units, 1U),
          device.type == DeviceType::cpu,
          device.unit};
}

}  // namespace embers
