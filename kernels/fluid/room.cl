// What a ray meets apart from the water: the tiled tank, the ball, the block, the paddle and the
// spout.

#define FAR 1e9f

INLINE float dot3(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE float3 unit(float3 v) { return v * native_rsqrt(dot3(v, v) + 1e-20f); }
INLINE float3 as_three(Vector v) { return (float3)(v.x, v.y, v.z); }
INLINE float least(float a, float b) { return a < b ? a : b; }
INLINE float most(float a, float b) { return a > b ? a : b; }
INLINE float size_of(float value) { return most(value, -value); }

#define SUN ((float3)(-0.35f, 0.82f, 0.45f))

typedef struct {
  float3 from, way, per_way;  // `way` has length 1, unless it only crosses a box
} Ray;

INLINE Ray ray_of(float3 from, float3 way) {
  const Ray ray = {from, way, 1.0f / (way + 1e-12f)};
  return ray;
}

// Where a ray enters and leaves a box, and the faces there, turned towards it.
typedef struct {
  float entry, exit;
  float3 entry_face, exit_face;
} Crossing;

INLINE float3 face_at(Ray ray, float3 distances, float distance) {
  if (distance == distances.x) return (float3)(ray.way.x > 0.0f ? -1.0f : 1.0f, 0.0f, 0.0f);
  if (distance == distances.y) return (float3)(0.0f, ray.way.y > 0.0f ? -1.0f : 1.0f, 0.0f);
  return (float3)(0.0f, 0.0f, ray.way.z > 0.0f ? -1.0f : 1.0f);
}

INLINE Crossing cross_box(Ray ray, float3 low, float3 high) {
  const float3 a = (low - ray.from) * ray.per_way, b = (high - ray.from) * ray.per_way;
  const float3 entries = (float3)(least(a.x, b.x), least(a.y, b.y), least(a.z, b.z));
  const float3 exits = (float3)(most(a.x, b.x), most(a.y, b.y), most(a.z, b.z));
  const float entry = most(most(entries.x, entries.y), entries.z);
  const float exit = least(least(exits.x, exits.y), exits.z);
  const Crossing crossing = {entry, exit, face_at(ray, entries, entry), face_at(ray, exits, exit)};
  return crossing;
}

typedef enum { TILES, PAINT, STEEL, OPEN } Material;

typedef struct {
  float distance;
  float3 normal;
  Material material;
} Hit;

INLINE void try_hit(Hit* hit, float distance, float3 normal, Material material) {
  if (distance <= 0.0f || distance >= hit->distance) return;
  hit->distance = distance;
  hit->normal = normal;
  hit->material = material;
}

INLINE void try_box(Hit* hit, Ray ray, float3 low, float3 high, Material material) {
  const Crossing box = cross_box(ray, low, high);
  if (box.entry < box.exit)
    try_hit(hit, most(box.entry, box.exit > 0.0f ? 1e-6f : 0.0f), box.entry_face, material);
}

// A sphere; or with `axes` (1, 0, 1), an upright pipe from its centre upwards.
INLINE void try_round(Hit* hit, Ray ray, float3 centre, float radius, float3 axes,
                      Material material) {
  const float3 from = (ray.from - centre) * axes, way = ray.way * axes;
  const float square = dot3(way, way), nearest = -dot3(from, way) / square;
  const float inside = nearest * nearest - (dot3(from, from) - radius * radius) / square;
  if (!(inside > 0.0f)) return;
  const float distance = nearest - native_sqrt(inside);
  if (axes.y > 0.0f || ray.from.y + distance * ray.way.y > centre.y)
    try_hit(hit, distance, (from + way * distance) / radius, material);
}

// For a ray that starts in the tank. Only its far walls are drawn, so it is seen as if cut open.
INLINE Hit first_solid(Tank tank, Ray ray) {
  const Crossing walls = cross_box(ray, 0.0f, as_three(tank.size));
  Hit hit = {walls.exit, walls.exit_face, walls.exit_face.y < 0.0f ? OPEN : TILES};
  if (tank.block_top > 0.0f) {
    const float3 middle = (float3)(tank.block_x, 0.0f, 0.5f * tank.size.z);
    const float3 corner = (float3)(tank.block_half_length, tank.block_top, tank.block_half_depth);
    try_box(&hit, ray, middle - corner, middle + corner, PAINT);
  }
  if (tank.paddle > 0.0f) {
    try_box(&hit, ray, (float3)(tank.paddle - 0.015f * tank.size.x, 0.0f, 0.0f),
            (float3)(tank.paddle + 0.5f * tank.spacing, 0.62f * tank.size.y, tank.size.z), PAINT);
  }
  if (tank.ball_radius > 0.0f)
    try_round(&hit, ray, as_three(tank.ball), tank.ball_radius, 1.0f, PAINT);
  if (tank.spout_radius > 0.0f) {
    try_round(&hit, ray,
              (float3)(tank.spout_x, tank.spout_y - 2.0f * tank.spacing, 0.5f * tank.size.z),
              tank.spout_radius + 1.5f * tank.spacing, (float3)(1.0f, 0.0f, 1.0f), STEEL);
  }
  return hit;
}

// What the water mirrors: a pale sky, the sun, and a lamp behind the tank.
INLINE float3 sky(float3 way) {
  const float up = between(1.5f * way.y + 0.25f, 0.0f, 1.0f);
  const float sun = positive(120.0f * (dot3(way, SUN) - 1.0f) + 1.0f);
  const float lamp =
      between(90.0f * (dot3(way, (float3)(-0.42f, 0.66f, -0.623f)) - 0.98f), 0.0f, 1.0f);
  return (float3)(0.03f, 0.05f, 0.09f) + up * up * (float3)(0.7f, 1.2f, 2.0f) + 400.0f * sun * sun +
         36.0f * lamp * lamp;
}

// Behind the tank, at a share of the picture's height.
INLINE float3 night(float share) {
  return (float3)(0.001f, 0.0014f, 0.004f) + (float3)(0.002f, 0.004f, 0.009f) * share * share;
}

// How much of a pixel, `blur` tiles wide, the joints across one axis cover.
INLINE float joint(float place, float blur) {
  const float off = 0.5f - size_of(place - (int)place - 0.5f);
  return between((0.022f - off) / blur + 0.5f, 0.0f, least(0.044f / blur, 1.0f));
}

// `footprint` is a pixel's width there, and `sunlight` what the water lets through.
INLINE float3 colour_of(Tank tank, Ray ray, Hit hit, float footprint, float sunlight) {
  const float3 at = ray.from + ray.way * hit.distance;
  const float lit =
      0.38f + 0.12f * hit.normal.y + 0.75f * positive(dot3(hit.normal, SUN)) * sunlight;
  if (hit.material == OPEN) return sky(ray.way) * 0.4f;
  if (hit.material != TILES) {
    const float3 gloss = sky(ray.way - hit.normal * (2.0f * dot3(ray.way, hit.normal)));
    return hit.material == PAINT ? (float3)(1.9f, 0.36f, 0.06f) * lit + 0.03f * gloss
                                 : 0.25f * lit * lit + 0.2f * gloss;
  }
  const float per_tile = 20.0f / tank.size.x;
  const float across = (hit.normal.x != 0.0f ? at.z : at.x) * per_tile;
  const float up = (hit.normal.y != 0.0f ? at.z : at.y) * per_tile;
  const float blur = footprint * per_tile / most(size_of(dot3(ray.way, hit.normal)), 0.25f);
  const float shade = 0.88f + 0.12f / 255 * (int)(scramble((int)across * 977 + (int)up) & 255);
  const float tile = shade * (1.0f - 0.6f * most(joint(across, blur), joint(up, blur)));
  // Corners are dim, and the walls fade upwards into the night.
  const float3 room =
      (float3)(least(at.x, tank.size.x - at.x), at.y, least(at.z, tank.size.z - at.z)) * per_tile;
  const float corner =
      hit.normal.y != 0.0f ? least(room.x, room.z) : least(room.y, room.x + room.z);
  const float fade = between(1.25f - 1.25f * at.y / tank.size.y, 0.0f, 1.0f);
  return (hit.normal.y != 0.0f ? (float3)(0.95f, 0.92f, 0.8f) : (float3)(0.2f, 0.25f, 0.34f)) *
         (lit * tile * fade * fade * (1.0f - 0.3f / (1.0f + 2.0f * size_of(corner))));
}
