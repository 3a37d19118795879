#include "demo/scenes/particle_state.hpp"

#include <algorithm>
#include <bit>

namespace embers {
namespace {

// Planes a power of two apart would all fall into the same cache sets. The padding staggers them
// and keeps each aligned to 256 bytes.
constexpr uint64_t plane_alignment = 64;
constexpr uint64_t plane_stagger = 17 * plane_alignment;

}  // namespace

uint64_t ParticleState::capacity_for(uint64_t count) {
  return round_up(count, plane_alignment) + plane_stagger;
}

ParticleState::ParticleState(const ClContext& context, uint64_t count, uint64_t bytes_each,
                             const std::vector<size_t>& scratch_bytes, uint64_t chunk_limit)
    : queue(context.queue) {
  const uint64_t one_allocation = context.device.facts.max_allocation_bytes / bytes_each;
  chunk_limit = std::min(chunk_limit, std::bit_floor(one_allocation - plane_stagger));
  for (uint64_t first = 0; first < count; first += chunk_limit) {
    const uint64_t size = std::min(chunk_limit, count - first);
    const uint64_t capacity = capacity_for(size);
    Faults faults;
    chunks.push_back({first, static_cast<cl_uint>(size), static_cast<cl_uint>(capacity),
                      cl::Buffer(context.handle, CL_MEM_READ_WRITE, capacity * bytes_each),
                      cl::Buffer(context.handle, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                 sizeof faults, &faults)});
  }
  for (const size_t bytes : scratch_bytes) {
    context.fill(scratch.emplace_back(context.handle, CL_MEM_READ_WRITE, bytes), cl_uint{0}, 0,
                 bytes);
  }
}

const cl::Buffer& ParticleState::sized(cl::Buffer& buffer, const ClContext& context, size_t bytes) {
  if (buffer() == nullptr || buffer.getInfo<CL_MEM_SIZE>() != bytes)
    buffer = cl::Buffer(context.handle, CL_MEM_READ_WRITE, bytes);
  return buffer;
}

void ParticleState::copy_from(const ParticleState& other) {
  for (size_t i = 0; i < chunks.size(); ++i) {
    queue.enqueueCopyBuffer(other.chunks.at(i).stored, chunks[i].stored, 0, 0,
                            chunks[i].stored.getInfo<CL_MEM_SIZE>());
  }
  queue.finish();
}

std::vector<ParticleState::Slice> ParticleState::slices(uint64_t first, uint64_t last,
                                                        uint64_t slice_limit) const {
  std::vector<Slice> found;
  for (const Chunk& chunk : chunks) {
    const uint64_t end = std::min(last, chunk.first + chunk.count);
    for (uint64_t begin = std::max(first, chunk.first); begin < end; begin += slice_limit) {
      found.push_back({&chunk, static_cast<cl_uint>(begin - chunk.first),
                       static_cast<cl_uint>(std::min(end, begin + slice_limit) - chunk.first)});
    }
  }
  return found;
}

}  // namespace embers
