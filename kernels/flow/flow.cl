// Flow: particles carried by a strange attractor and by curl noise, past gravity wells.

#define LORENZ 0
#define AIZAWA 1
#define THOMAS 2
#define HALVORSEN 3
#define WELLS 4
#define TOP_SPEED 24.0f  // of an attractor, which far from its centre grows without limit
#define REACH 13.0f      // past this, an attractor's flow turns for home

// Uniform in [-1, 1), from the bits of `hash` at `shift` and below.
INLINE float4 signed_random(uint4 hash, uint shift) {
  return as_float4((hash << shift) >> 9 | 0x40000000u) - 3.0f;
}

INLINE float sum_of(float4 lanes) { return (lanes.x + lanes.y) + (lanes.z + lanes.w); }

// 3D curl noise on the simplex lattice. Each of the four corners around `at` has the potential
// t^3 (a + b x d), where d is the way from the corner, t = 1/2 - |d|^2, and a and b are random.
// This is the curl of their sum, so it has no divergence. The corners are the lanes of a float4.
INLINE Vector curl_noise(Vector at) {
  const float skew = (at.x + at.y + at.z) * (1.0f / 3);
  const Vector cell = {floor(at.x + skew), floor(at.y + skew), floor(at.z + skew)};
  const float unskew = (cell.x + cell.y + cell.z) * (1.0f / 6);
  const Vector d = {at.x - cell.x + unskew, at.y - cell.y + unskew, at.z - cell.z + unskew};

  // The second corner is a step along the largest of d's axes, the third along all but the least.
  const bool xy = d.x >= d.y, yz = d.y >= d.z, xz = d.x >= d.z;
  const int4 step_x = -(int4)(0, xy & xz, xy | xz, 1);
  const int4 step_y = -(int4)(0, !xy & yz, !xy | yz, 1);
  const int4 step_z = -(int4)(0, !xz & !yz, !xz | !yz, 1);
  const float4 stay = (float4)(0.0f, 1.0f / 6, 2.0f / 6, 3.0f / 6);
  const float4 x = d.x + (step_x ? stay - 1.0f : stay);
  const float4 y = d.y + (step_y ? stay - 1.0f : stay);
  const float4 z = d.z + (step_z ? stay - 1.0f : stay);

  const uint kx = 0x8da6b343u, ky = 0xd8163841u, kz = 0xcb1ab31fu;
  uint4 hash = (int)cell.x * kx + (int)cell.y * ky + (int)cell.z * kz + (as_uint4(step_x) & kx) +
               (as_uint4(step_y) & ky) + (as_uint4(step_z) & kz);
  hash = (hash ^ (hash >> 16)) * 0x85ebca6bu;  // as scramble()
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
  hash ^= hash >> 16;
  const float4 bx = signed_random(hash, 15), by = signed_random(hash, 20),
               bz = signed_random(hash, 25);
  const float4 wx = by * z + (signed_random(hash, 0) - bz * y);
  const float4 wy = bz * x + (signed_random(hash, 5) - bx * z);
  const float4 wz = bx * y + (signed_random(hash, 10) - by * x);

  const float4 falloff = 0.5f - x * x - y * y - z * z;
  const float4 t = falloff > 0.0f ? falloff : (float4)(0.0f);
  const float4 third = t * (1.0f / 3), weight = 24.0f * t * t;
  return vector_of(sum_of(weight * (third * bx + (wy * z - wz * y))),
                   sum_of(weight * (third * by + (wz * x - wx * z))),
                   sum_of(weight * (third * bz + (wx * y - wy * x))));
}

// Each is scaled to about 7 m around the origin, with its own z axis upwards.
INLINE Vector attractor_flow(Vector at, float which) {
  if (which == LORENZ) {
    const float x = at.x * 3.6f, y = at.z * -3.6f, z = at.y * 3.6f + 25.0f;
    return scaled(vector_of(10.0f * (y - x), x * y - (8.0f / 3) * z, y - x * (28.0f - z)), 0.08f);
  }
  if (which == AIZAWA) {
    const float x = at.x * 0.22f, y = at.z * 0.22f, z = at.y * 0.22f + 0.7f;
    const float rise = 0.6f + z * (0.95f - z * z * (1.0f / 3) + 0.1f * x * x * x) -
                       (x * x + y * y) * (1.0f + 0.25f * z);
    return scaled(vector_of((z - 0.7f) * x - 3.5f * y, rise, 3.5f * x + (z - 0.7f) * y), 2.8f);
  }
  if (which == THOMAS) {
    const Vector turns = scaled(at, 0.55f / TURN);
    return scaled(plus_scaled(vector_of(sine(turns.z), sine(turns.x), sine(turns.y)), at, -0.1f),
                  7.0f);
  }
  if (which == HALVORSEN) {
    const float x = at.x * 1.5f - 2.5f, y = at.z * 1.5f - 2.5f, z = at.y * 1.5f - 2.5f;
    return scaled(vector_of(1.4f * x + 4.0f * (y + z) + y * y, 1.4f * z + 4.0f * (x + y) + x * x,
                            1.4f * y + 4.0f * (z + x) + z * z),
                  -0.22f);
  }
  return vector_of(0.0f, 0.0f, 0.0f);
}

INLINE Vector flow_at(Vector at, Parameters scene) {
  Vector flow = attractor_flow(at, scene.attractor);
  if (scene.attractor <= HALVORSEN) {
    flow = scaled(flow, scene.pace);
    flow = scaled(flow, native_rsqrt(1.0f + inner(flow, flow) * (1.0f / (TOP_SPEED * TOP_SPEED))));
    flow = plus_scaled(flow, at, -positive(inner(at, at) * (2.0f / (REACH * REACH)) - 2.0f));
  }

  // The noise slides round a circle once a cycle, so that the flow never stands still.
  Vector where = plus_scaled(vector_of(4.0f * cosine(scene.cycle), 0.0f, 4.0f * sine(scene.cycle)),
                             at, native_recip(scene.eddy_size));
  float strength = scene.noise;
  for (int octave = 0; octave < (int)scene.octaves; ++octave) {
    flow = plus_scaled(flow, curl_noise(where), strength);
    where = plus_scaled(vector_of(0.37f, 0.71f, 0.13f), where, 1.9f);
    strength *= 0.6f;
  }
  return flow;
}

// One step of DT seconds. A particle takes the flow's velocity, except that near a well or the
// mouse's ray the flow loses its grip, and the particle falls and orbits.
Particle advance(Particle p, Parameters scene, Mouse mouse) {
  const Vector at = {p.x, p.y, p.z};
  Vector velocity = {p.vx, p.vy, p.vz};
  float nearness = 0.0f;
  if (scene.wells[0][3] != 0.0f) {
#pragma unroll
    for (int n = 0; n < WELLS; ++n) {
      const Vector to =
          minus(vector_of(scene.wells[n][0], scene.wells[n][1], scene.wells[n][2]), at);
      const float inverse = native_rsqrt(inner(to, to) + 0.3f);
      const float pull = scene.wells[n][3] * scene.well_strength * (inverse * inverse * inverse);
      velocity = plus_scaled(velocity, to, pull * DT);
      nearness += 8.0f * fabs(pull);
    }
  }
  if (mouse.pull != 0.0f) {
    const Vector to = to_ray(mouse, at);
    const float pull = scene.force / (inner(to, to) + 1.0f);
    velocity = plus_scaled(velocity, to, mouse.pull * pull * DT);
    nearness += 2.0f * pull;
  }
  const float grip = (1.0f - scene.inertia) * (0.02f + 0.98f * native_recip(1.0f + nearness));
  velocity = plus_scaled(velocity, minus(flow_at(at, scene), velocity), grip);
  const Vector next = plus_scaled(at, velocity, DT);
  const Particle moved = {next.x, next.y, next.z, velocity.x, velocity.y, velocity.z};
  return moved;
}

// The colour, from 0 (deep blue) to 1 (white). `age` runs from 0 to 1.
float heat(Particle p, float age, Parameters scene) {
  const float youth = 1.0f - age;
  const float pace = p.vx * p.vx + p.vy * p.vy + p.vz * p.vz;
  const float by_speed = (1.0f - age * age * age * age) * native_divide(pace + 4.0f, pace + 50.0f);
  return youth + (by_speed - youth) * scene.speed_colour;
}

// A new particle, on a tilted ring that turns once a cycle. Most are in a few dense threads, with a
// thin veil between them.
Particle spawn(Birth birth, Parameters scene) {
  float threads = 18.0f * birth.spot.x;
  threads += 0.15f * sine(threads);
  threads += 0.12f * sine(threads);
  const float around = threads / 18.0f + birth.cycle;
  const float radius = scene.ring * (1.0f + 0.04f * birth.spot.y);
  const Vector at = {radius * cosine(around),
                     0.45f * radius * sine(around + 2.0f * birth.cycle) - 1.0f,
                     radius * sine(around)};
  const Vector velocity = flow_at(at, scene);
  const Vector start = plus_scaled(at, velocity, -birth.early);
  const Particle p = {start.x, start.y, start.z, velocity.x, velocity.y, velocity.z};
  return p;
}
