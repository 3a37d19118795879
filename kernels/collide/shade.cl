// Colours the spheres that kernels/grid/plot.cl drew, among the ball and the box. A ray's parameter
// is its depth.

#define BOX_NIGHT triple_of(0.0011f, 0.0011f, 0.003f)
#define PLOTTED_DEPTH(word) \
  ((word) == NOTHING        \
       ? 1e9f               \
       : camera.s3 + (SHADED_FLOATS((word) >> 16) * (2.0f / 65535.0f) - 1.0f) * HALF_DEPTH)

#if !ON_CPU
// The share of the sky that reaches a pixel, by how many around it are nearer.
INLINE float open_sky(__global const uint* words, int2 size, int2 pixel, float16 camera,
                      float depth) {
  const float reach = fmin(0.1f / (camera.sb * depth), 1e4f);
  float shut = 0.0f;
  float2 way = (float2)(0.0f, 1.0f);
  for (int n = 1; n <= 6; ++n) {
    way = -0.737f * way + 0.675f * (float2)(-way.y, way.x);  // the golden angle
    const float share = n * n / 36.0f;
    const int2 offset = convert_int2_sat(way * (1.5f + reach * share));
    // Taken in opposite pairs, so that a flat slope shuts out nothing.
    const int2 one = clamp(pixel + offset, (int2)(0), size - 1),
               other = clamp(pixel - offset, (int2)(0), size - 1);
    const float around = 0.5f * (PLOTTED_DEPTH(words[one.y * size.x + one.x]) +
                                 PLOTTED_DEPTH(words[other.y * size.x + other.x]));
    shut += clamp((depth - around) / (0.004f + 0.06f * share), 0.0f, 1.0f);
  }
  return 1.15f - shut / 6.0f;
}
#endif

// How much of a pixel an edge of the box covers, at a point on one of its faces.
INLINE Shades box_edge_at(Triple point, Shades pixels_per_metre) {
  const Shades x = magnitude_of(point.x), y = magnitude_of(point.y), z = magnitude_of(point.z);
  const Shades cover =
      1.6f -
      pixels_per_metre * (1.0f - greater_of(lesser_of(x, y), lesser_of(greater_of(x, y), z)));
  return ZERO_TO_ONE(cover);
}

// The ball in front of `light`, if it is nearer than `depth`.
INLINE Triple with_pearl(Triple light, float16 camera, float4 ball, Triple way, Shades depth) {
  const Triple from = triple_of(camera.s0 - ball.x, camera.s1 - ball.y, camera.s2 - ball.z);
  const Shades square = triple_dot(way, way), nearest = -triple_dot(from, way) / square;
  const Shades inside = nearest * nearest - (triple_dot(from, from) - ball.w * ball.w) / square;
  const Shades hit = nearest - native_sqrt(greater_of(inside, 0.0f));
  const Triple normal =
      triple_along(triple_of(0.0f, 0.0f, 0.0f), triple_along(from, way, hit), 1.0f / ball.w);
  const float3 aside = (0.62f * camera.s89a - 0.4f * camera.s456) / camera.sb;
  const Triple lamp = triple_along(triple_of(aside.x, aside.y, aside.z), way, -0.675f);
  const Shades per_lamp = native_rsqrt(triple_dot(lamp, lamp));
  Shades gleam = triple_dot(triple_along(way, normal, -2.0f * triple_dot(way, normal)), lamp) *
                 per_lamp * native_rsqrt(square);
  gleam = gleam > 0.8f ? gleam : 0.0f;  // its 128th power would be denormal, and slow
  for (int n = 0; n < 7; ++n) gleam *= gleam;
  const Shades lit = greater_of(triple_dot(normal, lamp) * per_lamp, 0.0f);
  const Shades white = 2.2f * (0.012f + lit * lit * lit) + 20.0f * gleam,
               below = greater_of(0.3f - normal.y, 0.0f);
  // The rim fades over a pixel.
  const Shades cover = lesser_of(0.5f * inside * square / (ball.w * camera.sb * hit), 1.0f);
#define UNDER_PEARL(c, pearl) \
  (((inside > 0.0f) & (hit > 0.0f) & (hit < depth)) ? light.c + (pearl - light.c) * cover : light.c)
  return triple_of(UNDER_PEARL(x, white + 0.3f * below),
                   UNDER_PEARL(y, 0.955f * white + 0.08f * below),
                   UNDER_PEARL(z, white + 0.3f * below));
}

INLINE bool bounds_meet(int4 bounds, int first, int row) {
  return first + SHADED > bounds.x && row >= bounds.y && first < bounds.z && row < bounds.w;
}

// A work-item takes `run` pixels of a row, but none in the first `hidden` columns. The bounds on
// the screen save it most of the work.
__kernel void shade_spheres(PALETTE_ARGUMENTS, float16 camera, float4 ball, int4 box_bounds,
                            int4 ball_bounds, int width, int height, int run, int hidden,
                            __global const uint* restrict words, __global int* restrict picture) {
  const int runs = (width + run - 1) / run;
  const int row = get_global_id(0) / runs, begin = get_global_id(0) % runs * run;
  if (row >= height) return;
  picture += (size_t)(height - 1 - row) * width;
  const Triple eye = triple_of(camera.s0, camera.s1, camera.s2);
  const float fineness = 720.0f / (height * camera.sb);
  const Triple night = triple_along(triple_of(0.0f, 0.0f, 0.0f), BOX_NIGHT, camera.s7);
  const Triple shown_night =
      triple_of(TONE_MAPPED(night.x), TONE_MAPPED(night.y), TONE_MAPPED(night.z));

  for (int first = begin > hidden ? begin : hidden; first < begin + run && first < width;
       first += SHADED) {
#if ON_CPU
    const uint8 columns = first + (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
    uint part[SHADED] = {0};
    for (int n = 0; first + SHADED > width && first + n < width; ++n)
      part[n] = words[row * width + first + n];
    const uint8 word =
        first + SHADED > width ? vload8(0, part) : vload8(0, words + row * width + first);
#else
    const uint columns = first, word = words[row * width + first];
#endif
    const Shades column = SHADED_FLOATS(columns);
    Triple shown = shown_night;
    if (bounds_meet(box_bounds, first, row)) {
      const Triple way =
          triple_of(WAY_ALONG(s4, s8, sc), WAY_ALONG(s5, s9, sd), WAY_ALONG(s6, sa, se));
      const Triple per = triple_of(1.0f / way.x, 1.0f / way.y, 1.0f / way.z);
#define SLAB(c, side) (side magnitude_of(per.c) - eye.c * per.c)
      const Shades entry = greater_of(greater_of(SLAB(x, -), SLAB(y, -)), SLAB(z, -));
      const Shades floor_exit = SLAB(y, +),
                   exit = lesser_of(lesser_of(SLAB(x, +), floor_exit), SLAB(z, +));
      const Triple wall = triple_along(eye, way, exit);
      Triple light =
          triple_along(triple_along(BOX_NIGHT, triple_of(0.004f, 0.004f, 0.009f),
                                    exit == floor_exit ? 2.0f : 0.9f - 0.6f * wall.y),
                       triple_of(0.04f, 0.04f, 0.07f), box_edge_at(wall, fineness / exit));

      const Shades depth = PLOTTED_DEPTH(word);
      const Shades lit = SHADED_FLOATS(word >> 7 & 511) * (1.0f / 510.0f),
                   hot = SHADED_FLOATS(word & 127) * (1.0f / 127.0f);
      Shades shade = 1.6f * lesser_of(lit, 0.75f) * (0.35f + lit);
#if !ON_CPU
      if (word != NOTHING) {
        const Triple from_ball =
            triple_along(triple_of(eye.x - ball.x, eye.y - ball.y, eye.z - ball.z), way, depth);
        const float cover = fmin(ball.w * ball.w / triple_dot(from_ball, from_ball), 1.0f);
        shade *= open_sky(words, (int2)(width, height), (int2)(first, row), camera, depth) *
                 (1.0f - 0.7f * cover * cover);
      }
#endif
#define SPHERE_OR_WALL(c, channel) \
  (word == NOTHING ? light.c       \
                   : PALETTE_AT(channel, hot) * shade + 4.0f * greater_of(lit - 0.72f, 0.0f))
      light =
          triple_of(SPHERE_OR_WALL(x, reds), SPHERE_OR_WALL(y, greens), SPHERE_OR_WALL(z, blues));
      if (bounds_meet(ball_bounds, first, row)) light = with_pearl(light, camera, ball, way, depth);
      light = triple_along(
          light, triple_of(0.06f, 0.06f, 0.1f),
          entry > 0.0f ? box_edge_at(triple_along(eye, way, entry), fineness / entry) : 0.0f);
#define IN_BOX(c) (exit > greater_of(entry, 0.0f) ? TONE_MAPPED(camera.s7 * light.c) : shown.c)
      shown = triple_of(IN_BOX(x), IN_BOX(y), IN_BOX(z));
    }
    const Shades dither = SHADED_FLOATS(DITHER_AT(columns, (uint)row)) * 0x1p-16f;
#if ON_CPU
    store_eight(PACKED_PIXEL(SHADED_INTS, shown.x, shown.y, shown.z, dither), picture + first,
                width - first);
#else
    picture[first] = PACKED_PIXEL(SHADED_INTS, shown.x, shown.y, shown.z, dither);
#endif
  }
}
