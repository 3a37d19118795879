// Follows finish.cl where there are effects. It turns splat's sums into each pixel's light, which
// can then be widened, and can linger. A work-item takes one row of one block.

// A trail is the brighter of the new light and what is left of the old, so that a particle at rest
// does not grow brighter. It is cut off before it comes to denormals, which are slow on a CPU.
INLINE void leave_light(Floats light, float kept, __global float* to) {
  if (kept > 0.0f) {
    const Floats old = ROW_OF(vload)(0, to) * kept;
    light = old > light && old > 1e-7f ? old : light;
  }
  ROW_OF(vstore)(light, 0, to);
}

// Without COLOURED only the first canvas counts, and its heat picks from the palette.
__kernel void develop(int4 size, PALETTE_ARGUMENTS, float kept, __global const uint* first,
                      __global const uint* second, __global const uint* third,
                      __global float* restrict light) {
  const int row = get_global_id(0) / size.z, column = get_global_id(0) % size.z * SHRINK;
  if (row >= size.y) return;
  const size_t start = 2 * (size_t)row * size.x;
  const Sums pairs = sums_at(first + start, column, size.x);
  Floats red = 0.0f, green = 0.0f, blue = 0.0f;
  if (has_particles(pairs)) {
    const Floats count = ROW_OF(convert_float)(ROW_OF(as_int)(pairs.even)),
                 share = 1.0f / (255.0f * count + 1e-9f);
    red = ROW_OF(convert_float)(pairs.odd) * share;
#if COLOURED
    green = ROW_OF(convert_float)(sums_at(second + start, column, size.x).odd) * share;
    blue = ROW_OF(convert_float)(sums_at(third + start, column, size.x).odd) * share;
    // Nearly the inverse of the tone mapping, so that a colour is shown much as it was given.
#define LIGHT_OF(shown) (count * shown * shown / (1.25f - shown * shown))
    red = LIGHT_OF(red);
    green = LIGHT_OF(green);
    blue = LIGHT_OF(blue);
#else
    const Floats heat = red;
    red = PALETTE_AT(reds, heat) * count;
    green = PALETTE_AT(greens, heat) * count;
    blue = PALETTE_AT(blues, heat) * count;
#endif
  }
  leave_light(red, kept, light + light_place(size, 0, row, column));
  leave_light(green, kept, light + light_place(size, 1, row, column));
  leave_light(blue, kept, light + light_place(size, 2, row, column));
}

// Shares each pixel's light out along a row or a column, whose neighbours are `step` floats apart.
__kernel void widen(int4 size, int step, int reach, float fall, float kept,
                    __global const float* restrict from, __global float* restrict to) {
  const int row = get_global_id(0) / size.z, column = get_global_id(0) % size.z * SHRINK;
  if (row >= size.y) return;
  for (int channel = 0; channel < 3; ++channel) {
    const size_t place = light_place(size, channel, row, column);
    Floats sum = ROW_OF(vload)(0, from + place);
    float total = 1.0f, weight = 1.0f, ratio = fall;
    for (int tap = 1; tap <= reach; ++tap) {
      weight *= ratio;
      ratio *= fall * fall;
      total += 2.0f * weight;
      sum += weight * (ROW_OF(vload)(0, from + place - tap * step) +
                       ROW_OF(vload)(0, from + place + tap * step));
    }
    leave_light(sum * (1.0f / total), kept, to + place);
  }
}
