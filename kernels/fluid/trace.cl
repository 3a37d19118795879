// Draws the picture, a ray to a pixel. It marches through the field to the water's surface. There
// the ray is partly mirrored and partly bent, and the bent one loses colour with the water that it
// crosses.

#define SURFACE (0.36f * FULL)

typedef struct {
  __global const uint* voxels;
  Voxels shape;
} Field;

INLINE float3 place_in(Field field, float3 at) { return at * as_three(field.shape.per_metre); }

INLINE float water_in(Field field, int x, int y, int z) {
  return (int)(field.voxels[(x * field.shape.high + y) * field.shape.deep + z] & 0xffff);
}

INLINE float water_near(Field field, float3 place) {
  return water_in(field, between(place.x, 0.0f, field.shape.across - 1),
                  between(place.y, 0.0f, field.shape.high - 1),
                  between(place.z, 0.0f, field.shape.deep - 1));
}

INLINE float blend(float from, float to, float share) { return from + (to - from) * share; }

INLINE float water_at(Field field, float3 place) {
  const Pair x = pair_at(place.x, field.shape.across), y = pair_at(place.y, field.shape.high),
             z = pair_at(place.z, field.shape.deep);
#define ALONG(X, Y) blend(water_in(field, X, Y, z.first), water_in(field, X, Y, z.second), z.share)
  return blend(blend(ALONG(x.first, y.first), ALONG(x.first, y.second), y.share),
               blend(ALONG(x.second, y.first), ALONG(x.second, y.second), y.share), x.share);
}

// The distance to the water, or FAR. Most steps need only the nearest voxel.
INLINE float march(Field field, Ray ray, float limit) {
  const float3 from = place_in(field, ray.from), way = place_in(field, ray.way);
  const float voxel = 1.0f / field.shape.per_metre.x;
  float last = 0.0f;
  for (float distance = 0.0f; last < limit;) {
    float near = water_near(field, from + way * distance);
    // In a loop of its own, a CPU need not wait for one voxel before it fetches the next.
    for (; near == 0.0f && distance < limit; near = water_near(field, from + way * distance)) {
      last = distance;
      distance = least(distance + 2.4f * voxel, limit);
    }
    const float here = near < 0.3f * SURFACE ? near : water_at(field, from + way * distance);
    if (here > SURFACE) {
      if (distance == 0.0f) return 0.0f;
      const float before = least(water_at(field, from + way * last), SURFACE);
      return blend(last, distance, (SURFACE - before) / (here - before));
    }
    last = distance;
    distance =
        least(distance + voxel * (near < 0.3f * SURFACE ? 1.0f : (ON_CPU ? 0.9f : 0.6f)), limit);
  }
  return FAR;
}

// The length of the ray that lies in water. A few samples do, as the field is smooth.
INLINE float thickness(Field field, Ray ray, float limit) {
  const float3 from = place_in(field, ray.from), way = place_in(field, ray.way);
  const int samples = ON_CPU ? 3 : 24;
  float sum = 0.0f;
  for (int n = 0; n < samples; ++n)
    sum += least(water_at(field, from + way * (limit * (n + 0.5f) / samples)), 0.7f * FULL);
  return limit * sum / (samples * 0.7f * FULL);
}

// A quadratic spline through three voxels along an axis. Unlike a straight line's, its slope has no
// jumps, which would show as facets.
typedef struct {
  int first;
  float weight[3], slope[3];
} Spline;

INLINE Spline spline_at(float place, int side) {
  const float held = between(place, 1.0f, side - 1.001f), t = held - (int)held, s = 1.0f - t;
  const Spline spline = {(int)held - 1, {0.5f * s * s, 0.5f + s * t, 0.5f * t * t}, {-s, s - t, t}};
  return spline;
}

// The surface's normal, and in w the share of foam.
INLINE float4 surface_at(Field field, float3 place) {
  const Spline x = spline_at(place.x, field.shape.across), y = spline_at(place.y, field.shape.high),
               z = spline_at(place.z, field.shape.deep);
  float4 sum = 0.0f;
  float all_water = 1.0f;
#pragma unroll
  for (int n = 0; n < 9; ++n) {
    __global const uint* line =
        field.voxels + ((x.first + n / 3) * field.shape.high + y.first + n % 3) * field.shape.deep +
        z.first;
    const float a = (int)(line[0] & 0xffff), b = (int)(line[1] & 0xffff),
                c = (int)(line[2] & 0xffff);
    const float water = a * z.weight[0] + b * z.weight[1] + c * z.weight[2];
    const float slope = a * z.slope[0] + b * z.slope[1] + c * z.slope[2];
    const float foam = (int)(line[0] >> 16) * z.weight[0] + (int)(line[1] >> 16) * z.weight[1] +
                       (int)(line[2] >> 16) * z.weight[2];
    const float weight = x.weight[n / 3] * y.weight[n % 3];
    all_water += water * weight;
    sum += (float4)(water * x.slope[n / 3] * y.weight[n % 3],
                    water * x.weight[n / 3] * y.slope[n % 3], slope * weight, foam * weight);
  }
  return (float4)(-unit(sum.xyz), sum.w / all_water);
}

INLINE float sunlight_at(Field field, __global const float* light, Ray ray, Hit hit) {
  if (hit.normal.y < 0.9f || hit.material != TILES) return 1.0f;
  const float3 place = place_in(field, ray.from + ray.way * hit.distance);
  const Pair x = pair_at(place.x, field.shape.across), z = pair_at(place.z, field.shape.deep);
  __global const float *first = light + x.first * field.shape.deep,
                       *second = light + x.second * field.shape.deep;
  return blend(blend(first[z.first], first[z.second], z.share),
               blend(second[z.first], second[z.second], z.share), x.share);
}

// e to the minus x, near enough.
INLINE float3 fading(float3 x) {
  const float3 root = 1.0f / (1.0f + 0.25f * x);
  return root * root * root * root;
}

// `hue` is the water's colour, and `cut` the wall that it is seen through, or 0.
INLINE float3 water_colour(Tank tank, Field field, __global const float* light, float3 at,
                           float3 way, float3 cut, float3 hue, float whiteness, float footprint) {
  const float4 surface = surface_at(field, place_in(field, at));
  const bool is_cut = dot3(cut, cut) > 0.0f;
  const float3 normal = is_cut ? cut : surface.xyz;
  const float facing = positive(-dot3(way, normal)), away = 1.0f - facing;
  const float mirrored = is_cut ? 0.01f : 0.02f + 0.8f * away * away * away * away * away;

  const float ratio = 1.0f / 1.33f;
  const float3 bent =
      unit(way * ratio + normal * (ratio * facing -
                                   native_sqrt(1.0f - ratio * ratio * (1.0f - facing * facing))));
  const Ray inner_ray = ray_of(at, bent);
  const Hit behind = first_solid(tank, inner_ray);
  const float crossed = thickness(field, inner_ray, behind.distance) * (4.0f / tank.size.x);
  const float3 through = fading((0.5f + 3.4f * (1.0f - hue)) * crossed);
  const float3 seen = colour_of(tank, inner_ray, behind, 1.5f * footprint,
                                sunlight_at(field, light, inner_ray, behind));
  const float3 body = seen * through * (0.62f + 0.38f * hue) +
                      hue * hue * (1.0f - through) * (0.09f + 0.05f * normal.y);

  const float3 clear = body * (1.0f - mirrored) + sky(way + normal * (2.0f * facing)) * mirrored;
  const float sunny = positive(dot3(normal, SUN));
  const float foam =
      between(whiteness * surface.w * surface.w * (is_cut ? 0.35f : 0.9f), 0.0f, 0.9f);
  return clear * (1.0f - foam) + (1.1f * (0.55f + 0.45f * hue) + 5.0f * sunny * sunny) * foam;
}

// One work-item a pixel, which holds a word of kernels/grid/plot.cl and gets its colour. Its alpha
// is one short of full where there is water. The eye is in metres, and depths are in plot.cl's
// units.
__kernel void trace(float16 tank, VOXEL_ARGUMENTS, PARAMETER_ARGUMENTS, PALETTE_ARGUMENTS,
                    float16 camera, __global const uint* restrict voxels,
                    __global const float* restrict light, uint width, uint height,
                    __global uint* restrict pixels) {
  const Tank t = TANK;
  const Parameters scene = PARAMETERS;
  const Field field = {voxels, VOXELS};
  const uint i = get_global_id(0);
  if (i >= width * height) return;
  const uint row = i / width, column = i - row * width;
  const float3 per_depth = camera.s456 * (column + 0.5f) + camera.s89a * (row + 0.5f) + camera.scde;
  const Ray outside = ray_of(camera.s012, per_depth);
  const Crossing walls = cross_box(outside, 0.0f, as_three(t.size));
  float3 colour = night(row * (1.0f / height));
  bool has_water = false;
  if (walls.exit > positive(walls.entry)) {
    const float metres = native_sqrt(dot3(per_depth, per_depth)),
                entry = positive(walls.entry) * metres;
    const float3 way = per_depth / metres;
    const Ray ray = {camera.s012 + per_depth * positive(walls.entry), way,
                     outside.per_way * metres};
    const Hit solid = first_solid(t, ray);
    const uint word = pixels[i];
    const float depth = camera.s3 + HALF_DEPTH * ((int)(word >> 16) * (2.0f / 65535.0f) - 1.0f);
    const float drop = word >= 0xfe000000u ? FAR : depth * metres - entry;
    const float water =
        scene.view == 0.0f ? march(field, ray, most(least(solid.distance, drop), 1e-6f)) : FAR;
    const float heat = scene.view == 0.0f ? 0.66f : (int)(word & 127) * (1.0f / 127.0f);
    const float3 hue =
        (float3)(PALETTE_AT(reds, heat), PALETTE_AT(greens, heat), PALETTE_AT(blues, heat));
    has_water = water < FAR || drop < solid.distance;
    if (water < FAR) {
      colour = water_colour(t, field, light, ray.from + way * water, way,
                            water == 0.0f ? walls.entry_face : (float3)(0.0f),
                            hue / (most(most(hue.x, hue.y), hue.z) + 1e-3f), scene.foam,
                            (entry + water) * camera.sb);
    } else if (has_water) {
      const float lit = (int)(word >> 7 & 511) * (1.0f / 510.0f);
      colour = (scene.view == 0.0f ? (0.9f + 0.8f * hue) * lit : hue * lit) * (0.6f + 1.6f * lit) +
               4.0f * positive(lit - 0.72f);
    } else if (solid.material != OPEN) {
      colour += colour_of(t, ray, solid, (entry + solid.distance) * camera.sb, 1.0f) *
                (scene.view == 0.0f ? 1.0f : 0.25f);
    }
  }
  colour *= 1.5f * camera.s7;
  colour = colour > 0.0f ? TONE_MAPPED(colour) : 0.0f;
  const float dither = (int)DITHER_AT(column, row) * 0x1p-16f;
  pixels[i] =
      (uint)PACKED_PIXEL((int), colour.x, colour.y, colour.z, dither) - ((uint)has_water << 24);
}
