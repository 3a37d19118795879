#include "layer/capture.hpp"

#include <algorithm>

namespace embers::layer {
namespace {

constexpr uint64_t most_launch_bytes = uint64_t{1} << 30;
constexpr uint64_t most_first_bytes = 4 * most_launch_bytes;  // of all first captures together
constexpr size_t most_kernels = 1024;

std::string sides_text(const size_t* sides, size_t dimensions) {
  std::string text;
  for (size_t i = 0; sides != nullptr && i < dimensions; ++i)
    text += (i == 0 ? "" : "x") + std::to_string(sides[i]);
  return text;
}

// Empty for a format that a job cannot have.
std::string pixel_type(cl_image_format format) {
  static constexpr std::array<std::pair<cl_channel_type, const char*>, 9> types{
      {{CL_UNORM_INT8, "unorm"},
       {CL_SIGNED_INT8, "char"},
       {CL_SIGNED_INT16, "short"},
       {CL_SIGNED_INT32, "int"},
       {CL_UNSIGNED_INT8, "uchar"},
       {CL_UNSIGNED_INT16, "ushort"},
       {CL_UNSIGNED_INT32, "uint"},
       {CL_HALF_FLOAT, "half"},
       {CL_FLOAT, "float"}}};
  const cl_channel_order order = format.image_channel_order;
  for (const auto& [type, name] : types) {
    if (type == format.image_channel_data_type &&
        (order == CL_R || order == CL_RG || order == CL_RGBA))
      return std::string(name) + (order == CL_R ? "" : (order == CL_RG ? "2" : "4"));
  }
  return "";
}

// One argument, spelt nearly as --arg spells it. Only the kernel's signature can tell the rest.
struct Part {
  std::string spec;
  Region region;
  std::shared_ptr<Snapshot> content;
};

Part image_part(cl_mem image, size_t pixel_bytes) {
  Part part{
      .region = {.memory = image, .bytes = pixel_bytes, .is_image = true, .sides = {1, 1, 1}}};
  size_t dimensions = 0;
  for (const cl_image_info side :
       {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE}) {
    const auto length = info<size_t>(next.clGetImageInfo, image, side);
    if (length == 0 || dimensions == 3) continue;
    part.region.sides.at(dimensions++) = length;
    part.region.bytes *= length;
  }
  const std::string type =
      pixel_type(info<cl_image_format>(next.clGetImageInfo, image, CL_IMAGE_FORMAT));
  if (!type.empty())
    part.spec = "image:" + type + ":" + sides_text(part.region.sides.data(), dimensions);
  return part;
}

// Returns what is in the way, if anything is.
const char* describe(const Kernel& kernel, std::vector<Part>& parts) {
  constexpr const char* shared_memory = "it takes pointers to shared virtual memory (SVM).";
  if (kernel.program->source.empty())
    return "it came from a binary, with no source. If the program caches its builds, clear or turn "
           "off that cache.";
  if (kernel.reaches_shared_memory) return shared_memory;
  for (const Argument& argument : kernel.arguments) {
    if (argument.form == Argument::Form::shared_pointer) return shared_memory;
    if (argument.form == Argument::Form::unset)
      return "one of its arguments was set through an extension, or not at all.";
    const auto handle = argument.as<cl_mem>();
    if (argument.memory && Locked()->memories.find(handle) != argument.memory)
      return "one of its buffers had been released.";
    const auto twin =
        std::ranges::find(parts, handle, [](const Part& part) { return part.region.memory; });
    if (argument.form == Argument::Form::no_value) {
      parts.push_back({"local:bytes:" + std::to_string(argument.size)});
    } else if (argument.memory && argument.memory->pixel_bytes > 0) {
      parts.push_back(image_part(handle, argument.memory->pixel_bytes));
      if (parts.back().spec.empty()) return "it takes an image in a format that a job cannot have.";
    } else if (argument.memory && twin != parts.end()) {
      parts.push_back({"sub:" + std::to_string(twin - parts.begin())});
    } else if (argument.memory) {
      parts.push_back({"buffer", {handle, argument.memory->bytes}});
    } else {
      const Locked own;
      const auto sampler = own->samplers.find(argument.as<cl_sampler>());
      parts.push_back(
          {sampler != own->samplers.end() ? sampler->second : "bytes:" + argument.bytes});
    }
  }
  return nullptr;
}

// Counts a capture's memory for as long as it is held.
struct InFlight {
  explicit InFlight(uint64_t amount) : bytes(amount) { state().bytes_in_flight += bytes; }
  ~InFlight() { state().bytes_in_flight -= bytes; }
  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;

  uint64_t bytes;
};

void keep(Captured record, std::vector<std::string> texts, const std::vector<Part>& parts) {
  const Nanoseconds begin = now();
  bool is_whole = true;
  for (const Part& part : parts) {
    texts.push_back(part.spec);
    if (!part.content) continue;
    const std::string path = Locked()->journal.new_file(".bin");
    is_whole = is_whole && create_private_file(path, part.content->data.get(), part.content->bytes);
    texts.back() += ":@" + path;
  }
  const Locked own;
  own->journal.write(Worked{{begin, now()}});
  if (is_whole) return own->journal.write(record, texts);
  own->journal.write(NotCaptured{record.kernel, record.device},
                     {"the temporary folder has no room for its arguments."});
}

}  // namespace

bool is_capture_due(State& own, const Submission& submission) {
  Series& series = *submission.series;
  const Command& command = submission.command;
  if (series.count < series.next_capture ||
      !(own.captures_all || command.is_debug || submission.queue()->passes_over_gpu) ||
      !own.journal.is_read())
    return false;
  // Steps that share no factor, so that a program's cycle does not always show the same phase.
  series.next_capture = series.count == 0 ? 2 : 4 * series.count + 3;
  if (!own.captured_kernels.contains(command.subject)) {
    if (own.captured_kernels.size() >= most_kernels || own.captured_bytes > most_first_bytes) {
      series.next_capture = series.count + 1;
      if (series.mean_ns * static_cast<double>(series.count) <= 0.05 * own.kernel_ns) return false;
    }
    own.captured_kernels.insert(command.subject);
    return true;
  }
  const bool may_be_costly =
      series.timed == 0
          ? series.count <= 2
          : series.mean_ns * static_cast<double>(series.count) >= 0.05 * own.kernel_ns;
  return may_be_costly && own.capture_ns < 150'000'000 + (now() - own.start) / 50;
}

void capture(Submission& submission, const Kernel& kernel, const Shape& shape) {
  const Captured record{kernel.number, submission.command.device};
  const auto refuse = [&](const char* reason) {
    Locked()->journal.write(NotCaptured{record.kernel, record.device}, {reason});
  };
  std::vector<Part> parts;
  if (const char* obstacle = describe(kernel, parts)) return refuse(obstacle);
  uint64_t bytes = 0;
  for (const Part& part : parts) bytes += part.region.bytes;
  if (bytes > most_launch_bytes)
    return refuse("it is too large: its arguments hold more than 1 GiB.");
  if (state().bytes_in_flight > most_launch_bytes)
    return refuse("too many other large launches were being captured at the time.");
  const auto in_flight = std::make_shared<InFlight>(bytes);
  for (Part& part : parts) {
    if (part.region.memory != nullptr) part.content = submission.snapshot(part.region);
    if (part.region.memory != nullptr && !part.content)
      return refuse("the driver would not let one of its arguments be read.");
  }
  std::vector<std::string> texts{working_folder_in_utf8(),
                                 "",
                                 "",
                                 sides_text(shape.global, shape.dimensions),
                                 sides_text(shape.local, shape.dimensions),
                                 sides_text(shape.offset, shape.dimensions)};
  const Locked own;
  texts[source] = kernel.program->source;
  texts[options] = kernel.program->options;
  own->captured_bytes += bytes;
  own->capture_ns +=
      static_cast<Nanoseconds>(bytes) + 500'000;  // reading and saving go at about 1 GB/s
  submission.then = [record, is_first = submission.series->count == 0, texts = std::move(texts),
                     parts = std::move(parts), in_flight](Nanoseconds length) {
    keep({record.kernel, record.device, is_first, length}, texts, parts);
  };
}

std::string sampler_spec(cl_sampler sampler) {
  const auto ask = [&](cl_sampler_info what) {
    return info<cl_uint>(next.clGetSamplerInfo, sampler, what);
  };
  std::string spec =
      ask(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR ? "sampler:linear" : "sampler:nearest";
  if (ask(CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE) spec += ":normalized";
  const cl_uint addressing = ask(CL_SAMPLER_ADDRESSING_MODE);
  if (addressing == CL_ADDRESS_CLAMP) spec += ":border";
  if (addressing == CL_ADDRESS_REPEAT) spec += ":repeat";
  if (addressing == CL_ADDRESS_MIRRORED_REPEAT) spec += ":mirror";
  return spec;
}

}  // namespace embers::layer
