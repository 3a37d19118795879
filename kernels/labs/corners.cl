// FAST-9, a pixel a work-item: 9 pixels in a row of a ring of 16 are all brighter than the centre
// by more than `t`, or all darker. Each kernel writes a byte a pixel, 1 for a corner.
//
// Rows are `pitch` apart, a multiple of 64, and the picture has MARGIN spare bytes at each end. The
// launch covers whole rows of that pitch.

#define INLINE static inline __attribute__((always_inline))
#define ARGUMENTS __global uchar *restrict map, int width, int height, int pitch, int t
#define PIXELS __global const uchar* restrict pixels

// Applies EACH(index, dx, dy) to the ring, clockwise from the top.
// clang-format off
#define RING(EACH)                                                    \
  EACH(0, 0, -3)  EACH(1, 1, -3)   EACH(2, 2, -2)   EACH(3, 3, -1)    \
  EACH(4, 3, 0)   EACH(5, 3, 1)    EACH(6, 2, 2)    EACH(7, 1, 3)     \
  EACH(8, 0, 3)   EACH(9, -1, 3)   EACH(10, -2, 2)  EACH(11, -3, 1)   \
  EACH(12, -3, 0) EACH(13, -3, -1) EACH(14, -2, -2) EACH(15, -1, -3)
// clang-format on

INLINE bool has_ring(int x, int y, int width, int height) {
  return (x >= 3) & (y >= 3) & (x < width - 3) & (y < height - 3);
}

#define LOAD_LANE(i, dx, dy) lanes[i] = at[dy * pitch + dx];
INLINE int16 ring_at(__global const uchar* at, int pitch) {
  int lanes[16];
  RING(LOAD_LANE)
  return vload16(0, lanes);
}

// Sixteen arcs, each a chain of tests that stops at the first to fail.
#define ARC(a, b, c, d, e, f, g, h, i) \
  (on.s##a && on.s##b && on.s##c && on.s##d && on.s##e && on.s##f && on.s##g && on.s##h && on.s##i)
INLINE bool any_arc(int16 on) {
  return ARC(0, 1, 2, 3, 4, 5, 6, 7, 8) || ARC(1, 2, 3, 4, 5, 6, 7, 8, 9) ||
         ARC(2, 3, 4, 5, 6, 7, 8, 9, a) || ARC(3, 4, 5, 6, 7, 8, 9, a, b) ||
         ARC(4, 5, 6, 7, 8, 9, a, b, c) || ARC(5, 6, 7, 8, 9, a, b, c, d) ||
         ARC(6, 7, 8, 9, a, b, c, d, e) || ARC(7, 8, 9, a, b, c, d, e, f) ||
         ARC(8, 9, a, b, c, d, e, f, 0) || ARC(9, a, b, c, d, e, f, 0, 1) ||
         ARC(a, b, c, d, e, f, 0, 1, 2) || ARC(b, c, d, e, f, 0, 1, 2, 3) ||
         ARC(c, d, e, f, 0, 1, 2, 3, 4) || ARC(d, e, f, 0, 1, 2, 3, 4, 5) ||
         ARC(e, f, 0, 1, 2, 3, 4, 5, 6) || ARC(f, 0, 1, 2, 3, 4, 5, 6, 7);
}

// The usual first attempt.
__kernel void short_circuit(PIXELS, ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (y >= height) return;
  bool corner = false;
  if (has_ring(x, y, width, height)) {
    __global const uchar* at = pixels + MARGIN + y * pitch + x;
    const int16 ring = ring_at(at, pitch);
    corner = any_arc(ring > *at + t) || any_arc(ring < *at - t);
  }
  map[y * pitch + x] = corner;
}

// The first attempt's loads and store, with a sum in place of its tests.
#define ADD_LANE(i, dx, dy) sum += at[dy * pitch + dx];
__kernel void without_tests(PIXELS, ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (y >= height) return;
  int sum = 0;
  if (has_ring(x, y, width, height)) {
    __global const uchar* at = pixels + MARGIN + y * pitch + x;
    sum = *at;
    RING(ADD_LANE)
  }
  map[y * pitch + x] = sum;
}

// The first attempt's tests, on a ring that is made up from the coordinates. It has a little grain
// and, as in most of a picture, no corner; the compiler cannot know that.
__kernel void without_loads(PIXELS, ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (y >= height) return;
  bool corner = false;
  if (has_ring(x, y, width, height)) {
    const int centre = x + y, grain = min(t, 3);
    const int16 ring =
        centre + ((x * y + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)) & grain);
    corner = any_arc(ring > centre + t) || any_arc(ring < centre - t);
  }
  map[y * pitch + x] = corner;
}

// The same launch, and nothing else.
__kernel void empty(PIXELS, ARGUMENTS) {}

// No branch: go one and a half times round, counting how many in a row have passed.
#define COUNT_LANE(i, dx, dy)                      \
  if (i < lanes) {                                 \
    const int value = at[dy * pitch + dx];         \
    brighter = (brighter + 1) * (value > *at + t); \
    darker = (darker + 1) * (value < *at - t);     \
    corner |= (brighter | darker) >= 9;            \
  }
__kernel void running_count(PIXELS, ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (y >= height) return;
  int corner = 0;
  if (has_ring(x, y, width, height)) {
    __global const uchar* at = pixels + MARGIN + y * pitch + x;
    int brighter = 0, darker = 0, lanes = 16;
    RING(COUNT_LANE)
    lanes = 8;
    RING(COUNT_LANE)
  }
  map[y * pitch + x] = corner;
}

// The ring twice over in one word; each shift doubles the length of the runs that survive.
INLINE bool nine_in_a_row(uint ring) {
  const uint twice = ring | ring << 16;
  uint run = twice & twice >> 1;
  run &= run >> 2;
  run &= run >> 4;
  return (run & twice >> 8) != 0;
}

// These two work on whatever PIXEL(dx, dy) reads, and on `high` and `low`. Any 9 in a row include
// one of each pair of opposites, so four pixels rule out most of a picture.
#define MASK_LANE(i, dx, dy)               \
  {                                        \
    const int value = PIXEL(dx, dy);       \
    brighter |= (uint)(value > high) << i; \
    darker |= (uint)(value < low) << i;    \
  }
#define STANDS_OUT(dx, dy) ((uint)(PIXEL(dx, dy) - low) > (uint)(high - low))
#define MAY_BE_CORNER \
  ((STANDS_OUT(0, -3) | STANDS_OUT(0, 3)) & (STANDS_OUT(3, 0) | STANDS_OUT(-3, 0)))

// A bit for each pixel of the ring.
#define PIXEL(dx, dy) at[dy * pitch + dx]
__kernel void bit_masks(PIXELS, ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (y >= height) return;
  uint brighter = 0, darker = 0;
  if (has_ring(x, y, width, height)) {
    __global const uchar* at = pixels + MARGIN + y * pitch + x;
    const int high = *at + t, low = *at - t;
    RING(MASK_LANE)
  }
  map[y * pitch + x] = nine_in_a_row(brighter) | nine_in_a_row(darker);
}

// Bit masks, but only where the top, bottom, left and right of the ring allow a corner.
__kernel void early_rejection(PIXELS, ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (y >= height) return;
  bool corner = false;
  if (has_ring(x, y, width, height)) {
    __global const uchar* at = pixels + MARGIN + y * pitch + x;
    const int high = *at + t, low = *at - t;
    if (MAY_BE_CORNER) {
      uint brighter = 0, darker = 0;
      RING(MASK_LANE)
      corner = nine_in_a_row(brighter) | nine_in_a_row(darker);
    }
  }
  map[y * pitch + x] = corner;
}

// Early rejection, after the work-group has copied its pixels and their border to local memory.
#undef PIXEL
#define PIXEL(dx, dy) tile[row + 3 + dy][column + 3 + dx]
__kernel void local_tile(PIXELS, ARGUMENTS) {
  __local uchar tile[GROUP_HEIGHT + 6][GROUP_WIDTH + 6];
  const int x = get_global_id(0), y = get_global_id(1);
  const int column = get_local_id(0), row = get_local_id(1);
  for (int down = row; down < GROUP_HEIGHT + 6; down += GROUP_HEIGHT) {
    const int from = MARGIN + clamp(y - row + down - 3, 0, height - 1) * pitch + x - column - 3;
    for (int across = column; across < GROUP_WIDTH + 6; across += GROUP_WIDTH)
      tile[down][across] = pixels[from + across];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int high = PIXEL(0, 0) + t, low = PIXEL(0, 0) - t;
  bool corner = false;
  if (has_ring(x, y, width, height) && MAY_BE_CORNER) {
    uint brighter = 0, darker = 0;
    RING(MASK_LANE)
    corner = nine_in_a_row(brighter) | nine_in_a_row(darker);
  }
  if (y < height) map[y * pitch + x] = corner;
}

#if IMAGES

// Early rejection, through the texture cache.
#undef PIXEL
#define PIXEL(dx, dy) (int)read_imageui(image, (int2)(x + dx, y + dy)).x
__kernel void from_image(__read_only image2d_t image, ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (y >= height) return;
  bool corner = false;
  if (has_ring(x, y, width, height)) {
    const int centre = PIXEL(0, 0), high = centre + t, low = centre - t;
    if (MAY_BE_CORNER) {
      uint brighter = 0, darker = 0;
      RING(MASK_LANE)
      corner = nine_in_a_row(brighter) | nine_in_a_row(darker);
    }
  }
  map[y * pitch + x] = corner;
}

#endif
