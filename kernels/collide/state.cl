// Setting up and measuring the spheres of collide.cl.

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
  stored[i] = numbered(clamp(at, radius - 1.0f, 1.0f - radius), i, count);
  stored[capacity + i] = 0.0f;
}

// Each of `shares` work-items adds up the contacts and the speeds of its share of the spheres, and
// finds their deepest overlap.
__kernel void tally(CHUNK_ARGUMENTS, uint count, uint shares, __global float4* sums) {
  if (get_global_id(0) >= shares) return;
  float4 sum = 0.0f;
  for (uint i = get_global_id(0); i < count; i += shares) {
    const float4 velocity = stored[capacity + i];
    sum.xy += (float2)(floor(velocity.w), length(velocity.xyz));
    sum.z = fmax(sum.z, 2.0f * (velocity.w - floor(velocity.w)));
  }
  sums[get_global_id(0)] = sum;
}
