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

// Pixels past an end of the row are empty.
INLINE Sums sums_at(__global const uint* row, int column, int width) {
  if (column >= 0 && column + SHRINK <= width) return PAIRS_OF(vload)(0, row + 2 * column);
  uint part[2 * SHRINK];
  for (int n = 0; n < 2 * SHRINK; ++n)
    part[n] = (uint)(2 * column + n) < 2 * width ? row[2 * column + n] : 0;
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

INLINE Sums sums_along(__global const uint* row, int column, int width) {
  return sums_at(row, column - 1, width) + 2 * sums_at(row, column, width) +
         sums_at(row, column + 1, width);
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
    const int stride = 2 * size.x;
    sums += (size_t)row * stride;
    own = sums_at(sums, column, size.x);
    around = sums_along(sums - (row > 0) * stride, column, size.x) +
             2 * sums_along(sums, column, size.x) +
             sums_along(sums + (row + 1 < size.y) * stride, column, size.x);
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
