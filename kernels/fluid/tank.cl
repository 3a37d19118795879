// The tank and what stands in it, in metres from its lower corner, and the water's state.

typedef struct {
  Vector size;
  float spacing;  // between particles at rest
  Vector ball;
  float ball_radius;
  float block_x, block_half_length, block_half_depth, block_top;  // it stands at half the depth
  float paddle;                                                   // the wall of least x
  float spout_x, spout_y, spout_radius;
} Tank;

// From `float16 tank`.
#define TANK                                                                                      \
  {                                                                                               \
    {tank.s0, tank.s1, tank.s2}, tank.s3, {tank.s4, tank.s5, tank.s6}, tank.s7, tank.s8, tank.s9, \
        tank.sa, tank.sb, tank.sc, tank.sd, tank.se, tank.sf                                      \
  }

INLINE Vector xyz_of(float4 value) { return vector_of(value.x, value.y, value.z); }

// Not a number becomes `low`.
INLINE float between(float value, float low, float high) {
  return value > low ? (value < high ? value : high) : low;
}

// A velocity's fourth float is the density over that at rest, with the foam in its last 8 bits. So
// one load gets all that a neighbour needs.
INLINE float marks(float density, uint foam) {
  return as_float((as_uint(density) + 128 & ~255u) | foam);
}
INLINE float density_of(float4 velocity) { return as_float(as_uint(velocity.w) & ~255u); }
INLINE uint foam_of(float4 velocity) { return as_uint(velocity.w) & 255; }

// Fills a column `width` wide from the floor up, `across` by `deep` particles to a layer. Each
// metre of water overhead squeezes it by `squeeze`. One work-item a slot, padding included.
__kernel void place(CHUNK_ARGUMENTS, uint count, float16 tank, uint across, uint deep, float width,
                    float squeeze, uint seed) {
  const Tank t = TANK;
  const uint i = get_global_id(0);
  if (i >= capacity) return;
  uint random = scramble(i ^ scramble(seed));
  float3 cell = (float3)(i / deep % across, i / deep / across, i % deep) + 0.49f;
  cell.x += 0.02f * next_random(&random);
  cell.y += 0.02f * next_random(&random);
  cell.z += 0.02f * next_random(&random);
  const float step_x = width / across, step_z = t.size.z / deep;
  // A lattice feels as crowded as flowing water that is 1.2% denser.
  const float step_y = 1.012f * t.spacing * t.spacing * t.spacing / (step_x * step_z);
  const float y = cell.y * step_y, top = step_y * count / (across * deep);
  const float settled = y - squeeze * y * positive(top - 0.5f * y);
  stored[i] = numbered((float3)(cell.x * step_x, between(settled, 0.0f, t.size.y), cell.z * step_z),
                       i, count);
  stored[capacity + i] = (float4)(0.0f, 0.0f, 0.0f, marks(1.0f, 0));
}

// Each of `shares` work-items adds up its share's compression, speed, neighbours and energy for a
// kilogram. `slices` counts the particles along the tank.
__kernel void tally(CHUNK_ARGUMENTS, uint count, float16 tank, float4 gravity, float sound_speed,
                    __global const uint4* lists, uint shares, __global float4* sums,
                    __global uint* slices) {
  const Tank t = TANK;
  if (get_global_id(0) >= shares) return;
  float4 sum = 0.0f;
  for (uint i = get_global_id(0); i < count; i += shares) {
    const Vector at = xyz_of(stored[i]), velocity = xyz_of(stored[capacity + i]);
    const float squeezed = positive(density_of(stored[capacity + i]) - 1.0f);
    const float spring = sound_speed * squeezed;
    const uint neighbours = LIST_LENGTH(lists, capacity, i);
    sum +=
        (float4)(squeezed, native_sqrt(inner(velocity, velocity)), neighbours,
                 0.5f * (inner(velocity, velocity) + spring * spring) - inner(xyz_of(gravity), at));
    atomic_inc(slices + (int)between(at.x / t.size.x * shares, 0.0f, shares - 1));
  }
  sums[get_global_id(0)] = sum;
}
