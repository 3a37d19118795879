// FAST-9 with several pixels a work-item. It follows corners.cl, and shares its arguments.

#define COMPASS(EACH) EACH(0, 0, -3) EACH(4, 3, 0) EACH(8, 0, 3) EACH(12, -3, 0)

// Whether 9 in a row of on[16] are set, lane by lane. Only every other run of 8 is needed: with the
// pixel before it or the pixel after, those make up all 16 arcs.
#define DEFINE_ARCS(name, Lanes)                                                           \
  INLINE Lanes name(const Lanes* on) {                                                     \
    Lanes two[8], four[8], any = 0;                                                        \
    _Pragma("unroll") for (int i = 0; i < 8; ++i) two[i] = on[2 * i] & on[2 * i + 1];      \
    _Pragma("unroll") for (int i = 0; i < 8; ++i) four[i] = two[i] & two[(i + 1) & 7];     \
    _Pragma("unroll") for (int i = 0; i < 8; ++i) {                                        \
      any |= four[i] & four[(i + 2) & 7] & (on[(2 * i + 15) & 15] | on[(2 * i + 8) & 15]); \
    }                                                                                      \
    return any;                                                                            \
  }
DEFINE_ARCS(arcs_of_four, uint)
DEFINE_ARCS(arcs_of_sixteen, char16)

// Four bytes in a word, compared at once. Bit 7 of each byte says whether a > b; the rest is noise.
#define LOW_BITS 0x7f7f7f7fu
INLINE uint above(uint a, uint b) {
  const uint carry = (a & LOW_BITS) + (~b & LOW_BITS);
  return (a & ~b) | ((a | ~b) & carry);
}

// The four pixels `dx` along from an aligned word, from aligned loads alone.
INLINE uint word_at(__global const uint* at, int dx) {
  if (dx == 0) return at[0];
  return dx > 0 ? at[0] >> 8 * dx | at[1] << (32 - 8 * dx)
                : at[0] << -8 * dx | at[-1] >> (32 + 8 * dx);
}

// Four pixels in one 32-bit word, which is what a GPU's lanes hold. It assumes little-endian bytes.
#define WORD_LANE(i, dx, dy)                         \
  {                                                  \
    const uint value = word_at(at + dy * words, dx); \
    brighter[i] = above(value, high);                \
    darker[i] = above(low, value);                   \
  }
__kernel void four_pixels(PIXELS, ARGUMENTS) {
  // Intel's CPU runtime vectorises this wrongly if the word is worked out again as x / 4.
  const int word = get_global_id(0), x = 4 * word, y = get_global_id(1), words = pitch / 4;
  if (y >= height || x >= pitch) return;
  uint corners = 0;
  if (y >= 3 && y < height - 3) {
    __global const uint* at = (__global const uint*)(pixels + MARGIN) + y * words + word;
    const uint steps = t * 0x01010101u, centre = *at;
    const uint over = (above(centre, ~steps) >> 7 & 0x01010101u) * 255;
    const uint under = (above(steps, centre) >> 7 & 0x01010101u) * 255;
    const uint high = ((centre & ~over) + (steps & ~over)) | over;
    const uint low = (centre & ~under) - (steps & ~under);
    uint brighter[16], darker[16];
    COMPASS(WORD_LANE);
    const uint possible = ((brighter[0] | brighter[8]) & (brighter[4] | brighter[12])) |
                          ((darker[0] | darker[8]) & (darker[4] | darker[12]));
    if ((possible & ~LOW_BITS) != 0) {
      RING(WORD_LANE)
      corners = (arcs_of_four(brighter) | arcs_of_four(darker)) >> 7 & 0x01010101u;
      if (x == 0) corners &= 0xff000000u;
      if (x + 4 > width - 3) corners &= x < width - 3 ? (1u << 8 * (width - 3 - x)) - 1 : 0;
    }
  }
  ((__global uint*)map)[y * words + word] = corners;
}

// Sixteen pixels in a vector, which is what a CPU's registers hold. PoCL turns vload16, min and
// add_sat into far slower code than these.
typedef struct __attribute__((packed)) {
  uchar16 lanes;
} Unaligned;
#define AT(dx, dy) ((__global const Unaligned*)(at + dy * pitch + dx))->lanes
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

// Whether two pairs of opposites each have a pixel that stands out, in the same direction.
INLINE bool pairs_allow(uchar16 a, uchar16 opposite_a, uchar16 b, uchar16 opposite_b, uchar16 high,
                        uchar16 low) {
  const uchar16 bright = LESSER(GREATER(a, opposite_a), GREATER(b, opposite_b));
  const uchar16 dark = GREATER(LESSER(a, opposite_a), LESSER(b, opposite_b));
  const ulong2 beyond = as_ulong2((GREATER(bright, high) - high) | (GREATER(dark, low) - dark));
  return (beyond.x | beyond.y) != 0;
}

// A CPU compares signed bytes in one instruction, and unsigned ones in three.
#define SIGNED(lanes) as_char16((lanes) ^ (uchar)128)
#define VECTOR_LANE(i, dx, dy)                     \
  brighter[i] = SIGNED(AT(dx, dy)) > SIGNED(high); \
  darker[i] = SIGNED(AT(dx, dy)) < SIGNED(low);
__kernel void sixteen_pixels(PIXELS, ARGUMENTS) {
  const int x = 16 * get_global_id(0), y = get_global_id(1);
  if (y >= height || x >= pitch) return;
  char16 corners = 0;
  if (y >= 3 && y < height - 3) {
    __global const uchar* at = pixels + MARGIN + y * pitch + x;
    const uchar16 centre = AT(0, 0), step = (uchar)t;
    const uchar16 high = LESSER(centre, ~step) + step, low = GREATER(centre, step) - step;
    if (pairs_allow(AT(0, -3), AT(0, 3), AT(3, 0), AT(-3, 0), high, low) &&
        pairs_allow(AT(2, -2), AT(-2, 2), AT(2, 2), AT(-2, -2), high, low)) {
      char16 brighter[16], darker[16];
      RING(VECTOR_LANE)
      const char16 lane = (char16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      const char first = x == 0 ? 3 : 0, end = clamp(width - 3 - x, 0, 16);
      corners = (arcs_of_sixteen(brighter) | arcs_of_sixteen(darker)) & (lane >= first) &
                (lane < end) & (char)1;
    }
  }
  *(__global char16*)(map + y * pitch + x) = corners;
}
