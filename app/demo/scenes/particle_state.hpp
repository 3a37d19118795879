#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/numbers.hpp"
#include "base/range.hpp"
#include "demo/scenes/frame_input.hpp"
#include "measure/device/context.hpp"

namespace embers {

// The particles on the device, as a list of chunks so that no count is tied to one allocation.
// kernels/state.cl gives the layouts.
struct ParticleState {
  // Keeps indices inside a chunk, padding included, in 32 bits.
  static constexpr uint64_t max_chunk_particles = gibi;

  // kernels/chunk.cl's slots: the lowest offending index in a chunk.
  struct Faults {
    static constexpr cl_uint none = CL_UINT_MAX;
    cl_uint index = none;
    cl_uint not_finite = none;
    cl_uint range = none;
  };

  struct Chunk {
    uint64_t first;
    cl_uint count;
    cl_uint capacity;
    cl::Buffer stored;
    cl::Buffer faults;
  };

  // Particles [begin, end) of a chunk: what one launch covers.
  struct Slice {
    const Chunk* chunk;
    cl_uint begin;
    cl_uint end;
    cl_uint count() const { return end - begin; }
  };

  // The distance between the planes of a chunk of this many particles.
  static uint64_t capacity_for(uint64_t count);

  ParticleState(const ClContext& context, uint64_t count, uint64_t bytes_each,
                const std::vector<size_t>& scratch_bytes, uint64_t chunk_limit);

  ParticleState(const ParticleState&) = delete;
  ParticleState& operator=(const ParticleState&) = delete;

  // Drivers abort if the process exits under a running kernel, as it could after an error.
  ~ParticleState() { clFinish(queue()); }

  // From state of the same count and layout. It waits.
  void copy_from(const ParticleState& other);

  // Covers particles [first, last), in order.
  std::vector<Slice> slices(uint64_t first, uint64_t last, uint64_t slice_limit) const;

  // Makes `buffer` at its first use, and anew when it has another size.
  static const cl::Buffer& sized(cl::Buffer& buffer, const ClContext& context, size_t bytes);

  cl::CommandQueue queue;

  std::vector<Chunk> chunks;
  std::vector<cl::Buffer> scratch;  // between a scene's kernels; it starts as zeros
  // Between the kernels that draw; see `sized`.
  std::array<cl::Buffer, 3> canvases;  // one, or one for each of red, green and blue
  cl::Buffer glow, fragments, spans, traced;
  cl::Buffer haze_counts, haze, veil, veiled_backdrop;  // see kernels/output/shadow.cl

  // For effects: each pixel's light as it is made, once widened, and as it is shown.
  std::array<cl::Buffer, 3> lights;
  Size lights_size;
  uint64_t lights_step = 0;

  // For denoising: each pixel's mean sums, and what the last picture showed.
  struct Means {
    cl::Buffer sums;
    Size size;
    uint32_t pictures = 0;
    Projection projection{};
    double moment = 0;  // in steps
  } means;

  std::shared_ptr<struct JobState> job;
};

}  // namespace embers
