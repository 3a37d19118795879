#include "labs/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/embedded.hpp"
#include "base/numbers.hpp"

namespace embers {
namespace {

// Fewer than this is within what two runs of one variant differ by.
constexpr double real_difference = 1.1;

Case guarded(const Variant& variant) {
  const auto prepared = std::make_shared<Case>();
  const auto catching = [](auto work) {
    try {
      return work();
    } catch (const cl::Error& error) {
      throw NotTimed(CaseStatus::failed, describe(error));
    }
  };
  const auto run = [=, &variant] {
    return prepared->run ? prepared->run()
                         : catching([&] { return (*prepared = variant.prepare()).run(); });
  };
  return {variant.name, run, [=] { return !prepared->verify || catching(prepared->verify); }};
}

[[noreturn]] void skip(std::string_view reason) { throw NotTimed(CaseStatus::skipped, reason); }

}  // namespace

void Workbench::time(LabGroup group, const std::vector<Variant>& variants, double usual_seconds) {
  monitor.begin_stage(group.title);
  std::vector<Case> cases;
  for (const Variant& variant : variants) {
    cases.push_back(guarded(variant));
    LabVariant& shown = group.variants.emplace_back();
    shown.result.name = variant.name;
    shown.about = variant.about;
    shown.source = variant.source;
    shown.counts = variant.counts;
  }
  outcome.groups.push_back(std::move(group));
  const Budget budget{.warm_up_ms = 30,
                      .sampling_ms = 1000 * options.seconds.value_or(usual_seconds),
                      .min_samples = 3,
                      .precision = 0.005,
                      .spares_slow_cases = true};
  race(cases, budget, monitor, [&](const std::vector<Result>& results) {
    for (size_t i = 0; i < results.size(); ++i) {
      LabVariant& shown = outcome.groups.back().variants[i];
      shown.result = results[i];
      shown.rate = per_second(variants[i].amount, results[i].ms.median);
    }
  });
}

double Workbench::kernel_ms(const cl::Kernel& kernel, const cl::NDRange& global,
                            const cl::NDRange& local) const {
  const Enqueued work = context.enqueue(kernel, global, local);
  context.queue.finish();
  return work.ms();
}

Range Workbench::size(Range usual, Range most) const {
  const Range asked = options.size.value_or(usual);
  if ((asked.height == 0) != (most.height == 0) || asked.width > most.width ||
      asked.height > most.height) {
    throw InputError("the size of '{}' is {}, such as {} and at most {}; not {}.",
                     outcome.lab->name, outcome.lab->size_help, usual.name(), most.name(),
                     asked.name());
  }
  return asked;
}

void Workbench::require_room(uint64_t bytes, int copies) const {
  const DeviceFacts& device = context.device.facts;
  const uint64_t most = std::min(device.max_allocation_bytes,
                                 device.memory_bytes / 4 * (device.integrated ? 2 : 3) / copies);
  if (bytes > most) {
    throw InputError(
        "this size needs buffers of {}, and {} has room for ones of {}. Give a smaller size.",
        format_bytes(bytes), device.name, format_bytes(most));
  }
}

bool Workbench::has_image_format(const cl::ImageFormat& format) const {
  if (context.device.handle.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_TRUE) return false;
  std::vector<cl::ImageFormat> formats;
  context.handle.getSupportedImageFormats(CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, &formats);
  return std::ranges::any_of(formats, [&](const cl::ImageFormat& offered) {
    return offered.image_channel_order == format.image_channel_order &&
           offered.image_channel_data_type == format.image_channel_data_type;
  });
}

void Workbench::require_image(Range extent, const cl::ImageFormat& format) const {
  if (!has_image_format(format)) skip("the device has no image of this format.");
  const Range most{context.device.handle.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>(),
                   context.device.handle.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>()};
  if (extent.width > most.width || extent.height > most.height)
    skip(fmt::format("the device's images are {} at most.", most.name()));
}

void Workbench::require_image_buffer(size_t pixels) const {
  size_t most = 0;
  context.device.handle.getInfo(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, &most);
  if (pixels > most)
    skip(fmt::format("the device's images over buffers hold {} pixels at most.",
                     format_count(most)));
}

size_t Workbench::group_size(const cl::Kernel& kernel, size_t wanted) const {
  const size_t size = context.safe_local_size(kernel, wanted);
  if (size < wanted && std::ranges::count(outcome.warnings, "small-groups", &Warning::id) == 0) {
    outcome.warnings.push_back(
        {"small-groups", fmt::format("The device allows work-groups of {} here, so variants that "
                                     "name a larger size ran at that.",
                                     size)});
  }
  return size;
}

std::string source_of(std::string_view file, std::initializer_list<std::string_view> functions) {
  const std::string_view text = embedded_file(file);
  std::string source;
  for (const std::string_view function : functions) {
    const size_t name = text.find(fmt::format(" {}(", function));
    const size_t begin = text.rfind("\n\n", name) + 2;
    const size_t end = std::min(text.find("}\n\n", name), text.size() - 2) + 2;
    source += fmt::format("{}{}", source.empty() ? "" : "\n", text.substr(begin, end - begin));
  }
  return source;
}

bool slower(const LabVariant& one, const LabVariant& other) {
  return clearly_slower(one.result.ms, other.result.ms, real_difference);
}

std::string against(const LabVariant& one, const LabVariant& other) {
  if (!slower(one, other) && !slower(other, one)) return "level with";
  const double ratio = one.result.ms.median / other.result.ms.median;
  return fmt::format("{} {} than", format_factor(std::max(ratio, 1 / ratio)),
                     ratio > 1 ? "slower" : "faster");
}

const LabVariant* fastest(std::span<const LabVariant> variants) {
  const LabVariant* best = nullptr;
  for (const LabVariant& variant : variants) {
    if (variant.result.timed() &&
        (best == nullptr || variant.result.ms.median < best->result.ms.median))
      best = &variant;
  }
  return best;
}

}  // namespace embers
