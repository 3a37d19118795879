// A few particles, spread over the chunk, as streaks on the screen. A spark is blurred by its
// distance from the focus, and its light is shared out over the area that it covers. One work-item
// a streak; those past `sparks` are the reflections in the floor.
//
// `lens` is the focal length in pixels, the depth of the target, a usual spark's radius, the
// seconds of motion in a streak, the gain, and the gain of a reflection. A streak is eight floats:
//   s01  its head, in pixels      s4  its radius, in pixels    s6  its heat
//   s23  the way that it moves    s5  its length, in radii     s7  its brightness, or 0 if unseen
#if !EMBERS_EXPERIMENT
__kernel void pick_sparks(FRAME_ARGUMENTS, uint sparks, uint count, float8 lens,
                          __global float* restrict streaks) {
  const Frame frame = FRAME(false);
  if (get_global_id(0) >= count) return;
  const bool mirrored = get_global_id(0) >= sparks;
  const uint n = get_global_id(0) - (mirrored ? sparks : 0);
  const uint i = embers_sampled(n, sparks, end);
  const Particle p = load(frame.chunk, i);
  Spark head = update(&frame, i, p);
  const float shade = EMBERS_SHADOWED ? embers_shade(&frame, &head) : 1.0f;
  const float altitude = head.y, up = mirrored ? -1.0f : 1.0f;
  head.y *= up;
  const Spark tail = {head.x - p.vx * lens.s3, head.y - up * p.vy * lens.s3,
                      head.z - p.vz * lens.s3, 0.0f, 0};
  const float depth = apply(frame.to_depth, head), tail_depth = apply(frame.to_depth, tail);
  const float x = apply(frame.to_column, head) / depth, y = apply(frame.to_row, head) / depth;
  const float right = x - apply(frame.to_column, tail) / tail_depth;
  const float rise = y - apply(frame.to_row, tail) / tail_depth;
  const float travel = native_sqrt(right * right + rise * rise);

  // Most are faint, and a few are bright.
  const float luck = (scramble(~n) >> 8) * 0x1p-24f;
  const float size = native_sqrt(0.3f + 0.9f * luck * luck + (luck > 0.97f ? 3.0f : 0.0f));
  const float sharp = lens.s2 * size * lens.s0 / depth;
  const float blur =
      (fmax(0.0075f * lens.s0, frame.optics.blur_pixels) * fabs(depth - frame.optics.focus) +
       (mirrored ? 0.03f * altitude * lens.s0 : 0.0f)) /
      depth;
  const float radius = fmax(fmin(native_sqrt(sharp * sharp + blur * blur), 0.012f * height), 1.1f);
  const float radii = fmin(travel, 0.12f * height) / radius;

  const float share =
      fmin(sharp * sharp / (radius * radius), 1.0f) * native_rsqrt(1.0f + radii / 2);
  const float haze = fmin(lens.s1 * lens.s1 / (depth * depth), 1.5f) *
                     (mirrored ? lens.s5 * positive(1.0f - 0.4f * altitude) : 1.0f);
  const bool seen = depth > NEAR_PLANE && tail_depth > NEAR_PLANE, moves = travel > 0.01f;
  vstore8((float8)(x, y, moves ? right / travel : 1.0f, moves ? rise / travel : 0.0f, radius, radii,
                   head.heat, seen ? lens.s4 * size * share * haze * shade : 0.0f),
          get_global_id(0), streaks);
}
#endif
