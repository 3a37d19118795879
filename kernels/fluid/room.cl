// What a ray meets apart from the water: the tiled tank, the ball, the block, the paddle and the
// spout.

#define FAR 1e9f
#define SUN triple_of(-0.35f, 0.82f, 0.45f)
#define ZERO_TRIPLE triple_of(0.0f, 0.0f, 0.0f)

typedef struct {
  Triple from, way, per_way;  // `way` has length 1
} Ray;

INLINE Ray ray_of(Triple from, Triple way) {
  const Ray ray = {
      from, way, {1.0f / (way.x + 1e-12f), 1.0f / (way.y + 1e-12f), 1.0f / (way.z + 1e-12f)}};
  return ray;
}

// Where a ray enters and leaves a box, and the faces there, turned towards it.
typedef struct {
  Shades entry, exit;
  Triple entry_face, exit_face;
} Crossing;

INLINE Triple face_at(Ray ray, Triple distances, Shades distance) {
  const Wholes is_x = distance == distances.x, is_y = !is_x & (distance == distances.y);
  const Shades none = 0.0f, one = 1.0f;
#define AGAINST(axis) (ray.way.axis > 0.0f ? -one : one)
  return triple_of(is_x ? AGAINST(x) : none, is_y ? AGAINST(y) : none,
                   (is_x | is_y) ? none : AGAINST(z));
}

INLINE Crossing cross_box(Ray ray, Triple low, Triple high) {
  const Triple a = triple_times(triple_along(low, ray.from, -1.0f), ray.per_way);
  const Triple b = triple_times(triple_along(high, ray.from, -1.0f), ray.per_way);
  const Triple entries = {lesser_of(a.x, b.x), lesser_of(a.y, b.y), lesser_of(a.z, b.z)};
  const Triple exits = {greater_of(a.x, b.x), greater_of(a.y, b.y), greater_of(a.z, b.z)};
  const Shades entry = greater_of(greater_of(entries.x, entries.y), entries.z);
  const Shades exit = lesser_of(lesser_of(exits.x, exits.y), exits.z);
  const Crossing crossing = {entry, exit, face_at(ray, entries, entry), face_at(ray, exits, exit)};
  return crossing;
}

enum { OPEN, TILES, PAINT, STEEL };

typedef struct {
  Shades distance;
  Triple normal;
  Wholes material;
} Hit;

INLINE void try_hit(Hit* hit, Wholes meets, Shades distance, Triple normal, Wholes material) {
  meets &= (distance > 0.0f) & (distance < hit->distance);
  hit->distance = meets ? distance : hit->distance;
  hit->normal = triple_if(meets, normal, hit->normal);
  hit->material = meets ? material : hit->material;
}

INLINE void try_box(Hit* hit, Ray ray, Triple low, Triple high) {
  const Crossing box = cross_box(ray, low, high);
  const Wholes meets = greater_of(box.entry, 0.0f) < box.exit;
  if (IN_ANY(meets)) try_hit(hit, meets, greater_of(box.entry, 1e-6f), box.entry_face, PAINT);
}

// A sphere; or with no `roundness`, an upright pipe from its centre upwards.
INLINE void try_round(Hit* hit, Ray ray, Triple centre, float radius, float roundness,
                      int material) {
  const Triple axes = triple_of(1.0f, roundness, 1.0f);
  const Triple from = triple_times(triple_along(ray.from, centre, -1.0f), axes),
               way = triple_times(ray.way, axes);
  const Shades square = triple_dot(way, way), nearest = -triple_dot(from, way) / square;
  const Shades inside = nearest * nearest - (triple_dot(from, from) - radius * radius) / square;
  Wholes meets = inside > 0.0f;
  if (!IN_ANY(meets)) return;
  const Shades distance = nearest - native_sqrt(greater_of(inside, 0.0f));
  if (roundness == 0.0f) meets &= ray.from.y + distance * ray.way.y > centre.y;
  try_hit(hit, meets, distance, triple_scaled(triple_along(from, way, distance), 1.0f / radius),
          material);
}

// For a ray that starts in the tank. Only its far walls are drawn, so it is seen as if cut open.
INLINE Hit first_solid(Tank tank, Ray ray) {
  const Crossing walls = cross_box(ray, ZERO_TRIPLE, TRIPLE(tank.size));
  Hit hit = {walls.exit, walls.exit_face, walls.exit_face.y < 0.0f ? (Wholes)OPEN : (Wholes)TILES};
  const float middle = 0.5f * tank.size.z;
  if (tank.block_top > 0.0f) {
    try_box(&hit, ray,
            triple_of(tank.block_x - tank.block_half_length, -tank.block_top,
                      middle - tank.block_half_depth),
            triple_of(tank.block_x + tank.block_half_length, tank.block_top,
                      middle + tank.block_half_depth));
  }
  if (tank.paddle > 0.0f) {
    try_box(&hit, ray, triple_of(tank.paddle - 0.015f * tank.size.x, 0.0f, 0.0f),
            triple_of(tank.paddle + 0.5f * tank.spacing, 0.62f * tank.size.y, tank.size.z));
  }
  if (tank.ball_radius > 0.0f)
    try_round(&hit, ray, TRIPLE(tank.ball), tank.ball_radius, 1.0f, PAINT);
  if (tank.spout_radius > 0.0f) {
    try_round(&hit, ray, triple_of(tank.spout_x, tank.spout_y - 2.0f * tank.spacing, middle),
              tank.spout_radius + 1.5f * tank.spacing, 0.0f, STEEL);
  }
  return hit;
}

// What the water mirrors: a pale sky, the sun, and a lamp behind the tank.
INLINE Triple sky(Triple way) {
  const Shades up = held_to(1.5f * way.y + 0.25f, 0.0f, 1.0f);
  const Shades sun = greater_of(500.0f * (triple_dot(way, SUN) - 1.0f) + 1.0f, 0.0f);
  const Shades lamp =
      held_to(16.0f * (triple_dot(way, triple_of(-0.42f, 0.66f, -0.623f)) - 0.9375f), 0.0f, 1.0f);
  const Shades bulb = greater_of(16.0f * lamp - 15.0f, 0.0f);
  const Shades white = 600.0f * sun * sun + 9.0f * lamp * lamp * lamp + 160.0f * bulb;
  return triple_along(triple_of(0.03f + white, 0.05f + white, 0.09f + white),
                      triple_of(0.7f, 1.2f, 2.0f), up * up);
}

INLINE Triple mirrored_sky(Triple way, Triple normal) {
  return sky(triple_along(way, normal, -2.0f * triple_dot(way, normal)));
}

// Behind the tank, at a share of the picture's height.
INLINE Triple night(Shades share) {
  return triple_along(triple_of(0.001f, 0.0014f, 0.004f), triple_of(0.002f, 0.004f, 0.009f),
                      share * share);
}

INLINE Shades whole_part(Shades value) { return SHADED_FLOATS(SHADED_INTS(value)); }

// From 0 to 1, and unrelated to that of any other number.
INLINE Shades chance_of(Wholes number) {
  Words bits = SHADED_WORDS(number) * 0x9e3779b1u;
  bits = (bits ^ bits >> 15) * 0x85ebca6bu;
  return SHADED_FLOATS(bits >> 16) * 0x1p-16f;
}

// How much of a pixel, `blur` tiles wide, the joints across one axis cover.
INLINE Shades joint(Shades place, Shades per_blur) {
  const Shades off = 0.5f - magnitude_of(place - whole_part(place) - 0.5f);
  return held_to((0.022f - off) * per_blur + 0.5f, 0.0f, lesser_of(0.044f * per_blur, 1.0f));
}

// The walls and the spout fade upwards into the night.
INLINE Shades height_fade(Tank tank, Shades height, float steepness) {
  return held_to(steepness - height * (steepness / tank.size.y), 0.0f, 1.0f);
}

// `footprint` is a pixel's width there.
INLINE Triple tiles_colour(Tank tank, Ray ray, Hit hit, Shades footprint) {
  const Triple at = triple_along(ray.from, ray.way, hit.distance);
  const Wholes is_floor = hit.normal.y != 0.0f;
  const float per_tile = 20.0f / tank.size.x;
  const Shades across = (hit.normal.x != 0.0f ? at.z : at.x) * per_tile;
  const Shades up = (is_floor ? at.z : at.y) * per_tile;
  const Shades per_blur =
      greater_of(magnitude_of(triple_dot(ray.way, hit.normal)), 0.25f) / (footprint * per_tile);
  const Shades tile = (0.88f + 0.12f * chance_of(SHADED_INTS(across) * 977 + SHADED_INTS(up))) *
                      (1.0f - 0.6f * greater_of(joint(across, per_blur), joint(up, per_blur)));
  // Corners are dim.
  const Shades to_end = lesser_of(at.x, tank.size.x - at.x),
               to_side = lesser_of(at.z, tank.size.z - at.z);
  const Shades corner = is_floor ? lesser_of(to_end, to_side) : lesser_of(at.y, to_end + to_side);
  const Shades fade = height_fade(tank, at.y, 1.25f);
  return triple_scaled(
      triple_if(is_floor, triple_of(0.95f, 0.92f, 0.8f), triple_of(0.2f, 0.25f, 0.34f)),
      tile * fade * fade * (1.0f - 0.3f / (1.0f + 2.0f * per_tile * magnitude_of(corner))));
}

// `sunlight` is what the water lets through.
INLINE Triple colour_of(Tank tank, Ray ray, Hit hit, Shades footprint, Shades sunlight) {
  const Shades lit = 0.38f + 0.12f * hit.normal.y +
                     0.75f * greater_of(triple_dot(hit.normal, SUN), 0.0f) * sunlight;
  const Triple tiled = triple_scaled(tiles_colour(tank, ray, hit, footprint), lit);
  if (!IN_ANY(hit.material != TILES)) return tiled;
  const Triple gloss =
      triple_if(hit.material == OPEN, sky(ray.way), mirrored_sky(ray.way, hit.normal));
  const Triple paint =
      triple_along(triple_scaled(gloss, 0.03f), triple_of(1.9f, 0.36f, 0.06f), lit);
  const Triple steel = triple_scaled(
      triple_along(triple_scaled(gloss, 0.2f), triple_of(0.25f, 0.25f, 0.25f), lit * lit),
      height_fade(tank, ray.from.y + ray.way.y * hit.distance, 8.0f));
  return triple_if(hit.material >= PAINT, triple_if(hit.material == PAINT, paint, steel),
                   triple_if(hit.material == TILES, tiled, triple_scaled(gloss, 0.4f)));
}
