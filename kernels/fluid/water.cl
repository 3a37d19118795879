// The colour of the water. At its surface a ray is partly mirrored and partly bent, and the bent
// one loses colour with the water that it crosses.

// Smooth noise from 0 to 1, with features about 1 apart. The place must not be negative.
INLINE Shades mottle_at(Triple place) {
  const Wholes corner =
      SHADED_INTS(place.x) * 7919 + SHADED_INTS(place.y) * 104729 + SHADED_INTS(place.z);
  const Triple part = {place.x - whole_part(place.x), place.y - whole_part(place.y),
                       place.z - whole_part(place.z)};
#define EASED(axis) (part.axis * part.axis * (3.0f - 2.0f * part.axis))
#define MOTTLE_ALONG(offset) \
  blend_of(chance_of(corner + offset), chance_of(corner + offset + 1), EASED(z))
  return blend_of(blend_of(MOTTLE_ALONG(0), MOTTLE_ALONG(104729), EASED(y)),
                  blend_of(MOTTLE_ALONG(7919), MOTTLE_ALONG(7919 + 104729), EASED(y)), EASED(x));
}

// The same in a lattice that lines up with nothing in the tank. `size` is that of its features, and
// it turns grey where they would be finer than a pixel's `footprint`.
INLINE Shades grain_at(Triple at, float size, Shades footprint) {
  const Triple turned = {triple_dot(at, triple_of(0.0f, 0.8f, 0.6f)),
                         triple_dot(at, triple_of(-0.8f, 0.36f, -0.48f)),
                         triple_dot(at, triple_of(-0.6f, -0.48f, 0.64f))};
  const Shades noise =
      mottle_at(triple_along(triple_of(1024.0f, 1024.0f, 1024.0f), turned, 1.0f / size));
  return blend_of(0.5f, noise, held_to(2.0f - footprint * (1.2f / size), 0.0f, 1.0f));
}

// Foam over `clear`. Much of it is a sheet with holes, and as it fades those grow until a net of
// threads is left.
INLINE Triple with_foam(Triple clear, Tank tank, Triple at, Triple normal, Triple hue,
                        Shades amount, Shades footprint) {
  const float mesh = tank.size.x / (ON_CPU ? 60.0f : 110.0f);
  const Shades fine = grain_at(at, mesh / 5.0f, footprint);
  const Shades from_thread = magnitude_of(0.7f * grain_at(at, mesh, 0.0f) +
                                          0.3f * grain_at(at, mesh / 2.7f, footprint) - 0.5f);
  const Shades cover =
      held_to(0.95f * native_sqrt(amount) - 0.3f - 3.5f * from_thread + 0.8f * fine, 0.0f, 0.85f) *
      lesser_of(3.0f * amount, 1.0f);
  // Light spreads within it, so it is not dark on the side away from the sun.
  const Shades sunny = 0.5f + 0.5f * triple_dot(normal, SUN);
  const Shades lit = (0.5f + 3.6f * sunny * sunny * sunny) * (0.35f + 1.3f * fine);
  // Bubbles beneath turn the water milky.
  const Triple milky = triple_blend(clear, triple_scaled(triple_times(hue, hue), 0.5f + sunny),
                                    lesser_of(0.6f * amount, 0.5f));
  return triple_blend(milky,
                      triple_scaled(triple_blend(hue, triple_of(1.0f, 1.0f, 1.0f), 0.8f), lit),
                      cover * cover);
}

// e to the minus x, near enough.
INLINE Shades fading(Shades x) {
  const Shades root = 1.0f / (1.0f + 0.25f * x), square = root * root;
  return square * square;
}

// `hue` is the water's colour, and `cut` the wall that it is seen through, or 0. It sets `solid` to
// what lies behind.
INLINE Triple water_colour(Tank tank, Field field, __global const float* light, Triple at,
                           Triple way, Triple cut, Triple hue, float whiteness, Shades footprint,
                           Hit* solid) {
  const Surface surface = surface_at(field, place_in(field, at));
  const Wholes is_cut = triple_dot(cut, cut) > 0.0f;
  const Triple normal = triple_if(is_cut, cut, surface.normal);
  const Shades facing = greater_of(-triple_dot(way, normal), 0.0f), away = 1.0f - facing;
  const Shades mirrored = is_cut ? 0.01f : 0.02f + 0.8f * away * away * away * away * away;

  const float ratio = 1.0f / 1.33f;
  const Shades inwards = native_sqrt(1.0f - ratio * ratio * (1.0f - facing * facing));
  const Ray bent = ray_of(
      at, triple_unit(triple_along(triple_scaled(way, ratio), normal, ratio * facing - inwards)));
  const Hit behind = *solid = first_solid(tank, bent);
  const Shades crossed = thickness(field, bent, behind.distance) * (4.0f / tank.size.x);
  const Triple seen =
      colour_of(tank, bent, behind, 1.5f * footprint, sunlight_at(field, light, bent, behind));
#define BODY(c)                                                                     \
  blend_of(hue.c* hue.c*(0.09f + 0.05f * normal.y), seen.c*(0.62f + 0.38f * hue.c), \
           fading((0.5f + 3.4f * (1.0f - hue.c)) * crossed))
  const Triple clear = triple_blend(triple_of(BODY(x), BODY(y), BODY(z)),
                                    sky(triple_along(way, normal, 2.0f * facing)), mirrored);

  const Shades foam = whiteness * surface.foam * (0.5f + 0.5f * surface.foam) *
                      (is_cut ? (Shades)0.4f : (Shades)1.0f);
  if (!IN_ANY(foam > 0.004f)) return clear;
  return with_foam(clear, tank, at, normal, hue, greater_of(foam - 0.004f, 0.0f), footprint);
}
