// Setting up, reading and writing the spheres that collide.cl stores, whatever their present order.

// A number is kept with this added, so that its bits are an ordinary float, which any move keeps.
#define NUMBER_BIAS 0x40000000u
#define NO_SPHERE 0x7f000000u

INLINE uint number_of(float4 position) { return as_uint(position.w) - NUMBER_BIAS; }

// Sphere `number` starts in this layer of a lattice that fills the box from one wall.
INLINE uint layer_of(uint number, uint lattice) { return number / lattice % lattice; }

// One work-item a slot, padding included.
__kernel void place(CHUNK_ARGUMENTS, uint count, uint lattice, float radius, uint seed) {
  const uint i = get_global_id(0);
  if (i >= capacity) return;
  uint random = scramble(i ^ scramble(seed));
  const float3 cell = (float3)(i / lattice / lattice, layer_of(i, lattice), i % lattice);
  float3 jitter;
  jitter.x = next_random(&random);
  jitter.y = next_random(&random);
  jitter.z = next_random(&random);
  const float3 at = (cell + 0.5f) * (2.0f / lattice) - 1.0f + (jitter - 0.5f) * (0.1f * radius);
  stored[i] = (float4)(clamp(at, radius - 1.0f, 1.0f - radius),
                       as_float(i < count ? i + NUMBER_BIAS : NO_SPHERE));
  stored[capacity + i] = 0.0f;
}

// To and from the host's six floats for spheres [begin, end), which may be in any slot.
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

// Each of `shares` work-items adds up the contacts and the speeds of its share of the spheres.
__kernel void tally(CHUNK_ARGUMENTS, uint count, uint shares, __global float2* sums) {
  if (get_global_id(0) >= shares) return;
  float2 sum = 0.0f;
  for (uint i = get_global_id(0); i < count; i += shares)
    sum += (float2)(stored[capacity + i].w, length(stored[capacity + i].xyz));
  sums[get_global_id(0)] = sum;
}
