// Screens the streaks of sparks.cl over a CPU's finished picture, as shaders/sparks.frag does
// elsewhere. Software GL takes several times as long over their thin triangles.

#define EIGHT_STEPS (int8)(0, 1, 2, 3, 4, 5, 6, 7)

INLINE int8 columns_within(float8 places, float width) {
  return convert_int8(NO_MORE_THAN(width, NO_LESS_THAN(0.0f, places)));
}

INLINE int8 screened(int8 pixels, int shift, float8 light) {
  const int8 old = pixels >> shift & 255;
  return (old + convert_int8(light * convert_float8(255 - old) + 0.5f)) << shift;
}

// One work-item a band of eight rows, which it alone owns.
__kernel void draw_streaks(int4 size, PALETTE_ARGUMENTS, uint count,
                           __global const float* restrict streaks, __global int* restrict picture) {
  const int bottom = get_global_id(0) * 8;
  if (bottom >= size.y || size.x < 8) return;
  for (uint n = 0; n < count; ++n) {
    __global const float* streak = streaks + 8 * n;
    const float y = streak[1], radius = streak[4], radii = streak[5];
    const float up = -streak[3] * radius * radii;  // from the head to the tail
    const float reach = radius + 0.5f * fabs(up), middle = y + 0.5f * up;
    if (!(fabs(middle - (bottom + 4)) < reach + 3.5f)) continue;

    const float x = streak[0], across = -streak[2] * radius * radii, heat = streak[6];
    float4 light =
        (float4)(PALETTE_AT(reds, heat), PALETTE_AT(greens, heat), PALETTE_AT(blues, heat), 0.0f) *
        streak[7];
    if (!(NO_LESS_THAN(light.x, NO_LESS_THAN(light.y, light.z)) > 0.004f)) continue;
    light = TONE_MAPPED(light);
    const float way_x = streak[2] / radius, way_y = streak[3] / radius;
    const float fade = 1.0f / (radii + 0.5f), per_row = 1.0f / (fabs(up) > 1e-3f ? up : 1e-3f);

    // For each row, the columns around the part of the streak's line that is within a radius of it.
    const float8 rises = convert_float8(bottom + EIGHT_STEPS) + (0.5f - y);
    const float8 from = ZERO_TO_ONE((rises - radius) * per_row);
    const float8 to = ZERO_TO_ONE((rises + radius) * per_row);
    const float8 centres = x + 0.5f + 0.5f * across * (from + to);
    const float8 halves = radius + 0.5f * fabs(across * (to - from));
    int lefts[8], rights[8];
    vstore8(columns_within(centres - halves, size.x), 0, lefts);
    vstore8(columns_within(centres + halves, size.x), 0, rights);

    const int end = NO_MORE_THAN(8.0f, NO_MORE_THAN((float)size.y, middle + reach + 0.5f) - bottom);
    for (int row = NO_LESS_THAN(0.0f, middle - reach + 0.5f - bottom); row < end; ++row) {
      const float rise = bottom + row + (0.5f - y);
      __global int* line = picture + (size_t)(size.y - 1 - bottom - row) * size.x;
      for (int left = lefts[row]; left < rights[row]; left += 8) {
        const int first = NO_MORE_THAN(size.x - 8, left);
        const float8 run = convert_float8(first + EIGHT_STEPS) + (0.5f - x);
        const float8 along = run * way_x + rise * way_y, aside = rise * way_x - run * way_y;
        const float8 back = NO_MORE_THAN(radii, NO_LESS_THAN(0.0f, -along));
        const float8 inside = 1.0f - (along + back) * (along + back) - aside * aside;
        const float8 cover =
            first + EIGHT_STEPS >= left ? NO_LESS_THAN(0.0f, inside) * (1.0f - back * fade) : 0.0f;
        const int8 old = vload8(0, line + first);
        vstore8(-0x1000000 | screened(old, 16, cover * light.x) |
                    screened(old, 8, cover * light.y) | screened(old, 0, cover * light.z),
                0, line + first);
      }
    }
  }
}
