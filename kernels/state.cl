// How particles are stored.
//   full:    six planes of floats, 24 bytes a particle, and a plane for each spare
//   compact: one uint4 of six 21-bit fixed-point numbers, 16 bytes a particle
// Neither holds an age: that follows from the index and the step (see schedule.cl).

#if COMPACT

typedef uint4 Fetched;

// Floats from 256 to 320 are 2^-15 apart. So adding 288 rounds a value in (-32, 32) to that grid
// and leaves it in the low 21 bits, with no conversion instruction in either direction.
#define GRID_BIAS 288.0f
#define GRID_EXPONENT 0x43800000u
#define GRID_MASK 0x1fffffu
#define GRID_LIMIT 31.999f

INLINE float3 from_grid(uint3 bits) { return as_float3(bits | GRID_EXPONENT) - GRID_BIAS; }
INLINE uint3 to_grid(float3 value) { return as_uint3(value + GRID_BIAS) & GRID_MASK; }

// x, y and z each hold a position and the low 11 bits of a velocity; w holds the three high tens.
INLINE Particle decode(Fetched bits) {
  const uint3 high = (uint3)(bits.w << 11, bits.w << 1, bits.w >> 9) & 0x1ff800u;
  return particle_of(from_grid(bits.xyz & GRID_MASK), from_grid(bits.xyz >> 21 | high));
}

INLINE Fetched read_state(Chunk chunk, size_t i) { return chunk.stored[i]; }

INLINE void write_state(Chunk chunk, size_t i, Particle p) {
  float3 position = position_of(p);
  float3 velocity = velocity_of(p);
  const float3 largest = fmax(fabs(position), fabs(velocity));
  if (fmax(fmax(largest.x, largest.y), largest.z) > GRID_LIMIT) {
    chunk.faults[FAULT_RANGE] = 0;
    position = clamp(position, -GRID_LIMIT, GRID_LIMIT);
    velocity = clamp(velocity, -GRID_LIMIT, GRID_LIMIT);
  }
  const uint3 bits = to_grid(velocity);
  const uint3 high = bits & 0x1ff800u;
  chunk.stored[i] =
      (uint4)(to_grid(position) | bits << 21, high.x >> 11 | high.y >> 1 | high.z << 9);
}

#else

typedef Particle Fetched;

INLINE Particle decode(Fetched p) { return p; }

// Planes, so that neighbouring work-items read neighbouring floats: a GPU coalesces them and a CPU
// loads them as one vector.
INLINE Fetched read_state(Chunk chunk, size_t i) {
  __global const float* at = chunk.stored + i;
  const size_t plane = chunk.capacity;
  Particle p = {at[0], at[plane], at[2 * plane], at[3 * plane], at[4 * plane], at[5 * plane]};
#if EMBERS_SPARES
#pragma unroll
  for (int n = 0; n < EMBERS_SPARES; ++n) p.spare[n] = at[(6 + n) * plane];
#endif
  return p;
}

INLINE void write_state(Chunk chunk, size_t i, Particle p) {
  __global float* at = chunk.stored + i;
  const size_t plane = chunk.capacity;
  at[0] = p.x;
  at[plane] = p.y;
  at[2 * plane] = p.z;
  at[3 * plane] = p.vx;
  at[4 * plane] = p.vy;
  at[5 * plane] = p.vz;
#if EMBERS_SPARES
#pragma unroll
  for (int n = 0; n < EMBERS_SPARES; ++n) at[(6 + n) * plane] = p.spare[n];
#endif
}

#endif

INLINE Fetched fetch(Chunk chunk, size_t i) {
  return read_state(chunk, in_bounds(chunk, i, i, chunk.capacity) ? i : 0);
}

INLINE Particle load(Chunk chunk, size_t i) { return decode(fetch(chunk, i)); }

INLINE void store(Chunk chunk, size_t i, Particle p) {
  check_finite(chunk, i, p.x + p.y + p.z + p.vx + p.vy + p.vz);
  if (in_bounds(chunk, i, i, chunk.capacity)) write_state(chunk, i, p);
}

#if !EMBERS_EXPERIMENT
// To and from the host's six floats a particle. One work-item a particle.
__kernel void export_particles(CHUNK_ARGUMENTS, uint begin, uint end, __global float* plain) {
  const Chunk chunk = CHUNK;
  const size_t n = get_global_id(0);
  if (begin + n >= end) return;
  const Particle p = load(chunk, begin + n);
  vstore3(position_of(p), 2 * n, plain);
  vstore3(velocity_of(p), 2 * n + 1, plain);
}

__kernel void import_particles(CHUNK_ARGUMENTS, uint begin, uint end, __global const float* plain) {
  const Chunk chunk = CHUNK;
  const size_t n = get_global_id(0);
  if (begin + n >= end) return;
  store(chunk, begin + n, particle_of(vload3(2 * n, plain), vload3(2 * n + 1, plain)));
}
#endif
