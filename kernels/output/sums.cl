// Reads splat's sums for finish.cl, a row of a block of SHRINK by SHRINK pixels at a time, as one
// vector.

#define INLINE static inline __attribute__((always_inline))
#if SHRINK == 8
#define ROW_OF(name) name##8
#define PAIRS_OF(name) name##16
#define LANES (0, 1, 2, 3, 4, 5, 6, 7)
#else
#define ROW_OF(name) name##4
#define PAIRS_OF(name) name##8
#define LANES (0, 1, 2, 3)
#endif
#if defined(__clang__) && __clang_major__ >= 11
#pragma clang diagnostic ignored "-Wpsabi"  // about passing wide vectors, which is all inlined
#endif
typedef ROW_OF(float) Floats;
typedef PAIRS_OF(uint) Sums;  // each pixel's particles and their heat

// Pixels past the end of the row are empty.
INLINE Sums sums_at(__global const uint* row, int column, int width) {
  if (column + SHRINK <= width) return PAIRS_OF(vload)(0, row + 2 * column);
  uint part[2 * SHRINK];
#pragma unroll 1
  for (int n = 0; n < 2 * SHRINK; ++n)
    part[n] = 2 * column + n < 2 * width ? row[2 * column + n] : 0;
  return PAIRS_OF(vload)(0, part);
}

INLINE bool has_particles(Sums sums) {
#if SHRINK == 8
  const ulong4 four = as_ulong4(sums.lo | sums.hi);
#else
  const ulong4 four = as_ulong4(sums);
#endif
  return (four.x | four.y | four.z | four.w) != 0;
}

#if DENOISED

// Each pixel's mean count and heat, as the upper halves of two floats.
typedef ROW_OF(uint) Means;

// The sums of the block's row, each with twice the weight of those to its left and right.
INLINE Sums with_sides(Sums middle, uint2 left, uint2 right) {
#if SHRINK == 8
  return (Sums)(left, middle.s01234567, middle.s89ab, middle.scd) + 2 * middle +
         (Sums)(middle.s23456789, middle.sabcd, middle.sef, right);
#else
  return (Sums)(left, middle.s0123, middle.s45) + 2 * middle +
         (Sums)(middle.s2345, middle.s67, right);
#endif
}

// With few particles in a pixel, their number is mostly chance. So it is blended with those of the
// eight pixels around and of the last pictures, which are in `means`. The more there are, the more
// a pixel is left as it is: half at `blend.y`. `blend.x` is the last pictures' share. It returns
// false if there is no light.
INLINE bool denoise(int4 size, __global const uint* sums, int row, int column, bool is_near_light,
                    float2 blend, __global Means* means, Floats* count, Floats* heat) {
  const Means before = *means;
  if (!is_near_light && !has_particles((Sums)(before, before))) return false;
  Sums own = 0, around = 0;
  if (is_near_light) {
    __global const uint2* line = (__global const uint2*)sums + (size_t)row * size.x;
    const int below = row > 0 ? -size.x : 0, above = row + 1 < size.y ? size.x : 0;
#define ROW_AT(offset) sums_at((__global const uint*)(line + offset), column, size.x)
#define STACKED(at) \
  ((uint)(at) < size.x ? line[below + (at)] + 2 * line[at] + line[above + (at)] : (uint2)(0))
    own = ROW_AT(0);
    around = with_sides(ROW_AT(below) + 2 * own + ROW_AT(above), STACKED(column - 1),
                        STACKED(column + SHRINK));
  }
  if (!has_particles(around | (Sums)(before, before))) return false;
  const float fresh = (1.0f - blend.x) / 16.0f;
  const Floats mean_count = ROW_OF(convert_float)(ROW_OF(as_int)(around.even)) * fresh +
                            ROW_OF(as_float)(before << 16) * blend.x;
  const Floats mean_heat =
      ROW_OF(convert_float)(around.odd) * fresh + ROW_OF(as_float)(before & 0xffff0000) * blend.x;
  // The cap lets what was bright fade soon.
  const Floats share = mean_count > 2.0f * blend.y ? 2.0f * blend.y / mean_count : 1.0f;
  const Means after = (ROW_OF(as_uint)(share * mean_count) + 0x8000) >> 16 |
                      (ROW_OF(as_uint)(share * mean_heat) + 0x8000 & 0xffff0000);
  *means = mean_count > 1e-4f * blend.y ? after : 0;
  // In a crowd the heat around may have wrapped, but there the pixel's own outweighs it.
  const Floats doubt = blend.y * blend.y / (mean_count * mean_count + blend.y * blend.y);
  *count = doubt * mean_count + (1.0f - doubt) * ROW_OF(convert_float)(ROW_OF(as_int)(own.even));
  *heat = doubt * mean_heat + (1.0f - doubt) * ROW_OF(convert_float)(own.odd);
  return true;
}

#endif
