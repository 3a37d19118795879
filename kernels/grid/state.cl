// Particles that stay in a grid's order. They are two planes of float4: the position with the
// particle's number, and the velocity with a word of the scene's own.

// A number is kept with this added, so that its bits are an ordinary float, which any move keeps.
#define NUMBER_BIAS 0x40000000u
#define NO_PARTICLE 0x7f000000u

INLINE uint number_of(float4 position) { return as_uint(position.w) - NUMBER_BIAS; }

// For slot `i` at the start. Those past `count` are padding.
INLINE float4 numbered(float3 position, uint i, uint count) {
  return (float4)(position, as_float(i < count ? i + NUMBER_BIAS : NO_PARTICLE));
}

// The verdict's experiments build a scene with a part taken out. Without memory traffic, all
// work-items take the same 16 short runs, which stay in cache.
INLINE uint particle_for(uint id, uint count, bool without_memory) {
  return without_memory ? min(id / 256 % 16 * (count / 16) + id % 256, count - 1) : id;
}

// To and from the host's six floats for particles [begin, end), which may be in any slot.
__kernel void export_particles(CHUNK_ARGUMENTS, uint begin, uint end, __global float* plain) {
  for (uint i = get_global_id(0); i < capacity; i += get_global_size(0)) {
    const uint n = number_of(stored[i]) - begin;
    if (n >= end - begin) continue;
    vstore3(stored[i].xyz, 2 * n, plain);
    vstore3(stored[capacity + i].xyz, 2 * n + 1, plain);
  }
}

__kernel void import_particles(CHUNK_ARGUMENTS, uint begin, uint end, __global const float* plain) {
  for (uint i = get_global_id(0); i < capacity; i += get_global_size(0)) {
    const uint n = number_of(stored[i]) - begin;
    if (n >= end - begin) continue;
    stored[i] = (float4)(vload3(2 * n, plain), stored[i].w);
    stored[capacity + i] = (float4)(vload3(2 * n + 1, plain), 0.0f);
  }
}
