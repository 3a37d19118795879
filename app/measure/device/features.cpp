#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "measure/device/program.hpp"

namespace embers {
namespace {

struct Feature {
  std::string_view name;
  std::string_view signs;      // in a log; any of these words
  std::string_view extension;  // that gives it
  cl_device_info query = 0;    // or a number that is 0 without it
  bool needs_2_0 = false;      // of the language
};

constexpr auto features = std::to_array<Feature>({
    {"device-side enqueue (enqueue_kernel)",
     "enqueue_kernel get_default_queue ndrange_ queue_t CLK_ENQUEUE", "", 0x1051, true},
    {"pipes", "read_pipe write_pipe 'pipe'", "", 0x1055, true},
    {"double precision (double, cl_khr_fp64)", "cl_khr_fp64 'double'", "cl_khr_fp64"},
    {"arithmetic on half (cl_khr_fp16); vload_half and vstore_half work without it",
     "cl_khr_fp16 'half'", "cl_khr_fp16"},
    {"sub-groups (cl_khr_subgroups)", "sub_group_ get_num_sub_groups", "cl_khr_subgroups", 0, true},
    {"work-group functions such as work_group_reduce_add",
     "work_group_reduce work_group_scan work_group_broadcast work_group_all work_group_any", "",
     0x1068, true},
    {"64-bit atomics (cl_khr_int64_base_atomics)", "'atom_", "cl_khr_int64_base_atomics"},
    {"writes to 3D images (cl_khr_3d_image_writes)", "cl_khr_3d_image_writes",
     "cl_khr_3d_image_writes"},
    {"images", "image2d_t image3d_t read_image write_image", "", CL_DEVICE_IMAGE_SUPPORT},
});

bool offers(const Device& device, const Feature& feature) {
  if (feature.query == 0) return device.has_extension(feature.extension);
  cl_uint number = 0;
  if (clGetDeviceInfo(device.handle(), feature.query, sizeof number, &number, nullptr) ==
      CL_SUCCESS)
    return number != 0;
  return device.handle.getInfo<CL_DEVICE_VERSION>().starts_with(
      "OpenCL 2");  // nothing was optional
}

}  // namespace

std::string missing_features(const Device& device, std::string_view source,
                             std::string_view options, std::string_view log) {
  // Compilers quote the source too, which may use a feature and fail for another reason.
  std::string complaints;
  for (const std::string_view line : split(log, '\n')) {
    if (std::ranges::any_of(name_list("error", "symbol", "unresolved", "unsupported"),
                            [&](std::string_view word) { return contains_any_case(line, word); }))
      complaints += line;
  }
  // A driver that refuses the language's version never reads the source.
  const bool refuses_language = complaints.empty() && log.find("-cl-std") != std::string_view::npos;
  std::string lines;
  for (const Feature& feature : features) {
    const auto shows_in = [&](std::string_view text) {
      return std::ranges::any_of(split(feature.signs, ' '), [&](std::string_view sign) {
        return text.find(sign) != std::string_view::npos;
      });
    };
    if (!shows_in(complaints) && !(refuses_language && feature.needs_2_0 && shows_in(source)))
      continue;
    if (!offers(device, feature)) {
      lines += fmt::format(
          "\nIt uses a feature that {} lacks: {}. Do without it, or choose another device.",
          device.facts.name, feature.name);
    } else if (feature.needs_2_0 && options.find("-cl-std=") == std::string_view::npos) {
      lines +=
          fmt::format("\nIt uses {}, which OpenCL C 1.2 lacks. Add --build-options=-cl-std=CL2.0.",
                      feature.name);
    }
  }
  return lines;
}

}  // namespace embers
