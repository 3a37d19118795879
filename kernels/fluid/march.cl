// Reads the field of field.cl along rays. A place is in voxels.

#define SURFACE (0.36f * FULL)

typedef struct {
  __global const uint* voxels;
  Voxels shape;
} Field;

INLINE Triple place_in(Field field, Triple at) {
  return triple_times(at, TRIPLE(field.shape.per_metre));
}

INLINE Shades water_of(Words voxel) { return SHADED_FLOATS(voxel & 0xffff); }
INLINE Shades froth_of(Words voxel) { return SHADED_FLOATS(voxel >> 16); }

INLINE Wholes voxel_number(Field field, Shades x, Shades y, Shades z) {
  return (SHADED_INTS(x) * field.shape.high + SHADED_INTS(y)) * field.shape.deep + SHADED_INTS(z);
}

INLINE Words voxel_near(Field field, Triple place) {
  return words_at(field.voxels,
                  voxel_number(field, held_to(place.x, 0.0f, field.shape.across - 1.0f),
                               held_to(place.y, 0.0f, field.shape.high - 1.0f),
                               held_to(place.z, 0.0f, field.shape.deep - 1.0f)));
}

// Its whole part is the first of the two voxels around a place, and the rest the second's share.
INLINE Shades between_voxels(Shades place, int side) {
  return held_to(place - 0.5f, 0.0f, side - 1.001f);
}

// A word and the next, which a CPU fetches in one load.
typedef struct {
  Words first, second;
} WordPair;

INLINE WordPair word_pair_at(__global const uint* words, Wholes at) {
#if ON_CPU
#define TWO(lane) vload2(0, words + at.lane)
  const uint16 both =
      (uint16)(TWO(s0), TWO(s1), TWO(s2), TWO(s3), TWO(s4), TWO(s5), TWO(s6), TWO(s7));
  const WordPair pair = {both.even, both.odd};
#else
  const WordPair pair = {words[at], words[at + 1]};
#endif
  return pair;
}

INLINE Shades water_between(__global const uint* voxels, Wholes at, Shades share) {
  const WordPair pair = word_pair_at(voxels, at);
  return blend_of(water_of(pair.first), water_of(pair.second), share);
}

INLINE Shades water_at(Field field, Triple place) {
  const Shades x = between_voxels(place.x, field.shape.across),
               y = between_voxels(place.y, field.shape.high),
               z = between_voxels(place.z, field.shape.deep);
  const Wholes first = voxel_number(field, x, y, z);
#define ALONG(X, Y)                                                                  \
  water_between(field.voxels + (X * field.shape.high + Y) * field.shape.deep, first, \
                z - whole_part(z))
  return blend_of(blend_of(ALONG(0, 0), ALONG(0, 1), y - whole_part(y)),
                  blend_of(ALONG(1, 0), ALONG(1, 1), y - whole_part(y)), x - whole_part(x));
}

// The distance to the water, or FAR. A ray with no `limit` takes no part. Most steps need only the
// nearest voxel.
INLINE Shades march(Field field, Ray ray, Shades limit) {
  const Triple from = place_in(field, ray.from), way = place_in(field, ray.way);
  const float voxel = 1.0f / field.shape.per_metre.x, leap = 2.4f * voxel;
  Shades last = 0.0f, distance = 0.0f, here = 0.0f;
  for (Wholes going = limit > 0.0f; IN_ANY(going); going &= last < limit) {
    Shades near = water_of(voxel_near(field, triple_along(from, way, distance)));
    // In a loop of its own, a CPU need not wait for one voxel before it fetches the next.
    while (!IN_ANY(going & (near != 0.0f)) && IN_ANY(going & (distance < limit))) {
      last = going ? distance : last;
      distance = going ? lesser_of(distance + leap, limit) : distance;
      near = water_of(voxel_near(field, triple_along(from, way, distance)));
    }
    const Wholes is_close = going & (near >= 0.3f * SURFACE);
    if (IN_ANY(is_close)) {
      here = is_close ? water_at(field, triple_along(from, way, distance)) : here;
      going &= here <= SURFACE;
    }
    const Shades step = is_close ? (Shades)((ON_CPU ? 0.9f : 0.6f) * voxel)
                                 : (near == 0.0f ? (Shades)leap : (Shades)voxel);
    last = going ? distance : last;
    distance = going ? lesser_of(distance + step, limit) : distance;
  }
  if (!IN_ANY(here > SURFACE)) return FAR;
  const Shades before = lesser_of(water_at(field, triple_along(from, way, last)), SURFACE);
  return here > SURFACE ? blend_of(last, distance, (SURFACE - before) / (here - before)) : FAR;
}

// The length of the ray that lies in water. A few samples do, as the field is smooth.
INLINE Shades thickness(Field field, Ray ray, Shades limit) {
  const Triple from = place_in(field, ray.from), way = place_in(field, ray.way);
  const int samples = ON_CPU ? 3 : 24;
  Shades sum = 0.0f;
  for (int n = 0; n < samples; ++n) {
    sum += lesser_of(water_at(field, triple_along(from, way, limit * ((n + 0.5f) / samples))),
                     0.7f * FULL);
  }
  return limit * sum * (1.0f / (samples * 0.7f * FULL));
}

// A quadratic spline through three voxels along an axis. Unlike a straight line's, its slope has no
// jumps, which would show as facets.
typedef struct {
  Shades first, weight[3], slope[3];
} Spline;

INLINE Spline spline_at(Shades place, int side) {
  const Shades held = held_to(place, 1.0f, side - 1.001f), t = held - whole_part(held),
               s = 1.0f - t;
  const Spline spline = {
      whole_part(held) - 1.0f, {0.5f * s * s, 0.5f + s * t, 0.5f * t * t}, {-s, s - t, t}};
  return spline;
}

typedef struct {
  Triple normal;
  Shades foam;  // its share of the water
} Surface;

INLINE Surface surface_at(Field field, Triple place) {
  const Spline x = spline_at(place.x, field.shape.across), y = spline_at(place.y, field.shape.high),
               z = spline_at(place.z, field.shape.deep);
  const Wholes first = voxel_number(field, x.first, y.first, z.first);
  Triple fall = ZERO_TRIPLE;
  Shades all_water = 1.0f, all_foam = 0.0f;
#pragma unroll
  for (int n = 0; n < 9; ++n) {
    __global const uint* line =
        field.voxels + (n / 3 * field.shape.high + n % 3) * field.shape.deep;
    const WordPair pair = word_pair_at(line, first);
    const Words third = words_at(line + 2, first);
#define SPLINED(of, by) (of(pair.first) * by[0] + of(pair.second) * by[1] + of(third) * by[2])
    const Shades water = SPLINED(water_of, z.weight), weight = x.weight[n / 3] * y.weight[n % 3];
    all_water += water * weight;
    all_foam += SPLINED(froth_of, z.weight) * weight;
    fall.x -= water * x.slope[n / 3] * y.weight[n % 3];
    fall.y -= water * x.weight[n / 3] * y.slope[n % 3];
    fall.z -= SPLINED(water_of, z.slope) * weight;
  }
  const Surface surface = {triple_unit(fall), all_foam / all_water};
  return surface;
}

INLINE Shades sunlight_at(Field field, __global const float* light, Ray ray, Hit hit) {
  const Wholes is_floor = (hit.normal.y > 0.9f) & (hit.material == TILES);
  if (!IN_ANY(is_floor)) return 1.0f;
  const Triple place = place_in(field, triple_along(ray.from, ray.way, hit.distance));
  const Shades x = between_voxels(place.x, field.shape.across),
               z = between_voxels(place.z, field.shape.deep);
  const Wholes first = SHADED_INTS(x) * field.shape.deep + SHADED_INTS(z);
  const WordPair left = word_pair_at((__global const uint*)light, first),
                 right = word_pair_at((__global const uint*)light + field.shape.deep, first);
#define LIGHT_IN(pair) blend_of(AS_SHADES(pair.first), AS_SHADES(pair.second), z - whole_part(z))
  return is_floor ? blend_of(LIGHT_IN(left), LIGHT_IN(right), x - whole_part(x)) : 1.0f;
}
