// What is timed in a frame. Host and device times are separate clocks and are never added.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace embers {

enum class Timing {
  frame,
  work,
  acquire,
  wait,
  release,
  gl,
  ui,
  swap,
  pacing,
  other,  // host: these add up to the frame
  kernels,
  draw,         // device
  main_kernel,  // the scene's other kernels follow, in the order of its table
};

constexpr size_t max_kernels = 24;

struct TimingInfo {
  Timing id;
  std::string_view key;  // in reports and CSV
  std::string_view label;
  std::string_view help;
};

inline constexpr auto timing_table = std::to_array<TimingInfo>({
    {Timing::frame, "frame", "frame", "Wall-clock time from one frame's start to the next."},
    {Timing::work, "work", "work",
     "The frame without swap and pacing. It includes all of the frame's GPU work."},
    {Timing::acquire, "acquire", "acquire", "Handing the shared buffer from OpenGL to OpenCL."},
    {Timing::wait, "wait", "wait",
     "The host enqueues the kernels and waits for them. On a GPU this includes its switch from "
     "graphics to compute."},
    {Timing::release, "release", "release",
     "Handing the buffer back to OpenGL, with any copy that the path needs."},
    {Timing::gl, "gl", "GL",
     "The host submits the drawing and waits until OpenGL has finished it, UI included."},
    {Timing::ui, "ui", "UI", "Building and submitting the panel or overlay."},
    {Timing::swap, "swap", "swap",
     "Presenting the picture. With vsync on, this waits for the display."},
    {Timing::pacing, "pacing", "pacing",
     "Keeping time: sleeping for the fps limit, or extra steps where frames are fewer than 60 a "
     "second."},
    {Timing::other, "other", "other", "The remainder: input, settings and bookkeeping."},
    {Timing::kernels, "kernels", "all kernels", "The sum of the kernels' OpenCL profiling events."},
    {Timing::draw, "draw", "GL draw",
     "Particles, glow and tone mapping, from an OpenGL timer query."},
});

constexpr size_t index_of(Timing timing) { return static_cast<size_t>(timing); }
constexpr const TimingInfo& info_of(Timing timing) { return timing_table.at(index_of(timing)); }

constexpr std::span<const TimingInfo> timings_between(Timing first, Timing last) {
  return std::span(timing_table).subspan(index_of(first), index_of(last) - index_of(first) + 1);
}
inline constexpr auto host_timings = timings_between(Timing::frame, Timing::other);
static_assert(index_of(Timing::main_kernel) == timing_table.size(), "a row for each Timing");

constexpr Timing kernel_timing(size_t row) {
  return static_cast<Timing>(index_of(Timing::main_kernel) + row);
}

template <class Value>
struct PerTiming {
  std::array<Value, timing_table.size() + max_kernels> values{};
  Value& operator[](Timing timing) { return values[index_of(timing)]; }
  const Value& operator[](Timing timing) const { return values[index_of(timing)]; }
};

struct FrameSample {
  uint64_t number = 0;
  PerTiming<double> ms;
  bool disturbed = false;  // it shared the machine with an experiment, and is in no statistic
  uint32_t steps = 1;
  bool between_steps = false;  // it only redrew a moving scene, and counts for the frame rate alone

  // Derives the remainder and the totals from the measured parts.
  void close(double frame_ms) {
    double measured_ms = 0;
    for (const TimingInfo& segment : timings_between(Timing::acquire, Timing::pacing))
      measured_ms += ms[segment.id];
    ms[Timing::frame] = frame_ms;
    ms[Timing::other] = frame_ms - measured_ms;
    ms[Timing::work] = frame_ms - ms[Timing::swap] - ms[Timing::pacing];
    for (size_t row = 0; row < max_kernels; ++row) ms[Timing::kernels] += ms[kernel_timing(row)];
  }
};

}  // namespace embers
