#include "program/layer/capture.hpp"

#include <algorithm>
#include <numeric>

namespace embers::layer {
namespace {

constexpr uint64_t most_launch_bytes = uint64_t{1} << 30;
constexpr uint64_t most_first_bytes = 4 * most_launch_bytes;  // of all first captures together
constexpr uint64_t most_held_bytes = 4 * most_launch_bytes;
constexpr const char* unreadable = "the driver would not let one of its arguments be read.";
constexpr size_t most_kernels = 1024;
constexpr size_t most_unsaved = 4;  // of one kernel

std::string sides_text(const size_t* sides, size_t dimensions) {
  std::string text;
  for (size_t i = 0; sides != nullptr && i < dimensions; ++i)
    text += (i == 0 ? "" : "x") + std::to_string(sides[i]);
  return text;
}

// One argument, spelt nearly as --arg spells it. Only the kernel's signature can tell the rest.
struct Part {
  std::string spec;
  Region region;
  bool is_writable = false;
  std::shared_ptr<Snapshot> before, after;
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
  const auto format = info<cl_image_format>(next.clGetImageInfo, image, CL_IMAGE_FORMAT);
  part.spec = "image:" + std::to_string(format.image_channel_order) + ":" +
              std::to_string(format.image_channel_data_type) + ":" +
              sides_text(part.region.sides.data(), dimensions);
  return part;
}

// Returns what is in the way, if anything is.
const char* describe(const Kernel& kernel, std::vector<Part>& parts) {
  constexpr const char* shared_memory = "it takes pointers to shared virtual memory (SVM).";
  if (!kernel.program->units)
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
    parts.back().is_writable =
        parts.back().region.memory != nullptr && (argument.memory->flags & CL_MEM_READ_ONLY) == 0;
  }
  return nullptr;
}

uint64_t shape_hash(const Kernel& kernel, const Shape& shape) {
  uint64_t hash = kernel.program->identity;
  for (const size_t* sides : {shape.global, shape.local})
    hash = mixed(hash, sides == nullptr ? 0 : hash_of(sides, shape.dimensions * sizeof(size_t)));
  return hash;
}

uint64_t values_hash(const Kernel& kernel) {
  uint64_t hash = 0;
  for (const Argument& argument : kernel.arguments)
    hash = mixed(hash, argument.memory ? argument.memory->bytes
                                       : hash_of(argument.bytes.data(), argument.bytes.size()));
  return hash;
}

// What the program waits for: making the snapshots, and copying into them.
Nanoseconds cost_of(const Kernel& kernel, const Queue& queue) {
  double ns = 0;
  for (const Argument& argument : kernel.arguments) {
    if (argument.memory)
      ns += 400'000 + static_cast<double>(argument.memory->bytes) * (queue.is_on_cpu ? 1.0 : 0.01);
  }
  return static_cast<Nanoseconds>(ns);
}

void note_range(State& own, KernelHistory& history, const Command& command, const Shape& shape) {
  Ranges ranges{history.divisors, command.subject, command.device};
  for (size_t d = 0; d < 3; ++d)
    ranges.divisors.at(d) =
        std::gcd(ranges.divisors.at(d), d < shape.dimensions ? shape.global[d] : 1);
  if (std::exchange(history.divisors, ranges.divisors) != ranges.divisors)
    own.journal.write(ranges);
}

// A launch on its way to Embers.
struct HeldLaunch {
  Captured record;
  std::vector<std::string> texts;
  std::vector<Part> parts;
  std::shared_ptr<const std::vector<Unit>> units;
  KernelHistory* history = nullptr;
  uint64_t bytes = 0;
  std::atomic<size_t> unfinished =
      2;  // the launch itself, and the enqueueing of the copies after it
};

// Returns what is in the way, if anything is.
const char* write_files(HeldLaunch& launch) {
  for (Part& part : launch.parts) {
    std::string result;
    const auto before = part.before ? part.before->read() : nullptr;
    const auto after = part.after ? part.after->read() : nullptr;
    if ((part.before && !before) || (part.after && !after)) return unreadable;
    const auto write = [&](const char* data, std::string& path) {
      path = Locked()->journal.new_file(".bin");
      return create_private_file(path, data, part.region.bytes);
    };
    std::string path;
    if ((before && !write(before.get(), path)) ||
        (before && after && std::memcmp(before.get(), after.get(), part.region.bytes) != 0 &&
         !write(after.get(), result)))
      return "the temporary folder has no room for its arguments.";
    launch.texts.insert(launch.texts.end(), {before ? part.spec + ":@" + path : part.spec, result});
  }
  return nullptr;
}

void forget(KernelHistory& history, size_t place) {
  history.unsaved.erase(history.unsaved.begin() + static_cast<ptrdiff_t>(place));
  history.chores.erase(history.chores.begin() + static_cast<ptrdiff_t>(place));
}

void save(HeldLaunch& launch, uint64_t chore) {
  {
    const Locked own;
    const std::vector<uint64_t>& chores = launch.history->chores;
    const auto place = std::ranges::find(chores, chore);
    if (place == chores.end()) return;
    forget(*launch.history, static_cast<size_t>(place - chores.begin()));
  }
  if (const char* obstacle = write_files(launch))
    return Locked()->journal.write(NotCaptured{launch.record.kernel, launch.record.device},
                                   {obstacle});
  for (const Unit& unit : *launch.units) {
    launch.texts.insert(launch.texts.end(),
                        {unit.source, unit.options, std::to_string(unit.headers.size())});
    for (const auto& [name, text] : unit.headers)
      launch.texts.insert(launch.texts.end(), {name, text});
  }
  Locked()->journal.write(launch.record, launch.texts);
}

// Most captures give way to a later one before their turn comes, and are never read.
void finish_part(const std::shared_ptr<HeldLaunch>& launch) {
  if (--launch->unfinished > 0) return;
  Chores& chores = state().chores;
  const uint64_t chore = chores.new_number();
  std::vector<uint64_t> needless;
  {
    const Locked own;
    KernelHistory& history = *launch->history;
    history.unsaved.push_back(launch->record.specimen);
    history.chores.push_back(chore);
    while (const auto spare = history.times.spare(history.unsaved, most_unsaved, true)) {
      needless.push_back(history.chores[*spare]);
      forget(history, *spare);
    }
  }
  const Nanoseconds begin = now();
  for (const uint64_t other : needless) chores.cancel(other);
  chores.add(chore, launch->bytes, [launch, chore] { save(*launch, chore); });
  Locked()->journal.write(Worked{{begin, now()}});
}

}  // namespace

bool is_capture_due(State& own, const Submission& submission, const Kernel& kernel,
                    const Shape& shape) {
  Series& series = *submission.series;
  const Command& command = submission.command;
  const Queue& queue = *submission.queue();
  if (!(own.captures_all || command.is_debug || queue.passes_over_gpu) || !own.journal.is_read())
    return false;
  KernelHistory& history = own.histories[uint64_t{command.subject} << 8 | command.device];
  series.kernel = &history;
  note_range(own, history, command, shape);
  history.ns_since_capture += series.mean_ns;
  const uint64_t last = series.count_when_captured;
  if (last > 0 && series.count <= last + last / 2) return false;
  const uint64_t launch = mixed(shape_hash(kernel, shape), values_hash(kernel));
  // Steps that share no factor, so that a program's cycle does not always show the same phase.
  if (last > 1 && launch == series.captured_launch && series.count < 4 * last - 1) return false;

  const bool is_costly = series.mean_ns * static_cast<double>(series.count) >= 0.05 * own.kernel_ns;
  const Nanoseconds cost = cost_of(kernel, queue);
  if (own.captured_kernels.contains(command.subject)) {
    // A host that runs ahead of the device has no times yet.
    const Nanoseconds allowance =
        (queue.is_on_cpu ? 150'000'000 : 10'000'000) + (now() - own.start) / 100;
    const bool is_spared_for =
        (series.count <= 2 || series.timed == 0) && own.capture_ns < allowance;
    const bool is_earned =
        std::max(history.ns_since_capture, static_cast<double>(now() - history.captured_at)) >=
        20 * static_cast<double>(cost);
    if ((series.timed > 0 && !is_costly) || !(is_spared_for || is_earned)) return false;
  } else if ((own.captured_kernels.size() >= most_kernels ||
              own.captured_bytes > most_first_bytes) &&
             (series.timed == 0 || !is_costly)) {
    return false;
  }
  own.captured_kernels.insert(command.subject);
  own.capture_ns += cost;
  series.count_when_captured = series.count + 1;
  series.captured_launch = launch;
  history.captured_at = now();
  history.ns_since_capture = 0;
  return true;
}

void capture(Submission& submission, const Kernel& kernel, const Shape& shape) {
  const auto launch = std::make_shared<HeldLaunch>();
  Captured& record = launch->record = {
      {0, submission.series->count == 0, shape_hash(kernel, shape), submission.command.items_step},
      values_hash(kernel),
      kernel.number,
      static_cast<uint16_t>(kernel.arguments.size()),
      submission.command.device,
      submission.can_look_after()};
  const auto refuse = [&](const char* reason) {
    Locked()->journal.write(NotCaptured{record.kernel, record.device}, {reason});
  };
  if (const char* obstacle = describe(kernel, launch->parts)) return refuse(obstacle);
  for (const Part& part : launch->parts) launch->bytes += part.region.bytes;
  if (launch->bytes > most_launch_bytes)
    return refuse("it is too large: its arguments hold more than 1 GiB.");
  if (state().snapshot_bytes > most_held_bytes / 2) state().chores.hurry();
  if (state().snapshot_bytes > most_held_bytes)
    return refuse("too many other large launches were being captured at the time.");
  for (Part& part : launch->parts) {
    if (part.region.memory != nullptr) part.before = submission.snapshot(part.region);
    if (part.region.memory != nullptr && !part.before) return refuse(unreadable);
  }
  launch->texts = {working_folder_in_utf8(), sides_text(shape.global, shape.dimensions),
                   sides_text(shape.local, shape.dimensions),
                   sides_text(shape.offset, shape.dimensions)};
  {
    const Locked own;
    launch->units = kernel.program->units;
    launch->history = submission.series->kernel;
    own->captured_bytes += launch->bytes;
  }
  submission.then = [launch](Nanoseconds length) {
    launch->record.specimen.ns = static_cast<double>(length);
    finish_part(launch);
  };
  submission.once_sent = [launch, &submission] {
    for (Part& part : launch->parts) {
      if (!part.is_writable || !launch->record.has_results) continue;
      part.after = submission.snapshot(part.region);
      launch->record.has_results &= part.after != nullptr;
    }
    finish_part(launch);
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
