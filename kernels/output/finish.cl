// Turns splat's sums into the picture: colour, glow, floor and tone mapping. shaders/ does the same
// for points. This is a program of its own, so no edit or debug build of a scene touches it.
//
// The glow starts from blocks of SHRINK by SHRINK pixels.

#if DEVELOPED

// With effects, `sums` is what develop.cl leaves: a plane of floats for each of red, green and
// blue.
typedef float Canvas;
INLINE size_t light_place(int4 size, int channel, int row, int column) {
  return ((size_t)channel * (size.y + 2 * MARGIN) + row + MARGIN) * (size.z * SHRINK + 2 * MARGIN) +
         column + MARGIN;
}
#define LIGHT_AT(channel, row, column) \
  ROW_OF(vload)(0, sums + light_place(size, channel, row, column))

INLINE float4 block_light(int4 size, PALETTE_ARGUMENTS, __global const Canvas* sums, int top,
                          int left) {
  float totals[3];
  for (int channel = 0; channel < 3; ++channel) {
    Floats lanes = 0.0f;
    for (int row = top; row < top + SHRINK; ++row) lanes += LIGHT_AT(channel, row, left);
#if SHRINK == 8
    const float4 four = lanes.lo + lanes.hi;
#else
    const float4 four = lanes;
#endif
    totals[channel] = four.x + four.y + four.z + four.w;
  }
  return (float4)(totals[0], totals[1], totals[2], 0.0f);
}

#else

typedef uint Canvas;

INLINE float4 block_light(int4 size, PALETTE_ARGUMENTS, __global const Canvas* sums, int top,
                          int left) {
  PAIRS_OF(float) lanes = 0.0f;
  for (int row = top; row < top + SHRINK && row < size.y; ++row)
    lanes += PAIRS_OF(convert_float)(sums_at(sums + 2 * (size_t)row * size.x, left, size.x));
#if SHRINK == 8
  const float4 four = (lanes.s0123 + lanes.s4567) + (lanes.s89ab + lanes.scdef);
#else
  const float4 four = lanes.lo + lanes.hi;
#endif
  const float count = four.x + four.z;
  if (count == 0.0f) return 0.0f;
  const float heat = (four.y + four.w) / (255.0f * count);
  return (float4)(PALETTE_AT(reds, heat), PALETTE_AT(greens, heat), PALETTE_AT(blues, heat), 0.0f) *
         count;
}

#endif

// One work-item a block. `size` is the picture's and then the blocks'.
__kernel void reduce_light(int4 size, PALETTE_ARGUMENTS, float gain,
                           __global const Canvas* restrict sums, __global float4* restrict glow) {
  const int i = get_global_id(0), top = i / size.z * SHRINK, left = i % size.z * SHRINK;
  if (top >= size.y) return;
  const float4 light = block_light(size, reds, greens, blues, sums, top, left) *
                       (gain / (min(size.x - left, SHRINK) * min(size.y - top, SHRINK)));
  // The cap keeps the nozzle from flooding the picture.
  glow[i] = light / (1.0f + (light.x > light.z ? light.x : light.z) / 24.0f);
}

// A level of the glow's pyramid is an int4: where it starts, its width and its height.
INLINE float4 bilinear(__global const float4* glow, int4 level, float x, float y) {
  x = NO_MORE_THAN(level.y - 1.0f, NO_LESS_THAN(0.0f, x - 0.5f));
  y = NO_MORE_THAN(level.z - 1.0f, NO_LESS_THAN(0.0f, y - 0.5f));
  const int column = x, row = y;
  __global const float4* at = glow + level.x + row * level.y + column;
  const int right = column + 1 < level.y, up = row + 1 < level.z ? level.y : 0;
  const float4 lower = at[0] + (at[right] - at[0]) * (x - column);
  const float4 upper = at[up] + (at[up + right] - at[up]) * (x - column);
  return lower + (upper - lower) * (y - row);
}

// Blurs one level into another, which keeps a share `kept` of its own. One work-item a texel.
__kernel void blur_glow(int4 from, int4 to, float kept, __global float4* glow) {
  const int i = get_global_id(0);
  if (i >= to.y * to.z) return;
  const float x = (i % to.y + 0.5f) * from.y / to.y, y = (i / to.y + 0.5f) * from.z / to.z;
  // The centre and a ring. Taps on a square would make the glow square.
  float4 sum = 2.0f * bilinear(glow, from, x, y);
  float2 tap = (float2)(1.3f, 0.0f);
#pragma unroll
  for (int turn = 0; turn < 8; ++turn) {
    sum += bilinear(glow, from, x + tap.x, y + tap.y);
    tap = M_SQRT1_2_F * (float2)(tap.x - tap.y, tap.x + tap.y);
  }
  sum *= 0.1f * (1.0f - kept);
  glow[to.x + i] = kept > 0.0f ? sum + kept * glow[to.x + i] : sum;
}

// All that is smooth, in place of the first level: the glow, the floor and the night behind them.
// It is tone-mapped, and w says whether the block has any light. `lamp` is the floor's, and then
// the strength of the glow. `veiled` is what shadow.cl leaves, in `cells` of `per_pixel`, and
// `sunny` the share of the floor's light that is the sun's. One work-item a block.
__kernel void lay_backdrop(int4 size, int4 wide, float16 camera, float4 lamp, int4 cells,
                           float per_pixel, float sunny, __global const float4* veiled,
                           __global float4* glow) {
  const int i = get_global_id(0);
  if (i >= size.z * size.w) return;
  const float x = (i % size.z + 0.5f) / size.z, y = (i / size.z + 0.5f) / size.w;
  const float4 near = glow[i];
  float4 light = lamp.w * (0.2f * bilinear(glow, wide, x * wide.y, y * wide.z) + 0.05f * near);

  const float column = x * size.x - 0.5f, row = y * size.y - 0.5f;
  const float rise = WAY_ALONG(s5, s9, sd);
  if (rise == rise)
    light += (float4)(0.0009f, 0.0009f, 0.0026f, 0.0f) / (1.0f + 10.0f * rise * rise);
  if (rise * camera.s1 < 0.0f) {
    const float across = camera.s0 - WAY_ALONG(s4, s8, sc) * (camera.s1 / rise);
    const float deep = camera.s2 - WAY_ALONG(s6, sa, se) * (camera.s1 / rise);
    const float pool = 1.0f / (1.0f + 0.05f * (across * across + deep * deep));
    float4 on_floor = lamp * (pool * pool);
#if SHADOWED
    const float4 shade = bilinear(veiled, cells, x * size.x * per_pixel, y * size.y * per_pixel);
    const float4 sun = (float4)(0.55f, 0.46f, 0.37f, 0.0f) * shade.y;
    on_floor += sunny * ((0.6f * lamp + sun) * (pool * native_sqrt(pool)) - on_floor);
    on_floor *= shade.x;
#endif
    light += on_floor;
  }
  light = TONE_MAPPED(light);
  light.w = near.x + near.y + near.z;
  glow[i] = light;
}

// Tone-maps (light + backdrop). The backdrop has been through the same curve; written this way, it
// is undone without a division.
INLINE Floats lit(Floats backdrop, Floats light) {
  const Floats behind = backdrop * backdrop, added = light * (1.0f - behind);
  return native_sqrt((behind + added) / (1.0f + added));
}

// A work-item takes `run` blocks of one row of pixels, but none in the first `hidden` columns.
__kernel void compose(int4 size, int run, int hidden, PALETTE_ARGUMENTS, float gain,
                      __global const Canvas* restrict sums,
                      __global const float4* restrict backdrop, float2 blend,
                      __global ROW_OF(uint) * restrict means, __global int* restrict picture) {
  const int runs = (size.z + run - 1) / run;
  const int row = get_global_id(0) / runs, begin = get_global_id(0) % runs * run;
  const int first = begin > hidden / SHRINK ? begin : hidden / SHRINK;
  const int end = begin + run < size.z ? begin + run : size.z;
  if (row >= size.y || first >= end) return;
  picture += (size_t)(size.y - 1 - row) * size.x;

  // Bilinear: each block's own texel, with a share of the one above or below, and of those beside.
  const int level = row / SHRINK;
  const float rise = (row % SHRINK + 0.5f) / SHRINK - 0.5f, share = rise < 0.0f ? -rise : rise;
  __global const float4* own = backdrop + level * size.z;
  __global const float4* other = own + (rise < 0.0f ? -(level > 0) : level + 1 < size.w) * size.z;
#define TEXEL(block) (own[block] + (other[block] - own[block]) * share)
  const Floats place = ((Floats)LANES + 0.5f) / SHRINK - 0.5f;
  const Floats to_left = place < 0.0f ? -place : 0.0f, to_right = place > 0.0f ? place : 0.0f;
#define SPREAD(c) (here.c + (left.c - here.c) * to_left + (right.c - here.c) * to_right)

  float4 left = TEXEL(first - (first > 0)), here = TEXEL(first);
  for (int block = first; block < end; ++block) {
    const float4 right = TEXEL(block + (block + 1 < size.z));
    const int column = block * SHRINK;
    Floats red = SPREAD(x), green = SPREAD(y), blue = SPREAD(z);
#if DEVELOPED
    if (own[block].w > 0.0f) {
      red = lit(red, LIGHT_AT(0, row, column) * gain);
      green = lit(green, LIGHT_AT(1, row, column) * gain);
      blue = lit(blue, LIGHT_AT(2, row, column) * gain);
    }
#else
    Floats count, heat;
#if DENOISED
    const bool is_lit = denoise(size, sums, row, column, left.w + here.w + right.w > 0.0f, blend,
                                means + row * size.z + block, &count, &heat);
#else
    Sums pairs = 0;
    if (own[block].w > 0.0f) pairs = sums_at(sums + 2 * (size_t)row * size.x, column, size.x);
    const bool is_lit = has_particles(pairs);
    count = ROW_OF(convert_float)(ROW_OF(as_int)(pairs.even));
    heat = ROW_OF(convert_float)(pairs.odd);
#endif
    if (is_lit) {
      const Floats light = count * gain;
      heat /= 255.0f * count + 1e-9f;
      red = lit(red, PALETTE_AT(reds, heat) * light);
      green = lit(green, PALETTE_AT(greens, heat) * light);
      blue = lit(blue, PALETTE_AT(blues, heat) * light);
    }
#endif
    const Floats dither = ROW_OF(convert_float)(ROW_OF(as_int)(
                              DITHER_AT((ROW_OF(uint))LANES + (uint)column, (uint)row))) *
                          0x1p-16f;
    const ROW_OF(int) pixels = PACKED_PIXEL(ROW_OF(convert_int), red, green, blue, dither);
#if SHRINK == 8
    store_eight(pixels, picture + column, size.x - column);
#else
    if (column + SHRINK <= size.x)
      vstore4(pixels, 0, picture + column);
    else
      store_eight((int8)(pixels, pixels), picture + column, size.x - column);
#endif
    left = here;
    here = right;
  }
}
