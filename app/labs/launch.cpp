#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "base/embedded.hpp"
#include "base/numbers.hpp"
#include "base/system/system.hpp"
#include "demo/scenes/plan.hpp"
#include "labs/labs.hpp"

namespace embers {
namespace {

constexpr std::string_view launch_kernels = "kernels/labs/launch.cl";
// The fountain's own constants, so that one reference serves its kernel too.
constexpr double gravity = 6;
constexpr double drag = 0.45;
constexpr double lifetime = 5;

// Each keeps the changes before it.
struct Attempt {
  std::string_view name;
  std::string_view about;
  size_t local_size = 128;
  bool host_memory = false;
  bool by_vector = false;
  bool many_waits = true;
  Build build = Build::debug;
};

constexpr auto attempts = std::to_array<Attempt>({
    {"first-attempt",
     "Local size 16, CL_MEM_USE_HOST_PTR, a component at a time, four finishes a frame, an "
     "unoptimised build.",
     16, true},
    {"local-size-64", "Work-groups of 64.", 64, true},
    {"local-size-128", "Work-groups of 128.", 128, true},
    {"device-memory", "Buffers that the device owns, in place of CL_MEM_USE_HOST_PTR."},
    {.name = "whole-vectors",
     .about = "One float4 load and store for each array.",
     .by_vector = true},
    {.name = "fewer-waits",
     .about = "One finish a frame, in place of one around each call.",
     .by_vector = true,
     .many_waits = false},
    {.name = "release-build",
     .about = "Without -cl-opt-disable.",
     .by_vector = true,
     .many_waits = false,
     .build = Build::release},
});

Particle start_of(size_t i) {
  const auto spread = [&](size_t period) {
    return static_cast<float>(i % period) / static_cast<float>(period);
  };
  return {{spread(101) - 0.5F, 2 + spread(103), spread(107) - 0.5F},
          {spread(109) - 0.5F, 8 * spread(113), spread(127) - 0.5F}};
}

// As in the fountain, neighbours are of an age, and one in 300 is about to be reborn.
float start_age(size_t i, size_t count) {
  const size_t steps = i * 300 / count;
  return static_cast<float>((static_cast<double>(steps) + 0.5) * lifetime / 300);
}

bool is_one_step_after(const Particle& found, const Particle& start) {
  for (size_t axis = 0; axis < 3; ++axis) {
    const double speed = start.velocity.at(axis);
    const double change = (-drag * speed - (axis == 1 ? gravity : 0)) * frame_seconds;
    const bool close = std::abs(found.position.at(axis) - start.position.at(axis) -
                                (speed + change / 2) * frame_seconds) < 1e-5 &&
                       std::abs(found.velocity.at(axis) - speed - change) < 1e-5;
    if (!close) return false;
  }
  return true;
}

// Three arrays, in host memory or copied from it.
class Arrays {
 public:
  Arrays(const ClContext& context, size_t count, bool host_memory)
      : context_(context), count_(count), floats_(9 * count + 3 * page_floats) {
    void* free = floats_.data();
    size_t room = floats_.size() * sizeof(float);
    std::array<float*, 3> arrays{};
    for (size_t n = 0; n < 3; ++n) {  // drivers use host memory in place only if it is aligned
      arrays.at(n) =
          static_cast<float*>(std::align(page_floats * sizeof(float), bytes(n), free, room));
      free = static_cast<char*>(free) + bytes(n);
      room -= bytes(n);
    }
    for (size_t i = 0; i < count; ++i) {
      const Particle start = start_of(i);
      std::ranges::copy(start.position, arrays[0] + 4 * i);
      std::ranges::copy(start.velocity, arrays[1] + 4 * i);
      arrays[0][4 * i + 3] = 1;
      arrays[2][i] = start_age(i, count);
    }
    for (size_t n = 0; n < 3; ++n) {
      buffers.at(n) =
          cl::Buffer(context.handle,
                     CL_MEM_READ_WRITE | (host_memory ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR),
                     bytes(n), arrays.at(n));
    }
    if (!host_memory) floats_ = std::vector<float>();
  }

  bool took_one_step() const {
    const auto position = context_.read<cl_float4>(buffers[0], count_);
    const auto velocity = context_.read<cl_float4>(buffers[1], count_);
    const auto age = context_.read<float>(buffers[2], count_);
    for (size_t i = 0; i < count_; ++i) {
      const double older = start_age(i, count_) + frame_seconds;
      const bool reborn = older > lifetime;
      const auto xyz = [](const cl_float4& value) {
        return std::array{value.s[0], value.s[1], value.s[2]};
      };
      if (!is_one_step_after({xyz(position[i]), xyz(velocity[i])},
                             reborn ? Particle{{0, 0.4F, 0}, {1, 13, -1}} : start_of(i)) ||
          !(std::abs(age[i] - (reborn ? 0 : older)) < 1e-5))
        return false;
    }
    return true;
  }

 private:
  static constexpr size_t page_floats = 1024;
  size_t bytes(size_t array) const { return count_ * sizeof(float) * (array == 2 ? 1 : 4); }

  const ClContext& context_;
  size_t count_;
  std::vector<float> floats_;

 public:
  std::array<cl::Buffer, 3> buffers;  // after the memory that they may use
};

Case prepare(Workbench& bench, const Attempt& attempt, size_t count) {
  const ClContext& context = bench.context;
  const std::string defines = fmt::format(
      "#define DT {}f\n#define GRAVITY {:.1f}f\n#define DRAG {}f\n#define LIFETIME {:.1f}f\n",
      frame_seconds, gravity, drag, lifetime);
  const auto arrays = std::make_shared<Arrays>(context, count, attempt.host_memory);
  const cl::Kernel kernel = make_kernel(
      build_program(context, defines + kernel_source(launch_kernels), attempt.build).handle,
      attempt.by_vector ? "by_vector" : "by_component", arrays->buffers[0], arrays->buffers[1],
      arrays->buffers[2], static_cast<cl_uint>(count));
  const size_t local_size = bench.group_size(kernel, attempt.local_size);
  // The markers stand where a demo acquires and releases its vertex buffer.
  const auto frame = [&context, &attempt, kernel, count, local_size] {
    const auto wait = [&] {
      if (attempt.many_waits) context.queue.finish();
    };
    wait();
    context.queue.enqueueMarkerWithWaitList();
    wait();
    context.launch(kernel, count, local_size);
    wait();
    context.queue.enqueueMarkerWithWaitList();
  };
  return {"", [&bench, frame] { return bench.host_ms(frame); },
          [arrays] { return arrays->took_one_step(); }};
}

// The step as the demo runs it for a vertex buffer, births included.
Case prepare_embers(Workbench& bench, size_t count) {
  const ClContext& context = bench.context;
  const Settings settings{.particles = count, .state = StateLayout::full};
  const Scene& scene = find_scene(built_in_scenes(), "fountain");
  const std::shared_ptr<Simulation> run =
      assemble(context, plan_program(scene, settings, context.device, Renderer::points), settings);
  run->fill();
  const std::vector<cl::Buffer> vertices = run->plain_outputs();
  const auto frame = [&context, run, vertices] {
    context.queue.enqueueMarkerWithWaitList();
    run->run({}, vertices);
    context.queue.enqueueMarkerWithWaitList();
  };
  const auto verify = [run, vertices, count] {
    const std::vector<Particle> in_flow = run->read(0, count);
    std::vector<Particle> particles(count);
    for (size_t i = 0; i < count; ++i) particles[i] = start_of(i);
    run->write(0, particles);
    run->run_alone("step", {}, vertices);
    particles = run->read(0, count);
    run->write(0, in_flow);
    return std::ranges::all_of(particles, [i = size_t{0}](const Particle& found) mutable {
      return is_one_step_after(found, start_of(i++));
    });
  };
  return {"", [&bench, frame] { return bench.host_ms(frame); }, verify};
}

std::string launch_finding(const LabGroup& steps) {
  std::vector<const LabVariant*> timed;
  for (const LabVariant& step : steps.variants) {
    if (step.result.timed()) timed.push_back(&step);
  }
  std::string text;
  if (timed.size() >= 2) {
    std::vector<std::string> gains;
    std::vector<std::string> idle;
    for (size_t i = 1; i < timed.size(); ++i) {
      const Result& result = timed[i]->result;
      if (result.name == "embers") continue;
      if (slower(*timed[i - 1], *timed[i])) {
        gains.push_back(fmt::format("{} ({:.1f} times)", result.name,
                                    timed[i - 1]->result.ms.median / result.ms.median));
      } else {
        idle.push_back(result.name +
                       (slower(*timed[i], *timed[i - 1]) ? " (which costs time)" : ""));
      }
    }
    const Result& first = timed.front()->result;
    text =
        fmt::format("From {} ({}) to {} ({}), {}. ", first.name, format_duration(first.ms.median),
                    timed.back()->result.name, format_duration(timed.back()->result.ms.median),
                    gains.empty() ? "no change paid"
                                  : fmt::format("these changes paid: {}", fmt::join(gains, ", ")));
    if (!idle.empty())
      text += fmt::format("The old advice bought nothing here for {}. ", fmt::join(idle, ", "));
    if (timed.back()->result.name == "embers") {
      text += fmt::format(
          "Embers' own kernel also bounces each particle and writes a coloured vertex, and is {} "
          "{}. ",
          against(*timed.back(), *timed[timed.size() - 2]), timed[timed.size() - 2]->result.name);
    }
  }
  return text + (debugger_attached() ? "A debugger is attached, which alone has cost others a "
                                       "factor of ten: run again without it."
                                     : "No debugger is attached.");
}

std::string run_launch(Workbench& bench) {
  const size_t count = bench.size({mebi}, {64 * mebi}).width;
  bench.require_room(36 * count, attempts.size() + 3);
  bench.outcome.subject = format_count(count) + " particles, a whole frame by the host's clock";
  const double millions = static_cast<double>(count) / 1e6;
  std::vector<Variant> variants;
  variants.reserve(attempts.size() + 1);
  for (const Attempt& attempt : attempts) {
    variants.push_back(
        {std::string(attempt.name), std::string(attempt.about),
         source_of(launch_kernels, {attempt.by_vector ? "by_vector" : "by_component"}), millions,
         [&bench, &attempt, count] { return prepare(bench, attempt, count); }});
  }
  variants.push_back({"embers",
                      "The fountain's step: planes of floats, no stored age, births in a launch of "
                      "their own. It writes a vertex buffer too.",
                      source_of("kernels/fountain/fountain.cl", {"advance"}) + "\n" +
                          std::string(embedded_file("kernels/output/points.cl")),
                      millions, [&bench, count] { return prepare_embers(bench, count); }});
  bench.time({"One change at a time", "M particles/s", LabGroup::Shape::waterfall}, variants, 3);
  return launch_finding(bench.outcome.groups.front());
}

}  // namespace

const Lab launch_lab{
    {"launch", "Why is my particle kernel ten times slower on this card?", "a count of particles"},
    run_launch};

}  // namespace embers
