// Flow: particles carried by a strange attractor and by curl noise, past gravity wells.

#define LORENZ 0
#define AIZAWA 1
#define THOMAS 2
#define HALVORSEN 3
#define WELLS 4
#define TOP_SPEED 24.0f  // of an attractor, which far from its centre grows without limit
#define REACH 13.0f      // past this, an attractor's flow turns for home
#define KEY_X 0x8da6b343u
#define KEY_Y 0xd8163841u
#define KEY_Z 0xcb1ab31fu

// A CPU driver runs eight particles side by side only if the step has no loop and no branch. So
// there the host builds in two of the sliders, and what a GPU would skip gets a weight of zero.
#ifdef FIXED_OCTAVES
#define OCTAVES FIXED_OCTAVES
#define ATTRACTOR FIXED_ATTRACTOR
#define NEEDED(condition) true
#else
#define OCTAVES (int)scene.octaves
#define ATTRACTOR scene.attractor
#define NEEDED(condition) (condition)
#endif

// Uniform within 2^31 of zero, from the bits of `hash` below its top `shift`.
INLINE float signed_random(uint hash, uint shift) { return as_int((hash << shift) + 0x80000000u); }

// Adds the curl of one corner of a cell, whose first corner is at -`d` and has this `key`. x, y and
// z say which of the `steps` lead from that one to this. With d the way from this corner, its
// potential is t^3 (a + b x d), where t = 1/2 - |d|^2, and a and b are random.
INLINE Vector with_corner(Vector sum, Vector d, uint key, bool x, bool y, bool z, int steps) {
  const float stay = steps * (1.0f / 6), go = stay - 1.0f;
  if (steps > 0) d = plus(d, vector_of(x ? go : stay, y ? go : stay, z ? go : stay));
  const float t = 0.5f - d.x * d.x - d.y * d.y - d.z * d.z;
  if (!NEEDED(t > 0.0f)) return sum;
  const uint hash = scramble(key + (x ? KEY_X : 0) + (y ? KEY_Y : 0) + (z ? KEY_Z : 0));
  const Vector b = {signed_random(hash, 15), signed_random(hash, 20), signed_random(hash, 25)};
  const Vector w = {b.y * d.z + (signed_random(hash, 0) - b.z * d.y),
                    b.z * d.x + (signed_random(hash, 5) - b.x * d.z),
                    b.x * d.y + (signed_random(hash, 10) - b.y * d.x)};
  const float third = t * (1.0f / 3);
  const Vector curl = {w.y * d.z + (third * b.x - w.z * d.y), w.z * d.x + (third * b.y - w.x * d.z),
                       w.x * d.y + (third * b.z - w.y * d.x)};
  // Not positive(t): LLVM would join the corners' four comparisons, and then vectorise no further.
  return plus_scaled(sum, curl, (t + fabs(t)) * t);
}

// 3D curl noise on the simplex lattice: the curl of the potentials of the four corners around `at`,
// so it has no divergence.
INLINE Vector curl_noise(Vector at) {
  const float skew = (at.x + at.y + at.z) * (1.0f / 3);
  const Vector cell = {floor(at.x + skew), floor(at.y + skew), floor(at.z + skew)};
  const float unskew = (cell.x + cell.y + cell.z) * (1.0f / 6);
  const Vector d = {at.x - cell.x + unskew, at.y - cell.y + unskew, at.z - cell.z + unskew};
  const uint key = (int)cell.x * KEY_X + (int)cell.y * KEY_Y + (int)cell.z * KEY_Z;

  // The second corner is a step along the largest of d's axes, the third along all but the least.
  const bool xy = d.x >= d.y, yz = d.y >= d.z, xz = d.x >= d.z;
  Vector sum = with_corner(vector_of(0.0f, 0.0f, 0.0f), d, key, false, false, false, 0);
  sum = with_corner(sum, d, key, xy & xz, !xy & yz, !xz & !yz, 1);
  sum = with_corner(sum, d, key, xy | xz, !xy | yz, !xz | !yz, 2);
  sum = with_corner(sum, d, key, true, true, true, 3);
  return scaled(sum, 12.0f * 0x1p-31f);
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
  Vector flow = attractor_flow(at, ATTRACTOR);
  if (ATTRACTOR <= HALVORSEN) {
    flow = scaled(flow, scene.pace);
    flow = scaled(flow, native_rsqrt(1.0f + inner(flow, flow) * (1.0f / (TOP_SPEED * TOP_SPEED))));
    flow = plus_scaled(flow, at, -positive(inner(at, at) * (2.0f / (REACH * REACH)) - 2.0f));
  }

  // The noise slides round a circle once a cycle, so that the flow never stands still.
  Vector where = plus_scaled(vector_of(4.0f * cosine(scene.cycle), 0.0f, 4.0f * sine(scene.cycle)),
                             at, native_recip(scene.eddy_size));
  float strength = scene.noise;
#ifdef FIXED_OCTAVES
#pragma unroll
#endif
  for (int octave = 0; octave < OCTAVES; ++octave) {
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
  const bool has_wells = scene.wells[0][3] != 0.0f, pulled = mouse.pull != 0.0f;
  if (NEEDED(has_wells)) {
#pragma unroll
    for (int n = 0; n < WELLS; ++n) {
      const Vector to =
          minus(vector_of(scene.wells[n][0], scene.wells[n][1], scene.wells[n][2]), at);
      const float inverse = native_rsqrt(inner(to, to) + 0.3f);
      float pull = scene.wells[n][3] * scene.well_strength * (inverse * inverse * inverse);
      pull = has_wells ? pull : 0.0f;
      velocity = plus_scaled(velocity, to, pull * DT);
      nearness += 8.0f * fabs(pull);
    }
  }
  if (NEEDED(pulled)) {
    const Vector to = to_ray(mouse, at);
    float pull = scene.force / (inner(to, to) + 1.0f);
    pull = pulled ? pull : 0.0f;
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
