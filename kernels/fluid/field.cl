// The water as a smooth field of voxels, for trace.cl. A voxel holds two amounts, the water in its
// low 16 bits and the foam in its high ones, so that one addition serves both.

#define FULL 2048  // a voxel of water at rest

typedef struct {
  int across, high, deep;
  Vector per_metre;
} Voxels;

#define VOXEL_ARGUMENTS int4 sides, float4 per_metre
#define VOXELS                                                           \
  {                                                                      \
    sides.x, sides.y, sides.z, { per_metre.x, per_metre.y, per_metre.z } \
  }

// The two voxels around a place along one axis, and how near it is to the second.
typedef struct {
  int first, second;
  float share;
} Pair;

INLINE Pair pair_at(float place, int side) {
  const float centred = between(place - 0.5f, 0.0f, side - 1);
  const int first = centred;
  const Pair pair = {first, first + 1 < side ? first + 1 : first, centred - first};
  return pair;
}

// Shares each particle out among eight voxels. `lead` is the time from the last step to the
// picture.
__kernel void splat(CHUNK_ARGUMENTS, uint count, VOXEL_ARGUMENTS, float amount, float lead,
                    __global uint* field) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float4 velocity = stored[capacity + i];
  const Vector at = plus_scaled(xyz_of(stored[i]), xyz_of(velocity), lead);
  const Pair x = pair_at(at.x * per_metre.x, sides.x), y = pair_at(at.y * per_metre.y, sides.y),
             z = pair_at(at.z * per_metre.z, sides.z);
  // Froth is partly air. It holds less of a surface, and shows as the particles' spray.
  amount *= 1.0f - (int)foam_of(velocity) * (0.45f / 255.0f);
#pragma unroll
  for (int corner = 0; corner < 8; ++corner) {
    const float share = (corner & 4 ? x.share : 1.0f - x.share) *
                        (corner & 2 ? y.share : 1.0f - y.share) *
                        (corner & 1 ? z.share : 1.0f - z.share);
    const uint water = (int)(share * amount * FULL + 0.5f);
    const int voxel =
        ((corner & 4 ? x.second : x.first) * sides.y + (corner & 2 ? y.second : y.first)) *
            sides.z +
        (corner & 1 ? z.second : z.first);
    atomic_add(field + voxel, water | water * foam_of(velocity) >> 8 << 16);
  }
}

// So that 16 times either amount still fits.
INLINE uint capped(uint voxel) {
  const uint water = voxel & 0xffff, foam = voxel >> 16;
  return (water < 4095 ? water : 4095) | (foam < 4095 ? foam : 4095) << 16;
}

// Blurs along the axis whose `side` voxels lie `stride` apart, mirrored at the walls. One work-item
// a voxel. If `spent` is given, it clears that for the next frame.
__kernel void smooth(uint voxels, uint side, uint stride, __global const uint* restrict from,
                     __global uint* restrict to, __global uint* restrict spent, uint clears) {
  const uint i = get_global_id(0);
  if (i >= voxels) return;
  const int place = i / stride % side;
  __global const uint* line = from + (i - place * stride);
  uint sum = 0x00080008;
#pragma unroll
  for (int offset = -2; offset <= 2; ++offset) {
    const int other = place + offset;
    const int mirrored = other < 0 ? -1 - other : (other < side ? other : 2 * side - 1 - other);
    sum += capped(line[mirrored * stride]) * (offset == 0 ? 6 : (offset * offset == 1 ? 4 : 1));
  }
  to[i] = sum >> 4 & 0x0fff0fff;
  if (clears) spent[i] = 0;
}

// The depth of the water over each voxel of the floor, in voxels. One work-item a column.
__kernel void sound(VOXEL_ARGUMENTS, __global const uint* restrict field,
                    __global float* restrict depths) {
  const uint i = get_global_id(0);
  if (i >= sides.x * sides.z) return;
  field += i / sides.z * sides.y * sides.z + i % sides.z;
  float sum = 0.0f;
  // The ramp leaves out the grain of the water's inside.
  for (int y = 0; y < sides.y; ++y)
    sum += between((int)(field[y * sides.z] & 0xffff) * (1.25f / FULL), 0.0f, 1.0f);
  depths[i] = sum;
}

// The light that reaches the floor from above. A crest is a lens, which gathers it.
__kernel void caustics(VOXEL_ARGUMENTS, __global const float* restrict depths,
                       __global float* restrict light) {
  const uint i = get_global_id(0);
  if (i >= sides.x * sides.z) return;
  const int x = i / sides.z, z = i % sides.z, far = sides.z > 64 ? 3 : 1;
  const float here = depths[i];
  const float around = depths[(x >= far ? x - far : x) * sides.z + z] +
                       depths[(x + far < sides.x ? x + far : x) * sides.z + z] +
                       depths[x * sides.z + (z >= far ? z - far : z)] +
                       depths[x * sides.z + (z + far < sides.z ? z + far : z)];
  const float focus = 1.0f + 0.25f * here * (around - 4.0f * here) / (far * far);
  light[i] = 0.3f + 0.7f * native_rsqrt((0.04f + focus * focus) / 1.04f);
}
