// Shows a job's image, or its buffer of two dimensions. One work-item takes eight pixels of a row
// of the window.

#if defined(__clang__) && __clang_major__ >= 11
#pragma clang diagnostic ignored "-Wpsabi"  // about passing wide vectors, which is all inlined
#endif
#define AROUND 0xff030306

// Eight elements of a row.
#define EIGHT(value, row, columns)                                     \
  (float8)(ONE(value, row + columns.s0), ONE(value, row + columns.s1), \
           ONE(value, row + columns.s2), ONE(value, row + columns.s3), \
           ONE(value, row + columns.s4), ONE(value, row + columns.s5), \
           ONE(value, row + columns.s6), ONE(value, row + columns.s7))
#define ONE(value, index) value(from0, from1, from2, from3, index)
#define READER(name, number) \
  static inline __attribute__((always_inline)) float name(SOURCES, size_t i) { return number; }
READER(red_at, TINT_0)
READER(green_at, TINT_1)
READER(blue_at, TINT_2)

// `place` has the window's pixel of the top left corner, and then the elements in one pixel.
// `range` has the value that is black, how fast it rises from there, and the gain.
__kernel void paint(SOURCES, int2 size, int2 window, int hidden, float4 place, float4 range,
                    PALETTE_ARGUMENTS, __global int* restrict picture) {
  const int runs = (window.x - hidden + 7) / 8;
  const int row = (uint)get_global_id(0) / runs,
            column = ((uint)get_global_id(0) - row * runs) * 8 + hidden;
  if (row >= window.y) return;
  picture += row * window.x + column;
  const float8 x = ((float8)(0, 1, 2, 3, 4, 5, 6, 7) + (column + 0.5f - place.x)) * place.z;
  const float y = (row + 0.5f - place.y) * place.z;
  if (!(y >= 0.0f && y < size.y && x.s7 >= 0.0f && x.s0 < size.x)) {
    store_eight((int8)AROUND, picture, window.x - column);
    return;
  }

  // Bilinear, but close up each element is a square with a soft edge.
  const float8 across = NO_MORE_THAN(size.x - 1.0f, NO_LESS_THAN(0.0f, x - 0.5f));
  const float down = NO_MORE_THAN(size.y - 1.0f, NO_LESS_THAN(0.0f, y - 0.5f));
  const int8 left = convert_int8(across), right = NO_MORE_THAN(size.x - 1, left + 1);
  const int upper = (int)down * size.x, lower = min((int)down + 1, size.y - 1) * size.x;
  const float sharpness = NO_LESS_THAN(1.0f, 0.25f / place.z);
  const float8 to_right = ZERO_TO_ONE((across - convert_float8(left) - 0.5f) * sharpness + 0.5f);
  const float to_lower = ZERO_TO_ONE((down - (int)down - 0.5f) * sharpness + 0.5f);
  float8 channels[3];
#pragma unroll
  for (int channel = 0; channel < (COLOURED ? 3 : 1); ++channel) {
    float8 sum = 0.0f;
#pragma unroll
    for (int corner = 0; corner < 4; ++corner) {
      const int start = corner & 2 ? lower : upper;
      const int8 columns = corner & 1 ? right : left;
      float8 value = !COLOURED      ? EIGHT(tint_at, start, columns)
                     : channel == 0 ? EIGHT(red_at, start, columns)
                     : channel == 1 ? EIGHT(green_at, start, columns)
                                    : EIGHT(blue_at, start, columns);
      value = (value - range.x) * range.y;
      sum += ZERO_TO_ONE(value) * (corner & 1 ? to_right : 1.0f - to_right) *
             (corner & 2 ? to_lower : 1.0f - to_lower);
    }
    channels[channel] = sum;
  }
#if COLOURED
#define SHOWN(channel, colours) NO_MORE_THAN(1.0f, channels[channel] * native_sqrt(range.z))
#else
  const float8 heat = channels[0], light = range.z * heat * (1.0f + 3.0f * heat);
#define SHOWN(channel, colours) TONE_MAPPED(NO_LESS_THAN(0.0f, PALETTE_AT(colours, heat) * light))
#endif
  const int8 pixels =
      PACKED_PIXEL(convert_int8, SHOWN(0, reds), SHOWN(1, greens), SHOWN(2, blues), 0.5f);
  store_eight(x >= 0.0f && x < (float)size.x ? pixels : (int8)AROUND, picture, window.x - column);
}
