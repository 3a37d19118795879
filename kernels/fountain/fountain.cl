// The fountain: a plume, a crown of jets and a low skirt, under gravity and drag, over a floor.

#define NOZZLE_HEIGHT 0.4f
#define SWIRL 0.35f

// One step of DT seconds, for every particle in every frame.
Particle advance(Particle p, Parameters scene, Mouse mouse) {
  float ax = -scene.drag * p.vx;
  float ay = -scene.drag * p.vy - scene.gravity;
  float az = -scene.drag * p.vz;

  if (mouse.pull != 0.0f) {  // towards the ray and around it, fading with distance
    // Taken at the middle of the step, or the cohorts would drift apart into stripes.
    const Particle mid = coast(p, 0.0f, 0.0f, 0.0f, 0.5f * DT);
    const float ox = mouse.x - mid.x, oy = mouse.y - mid.y, oz = mouse.z - mid.z;
    const float along = ox * mouse.dx + oy * mouse.dy + oz * mouse.dz;
    const float rx = ox - mouse.dx * along;
    const float ry = oy - mouse.dy * along;
    const float rz = oz - mouse.dz * along;
    const float strength = mouse.pull * scene.force / (rx * rx + ry * ry + rz * rz + 1.0f);
    ax += strength * (rx + SWIRL * (mouse.dy * rz - mouse.dz * ry));
    ay += strength * (ry + SWIRL * (mouse.dz * rx - mouse.dx * rz));
    az += strength * (rz + SWIRL * (mouse.dx * ry - mouse.dy * rx));
  }

  Particle next = coast(p, ax, ay, az, DT);
  if (next.y < 0.0f) {
    // Bouncing at the moment of contact, not at the step's end, leaves no bands in the picture.
    const float before = DT * positive(p.y) / (positive(p.y) - next.y);
    Particle hit = coast(p, ax, ay, az, before);
    const float closing = positive(-hit.vy);
    const float slide = 1.0f / (1.0f + scene.friction * closing);
    hit.y = 0.0f;
    hit.vx *= slide;
    hit.vy = closing * scene.bounce;
    hit.vz *= slide;
    next = coast(hit, ax + scene.drag * (p.vx - hit.vx), ay + scene.drag * (p.vy - hit.vy),
                 az + scene.drag * (p.vz - hit.vz), DT - before);
    next.y = positive(next.y);
  }
  return next;
}

// The colour, from 0 (violet) to 1 (gold). `age` runs from 0 to 1.
float heat(Particle p, float age, Parameters scene) {
  const float youth = 1.0f - age;
  const float pace = (p.vx * p.vx + p.vy * p.vy + p.vz * p.vz) * (1.0f / 50.0f);
  const float by_speed = (1.0f - age * age * age * age) * native_divide(pace + 0.1f, pace + 0.6f);
  return youth + (by_speed - youth) * scene.speed_colour;
}

// Squeezes an even 0..1 into `count` dense ribs with a thin veil between them.
INLINE float ribs(float x, float count) {
  float turns = count * x;
  turns += 0.15f * sine(turns);
  return (turns + 0.11f * sine(turns)) / count;
}

// A new particle. Every multiple of `t` is whole, so nothing jumps when the cycle starts again.
Particle spawn(Birth birth, Parameters scene) {
  const float across = birth.spot.y;
  const float t = birth.cycle;
  float around;  // turns
  float tilt;    // radians from the vertical
  float pace;    // share of the full speed
  if (birth.spot.x < 0.1875f) {
    const float x = birth.spot.x / 0.1875f;
    around = ribs(x, 3.0f) + 40.0f * t;
    tilt = 0.075f + 0.035f * across + 0.015f * scene.sway * sine(47.0f * t + x);
    pace = 1.0f - 0.04f * across + 0.012f * scene.sway * sine(61.0f * t + 2.0f * x);
  } else if (birth.spot.x < 0.75f) {
    const float x = (birth.spot.x - 0.1875f) / 0.5625f;
    around = ribs(x, 12.0f) - 2.0f * t;
    tilt = 0.27f + 0.025f * across + 0.022f * scene.sway * sine(29.0f * t + 3.0f * x);
    pace = 0.84f - 0.06f * across * across + 0.012f * scene.sway * sine(37.0f * t - 2.0f * x);
  } else {
    const float x = birth.spot.x * 4.0f - 3.0f;
    around = ribs(x, 24.0f) + 1.0f * t;
    tilt = 0.40f + 0.03f * scene.sway * sine(41.0f * t + 6.0f * x);
    pace = 0.52f - 0.025f * across;
  }

  tilt *= scene.spread;
  const float3 outward = (float3)(cosine(around), 0.0f, sine(around));
  const float3 aim = outward * sine(tilt / TURN) + (float3)(0.0f, cosine(tilt / TURN), 0.0f);

  // Most sparks keep close to their jet, and a few stray far.
  const float stray = next_random(&birth.random);
  const float reach = scene.spray * 0.022f * stray * rsqrt(1.001f - stray);
  const float up = 2.0f * next_random(&birth.random) - 1.0f;
  const float bearing = next_random(&birth.random);
  const float level = sqrt(1.0f - up * up);

  const float3 velocity = aim * (pace * scene.speed) +
                          reach * (float3)(level * cosine(bearing), up, level * sine(bearing));
  const float3 nozzle = (float3)(0.0f, NOZZLE_HEIGHT, 0.0f) + outward * (0.05f + 0.5f * tilt);
  const float3 a = (float3)(0.0f, -scene.gravity, 0.0f) - scene.drag * velocity;
  return coast(particle_of(nozzle, velocity), a.x, a.y, a.z, -birth.early);
}
