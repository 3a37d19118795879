// For the kernels that finish the picture, which OpenGL then only shows. It is rows of 0xAARRGGBB
// from the top. The macros take a float or a vector of them.

// FrameInput::camera:
//   s012              the eye
//   s456, s89a, scde  take (column, row, 1) to the way from it, of depth 1
//   s3, s7, sb        the depth of the origin, the gain, and a pixel's angle
//   sf                what the projection makes of a depth of 1
#define WAY_ALONG(first, second, third) \
  (camera.first * (column + 0.5f) + (camera.second * (row + 0.5f) + camera.third))

// Up to six colours; then 0 if it fades to black, else 1; then their number less one.
#define PALETTE_ARGUMENTS float8 reds, float8 greens, float8 blues

// In this form each is one instruction on x86, and not a branch. A NaN gives `limit`.
#define NO_LESS_THAN(limit, value) ((value) > (limit) ? (value) : (limit))
#define NO_MORE_THAN(limit, value) ((value) < (limit) ? (value) : (limit))
#define ZERO_TO_ONE(value) NO_MORE_THAN(1.0f, NO_LESS_THAN(0.0f, value))

// One channel at a heat from 0 to 1. With no table to look up, it works on vectors.
#define PALETTE_AT(channel, heat)                                          \
  ((channel.s0 + (channel.s1 - channel.s0) * ZERO_TO_ONE(heat * reds.s7) + \
    (channel.s2 - channel.s1) * ZERO_TO_ONE(heat * reds.s7 - 1.0f) +       \
    (channel.s3 - channel.s2) * ZERO_TO_ONE(heat * reds.s7 - 2.0f) +       \
    (channel.s4 - channel.s3) * ZERO_TO_ONE(heat * reds.s7 - 3.0f) +       \
    (channel.s5 - channel.s4) * ZERO_TO_ONE(heat * reds.s7 - 4.0f)) *      \
   ZERO_TO_ONE(heat * 6.0f + reds.s6))

// Reinhard's curve, with a gamma of 2.
#define TONE_MAPPED(light) native_sqrt((light) / (1.0f + (light)))

// From 0 to 65535. A step's worth of this noise hides the bands of dark gradients.
#define DITHER_AT(column, row) (((column)*49472u + ((row)*37345u + 43408u)) & 65535u)

// From channels of 0 to 1. `Ints` converts to as many ints.
#define PACKED_PIXEL(Ints, red, green, blue, dither)                                         \
  (-0x1000000 | Ints((red)*254.9f + (dither)) << 16 | Ints((green)*254.9f + (dither)) << 8 | \
   Ints((blue)*254.9f + (dither)))

// As many of them as there is `room` for.
static inline __attribute__((always_inline)) void store_eight(int8 pixels, __global int* to,
                                                              int room) {
  if (room >= 8) {
    vstore8(pixels, 0, to);
  } else {
    int part[8];
    vstore8(pixels, 0, part);
    for (int n = 0; n < room; ++n) to[n] = part[n];
  }
}
