// Draws the picture in two passes. `trace` follows a ray for each pixel, or on a CPU for one pixel
// in four. `enlarge` fills in between those, follows several rays for each pixel at an edge, and
// adds the spheres of kernels/grid/plot.cl.
//
// `traced` is two planes of `size.z` by `size.w` words, with the first row at the bottom. One has
// the colours, with the kind of surface in place of alpha, and the other the depths in plot.cl's
// units.

#if ON_CPU
#define TRACED_EVERY 2
#define EDGE_RAYS 2
// The pixels of a block.
#define BLOCK_WIDTH 4
#define BLOCK_HEIGHT 2
#define BLOCK_COLUMNS (Wholes)(0, 1, 2, 3, 0, 1, 2, 3)
#define BLOCK_ROWS (Wholes)(0, 0, 0, 0, 1, 1, 1, 1)
#else
#define TRACED_EVERY 1
#define EDGE_RAYS 4
#define BLOCK_WIDTH 1
#define BLOCK_HEIGHT 1
#define BLOCK_COLUMNS 0
#define BLOCK_ROWS 0
#endif

#define WET 0x80u        // in a kind
#define DEPTH_JUMP 700u  // from one wave to another behind it

typedef struct {
  Tank tank;
  Field field;
  __global const float* light;
  float16 camera;  // the eye is in metres
  float3 hue;
  float whiteness;
  bool shows_water;
  float per_height;
} Sight;

// `size` is the picture's and then the planes'.
#define SIGHT_ARGUMENTS                                                                  \
  float16 tank, VOXEL_ARGUMENTS, PARAMETER_ARGUMENTS, PALETTE_ARGUMENTS, float16 camera, \
      __global const uint *restrict voxels, __global const float *restrict light, int4 size
#define PALETTE_COLOUR(heat) \
  PALETTE_AT(reds, heat), PALETTE_AT(greens, heat), PALETTE_AT(blues, heat)
#define SIGHT                                                                                      \
  {                                                                                                \
    TANK, {voxels, VOXELS}, light, camera, brightest((float3)(PALETTE_COLOUR(0.66f))), scene.foam, \
        scene.view == 0.0f, 1.0f / size.y                                                          \
  }

INLINE float3 brightest(float3 colour) {
  return colour / (NO_LESS_THAN(colour.x, NO_LESS_THAN(colour.y, colour.z)) + 1e-3f);
}

typedef struct {
  Triple colour;  // as it is shown
  Words kind, depth;
} Seen;

INLINE Triple as_shown(Triple light, float16 camera) {
  light = triple_scaled(light, 1.5f * camera.s7);
#define SHOWN(c) TONE_MAPPED(greater_of(light.c, 0.0f))
  return triple_of(SHOWN(x), SHOWN(y), SHOWN(z));
}

// 1 to 3 for a face of a box, and else 0.
INLINE Wholes axis_of(Triple normal) {
#define IS_ALONG(axis) (magnitude_of(normal.axis) == 1.0f)
  return (IS_ALONG(x) & 1) | (IS_ALONG(y) & 1) * 2 | (IS_ALONG(z) & 1) * 3;
}

INLINE Wholes kind_of(Hit hit) { return hit.material << 2 | axis_of(hit.normal); }

INLINE Seen seen_at(const Sight* sight, Shades column, Shades row) {
  const float16 camera = sight->camera;
  const Triple per_depth = {WAY_ALONG(s4, s8, sc), WAY_ALONG(s5, s9, sd), WAY_ALONG(s6, sa, se)};
  const Shades depth_of_metre = 1.0f / native_sqrt(triple_dot(per_depth, per_depth));
  Ray ray =
      ray_of(triple_of(camera.s0, camera.s1, camera.s2), triple_scaled(per_depth, depth_of_metre));
  const Crossing walls = cross_box(ray, ZERO_TRIPLE, TRIPLE(sight->tank.size));
  const Shades entry = greater_of(walls.entry, 0.0f);
  const Wholes in_tank = walls.exit > entry;
  Seen seen = {night(row * sight->per_height), 0, 0xffff};
  if (IN_ANY(in_tank)) {
    ray.from = triple_along(ray.from, ray.way, entry);
    const Hit solid = first_solid(sight->tank, ray);
    const Shades water =
        sight->shows_water
            ? march(sight->field, ray, in_tank ? greater_of(solid.distance, 1e-6f) : 0.0f)
            : (Shades)FAR;
    const Wholes is_wet = water < FAR, is_solid = in_tank & !is_wet & (solid.material != OPEN);
    const Shades distance = entry + lesser_of(water, solid.distance);
    const Shades footprint = distance * (TRACED_EVERY * camera.sb);
    Wholes kind = 0;
    if (IN_ANY(is_solid)) {
      const Triple colour =
          triple_along(seen.colour, colour_of(sight->tank, ray, solid, footprint, 1.0f),
                       sight->shows_water ? 1.0f : 0.25f);
      seen.colour = triple_if(is_solid, colour, seen.colour);
      kind = is_solid ? kind_of(solid) : kind;
    }
    if (IN_ANY(is_wet)) {
      Hit behind;
      const Triple cut = triple_if(water == 0.0f, walls.entry_face, ZERO_TRIPLE);
      const Triple colour =
          water_colour(sight->tank, sight->field, sight->light,
                       triple_along(ray.from, ray.way, is_wet ? water : 0.0f), ray.way, cut,
                       TRIPLE(sight->hue), sight->whiteness, footprint, &behind);
      seen.colour = triple_if(is_wet, colour, seen.colour);
      kind = is_wet ? (int)WET | axis_of(cut) << 4 | kind_of(behind) : kind;
    }
    const Shades depth = (distance * depth_of_metre * camera.sf - camera.s3 + HALF_DEPTH) *
                         (65535.0f / (2.0f * HALF_DEPTH));
    // Nothing hides a sphere at a wall, whose centre is in the tank.
    seen.depth = (is_wet | (is_solid & (solid.material != TILES)))
                     ? SHADED_WORDS(SHADED_INTS(held_to(depth, 0.0f, 65535.0f)))
                     : seen.depth;
    seen.kind = SHADED_WORDS(kind);
  }
  seen.colour = as_shown(seen.colour, camera);
  return seen;
}

INLINE Words pixels_of(Triple colour, Words kind, Wholes column, Wholes row) {
  const Shades dither =
      SHADED_FLOATS(DITHER_AT(SHADED_WORDS(column), SHADED_WORDS(row))) * 0x1p-16f;
  return (SHADED_WORDS(PACKED_PIXEL(SHADED_INTS, colour.x, colour.y, colour.z, dither)) &
          0xffffff) |
         kind << 24;
}

// A block of words, whose rows are `stride` apart. Only `room` of its columns and rows exist.
INLINE Words load_block(__global const uint* from, int stride, int2 room) {
#if ON_CPU
  if (room.x >= 4 && room.y >= 2) return (Words)(vload4(0, from), vload4(0, from + stride));
  uint part[8];
  for (int n = 0; n < 8; ++n)
    part[n] = n % 4 < room.x && n / 4 < room.y ? from[n / 4 * stride + n % 4] : NOTHING;
  return vload8(0, part);
#else
  return *from;
#endif
}

INLINE void store_block(Words block, __global uint* to, int stride, int2 room) {
#if ON_CPU
  if (room.x >= 4 && room.y >= 2) {
    vstore4(block.lo, 0, to);
    vstore4(block.hi, 0, to + stride);
    return;
  }
  uint part[8];
  vstore8(block, 0, part);
  for (int n = 0; n < 8; ++n) {
    if (n % 4 < room.x && n / 4 < room.y) to[n / 4 * stride + n % 4] = part[n];
  }
#else
  *to = block;
#endif
}

#define WHOLE_BLOCK (int2)(BLOCK_WIDTH, BLOCK_HEIGHT)

// A work-item takes `run` blocks side by side, and writes 8 bytes for each ray.
__kernel void trace(SIGHT_ARGUMENTS, int run, __global uint* restrict traced) {
  const Parameters scene = PARAMETERS;
  const Sight sight = SIGHT;
  const int runs = size.z / BLOCK_WIDTH / run;
  const int bottom = get_global_id(0) / runs * BLOCK_HEIGHT;
  if (bottom >= size.w) return;
  for (int block = 0; block < run; ++block) {
    const int left = (get_global_id(0) % runs * run + block) * BLOCK_WIDTH;
    const Wholes column = left + BLOCK_COLUMNS, row = bottom + BLOCK_ROWS;
    const Seen seen =
        seen_at(&sight, SHADED_FLOATS(column * TRACED_EVERY), SHADED_FLOATS(row * TRACED_EVERY));
    __global uint* to = traced + bottom * size.z + left;
    store_block(pixels_of(seen.colour, seen.kind, column, row), to, size.z, WHOLE_BLOCK);
    store_block(seen.depth, to + size.z * size.w, size.z, WHOLE_BLOCK);
  }
}

INLINE Words bytes_mean(Words a, Words b) { return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f); }

INLINE Wholes edge_between(Words pixel, Words depth, Words other_pixel, Words other_depth) {
  return ((pixel ^ other_pixel) >> 24 != 0) | (depth - other_depth + DEPTH_JUMP > 2 * DEPTH_JUMP);
}

// What the traced rays say of a block. False if an edge may cross it.
INLINE bool fill_in(__global const uint* traced, int4 size, int left, int bottom, Words* pixels,
                    Words* depths) {
  traced += bottom / TRACED_EVERY * size.z + left / TRACED_EVERY;
  __global const uint* deep = traced + size.z * size.w;
#if ON_CPU
  const Words around = load_block(traced, size.z, WHOLE_BLOCK),
              depth = load_block(deep, size.z, WHOLE_BLOCK);
  *pixels = bytes_mean(bytes_mean(around.s00110011, around.s01124556),
                       bytes_mean(around.s01120112, around.s00114455));
  *depths = depth.s00110011;
  return !IN_ANY(edge_between(around.s01244456, depth.s01244456, around.s1, depth.s1));
#else
  *pixels = *traced;
  *depths = *deep;
  const int beside[4] = {-(left > 0), left + 1 < size.z, bottom > 0 ? -size.z : 0,
                         bottom + 1 < size.w ? size.z : 0};
  int edges = 0;
#pragma unroll
  for (int n = 0; n < 4; ++n)
    edges |= edge_between(*pixels, *depths, traced[beside[n]], deep[beside[n]]);
  return !edges;
#endif
}

// Over `pixels`. As water they are spray in front of it, and bubbles that fade with their depth
// within it; their heat is how much they hide.
INLINE Words with_spheres(Words pixels, Words depths, Words words, const Sight* sight,
                          PALETTE_ARGUMENTS) {
  const Shades lit = SHADED_FLOATS(words >> 7 & 511) * (1.0f / 510.0f),
               heat = SHADED_FLOATS(words & 127) * (1.0f / 127.0f);
  const Shades behind = SHADED_FLOATS(words >> 16) - SHADED_FLOATS(depths);
  const Triple hue = sight->shows_water
                         ? triple_along(triple_of(0.9f, 0.9f, 0.9f), TRIPLE(sight->hue), 0.8f)
                         : triple_of(PALETTE_COLOUR(heat));
  const Shades gleam = 4.0f * greater_of(lit - 0.72f, 0.0f);
  const Triple colour = as_shown(
      triple_along(triple_of(gleam, gleam, gleam), hue, lit * (0.6f + 1.6f * lit)), sight->camera);
  Shades cover = 1.0f;
  if (sight->shows_water) cover = heat * held_to(1.5f * lit, 0.2f, 0.9f);
  cover *= behind <= 0.0f ? 1.0f : (pixels >> 24 >= WET ? fading(behind * (1.0f / 7000.0f)) : 0.0f);
#define UNDER(c, shift)                                                                 \
  SHADED_WORDS(SHADED_INTS(                                                             \
      blend_of(SHADED_FLOATS(pixels >> shift & 255), 255.0f * colour.c, cover) + 0.5f)) \
      << shift
  return words == NOTHING ? pixels : UNDER(x, 16) | UNDER(y, 8) | UNDER(z, 0);
}

// A work-item takes `run` blocks side by side, and leaves the edges in the first `hidden` columns
// rough. It marks the water in `words`, for whoever counts the lit pixels.
__kernel void enlarge(SIGHT_ARGUMENTS, int run, int hidden, __global const uint* restrict traced,
                      __global uint* restrict words, __global uint* restrict picture) {
  const Parameters scene = PARAMETERS;
  const Sight sight = SIGHT;
  const int runs = (size.x + run * BLOCK_WIDTH - 1) / (run * BLOCK_WIDTH);
  const int bottom = get_global_id(0) / runs * BLOCK_HEIGHT;
  if (bottom >= size.y) return;
  for (int block = 0; block < run; ++block) {
    const int left = (get_global_id(0) % runs * run + block) * BLOCK_WIDTH;
    if (left >= size.x) return;
    const int2 room = size.xy - (int2)(left, bottom);
    Words pixels, depths;
    if (!fill_in(traced, size, left, bottom, &pixels, &depths) && left + BLOCK_WIDTH > hidden) {
      const Wholes column = left + BLOCK_COLUMNS, row = bottom + BLOCK_ROWS;
      Triple sum = ZERO_TRIPLE;
      Seen seen;
      // A square or a pair, turned so that no two rays share a row or a column.
      float2 offset = EDGE_RAYS == 4 ? (float2)(0.375f, 0.125f) : (float2)(0.25f, 0.25f);
#pragma unroll 1
      for (int n = 0; n < EDGE_RAYS; ++n) {
        seen = seen_at(&sight, SHADED_FLOATS(column) + offset.x, SHADED_FLOATS(row) + offset.y);
        sum = triple_along(sum, seen.colour, 1.0f / EDGE_RAYS);
        offset = EDGE_RAYS == 4 ? (float2)(-offset.y, offset.x) : -offset;
      }
      pixels = pixels_of(sum, seen.kind, column, row);
      depths = seen.depth;
    }
    __global uint* own_words = words + bottom * size.x + left;
    const Words spheres = load_block(own_words, size.x, room);
    const Wholes is_wet = pixels >> 24 >= WET;
    if (IN_ANY(is_wet)) store_block(is_wet ? depths << 16 : spheres, own_words, size.x, room);
    if (IN_ANY(spheres != NOTHING))
      pixels = with_spheres(pixels, depths, spheres, &sight, reds, greens, blues);
    store_block(pixels | 0xff000000u, picture + (size.y - 1 - bottom) * size.x + left, -size.x,
                room);
  }
}
