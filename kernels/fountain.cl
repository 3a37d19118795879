// The fountain: a plume, a crown of jets and a low skirt, under gravity and drag, over a floor.

#define TURN 6.2831853f
#define NOZZLE_HEIGHT 0.4f

// Squeezes an even 0..1 into `count` dense ribs with a thin veil between them.
float ribs(float x, float count, float sharpness) {
  return x + sharpness * sin(TURN * count * x) / (TURN * count);
}

// A wave that fits the emitter's cycle a whole number of times.
float wave(float cycle, float per_cycle, float shift) {
  const float turns = per_cycle * cycle + shift;
  return sin(TURN * (turns - floor(turns)));
}

Particle spawn(Birth birth, Parameters scene) {
  const float across = birth.spot.y;
  const float t = birth.cycle;
  float around;  // turns
  float tilt;    // radians from the vertical
  float pace;    // share of the full speed
  if (birth.spot.x < 0.25f) {
    const float x = birth.spot.x * 4.0f;
    around = ribs(x, 5.0f, 0.97f) + 22.0f * t;
    tilt = 0.035f + 0.085f * across + 0.02f * scene.sway * wave(t, 47.0f, x);
    pace = 1.0f - 0.07f * across + 0.02f * scene.sway * wave(t, 61.0f, 2.0f * x);
  } else if (birth.spot.x < 0.75f) {
    const float x = birth.spot.x * 2.0f - 0.5f;
    around = ribs(x, 12.0f, 0.99f) - 4.0f * t;
    tilt = 0.30f + 0.05f * across + 0.045f * scene.sway * wave(t, 29.0f, 3.0f * x);
    pace = 0.82f - 0.09f * across * across + 0.02f * scene.sway * wave(t, 37.0f, -2.0f * x);
  } else {
    const float x = birth.spot.x * 4.0f - 3.0f;
    around = ribs(x, 24.0f, 0.9f) + 3.0f * t;
    tilt = 0.62f + 0.07f * scene.sway * wave(t, 41.0f, 6.0f * x);
    pace = 0.53f - 0.04f * across;
  }
  around = TURN * (around - floor(around));
  tilt *= scene.spread;
  const float3 outward = (float3)(cos(around), 0.0f, sin(around));
  const float3 aim = outward * sin(tilt) + (float3)(0.0f, cos(tilt), 0.0f);

  // Most sparks keep close to their jet, and a few stray far.
  const float stray = next_random(&birth.random);
  const float reach = scene.spray * 0.04f * stray * rsqrt(1.002f - stray);
  const float up = 2.0f * next_random(&birth.random) - 1.0f;
  const float bearing = TURN * next_random(&birth.random);
  const float level = sqrt(1.0f - up * up);

  Particle p;
  p.velocity =
      aim * (pace * scene.speed) + reach * (float3)(level * cos(bearing), up, level * sin(bearing));
  p.position = (float3)(0.0f, NOZZLE_HEIGHT, 0.0f) + outward * (0.05f + 0.5f * tilt) -
               p.velocity * birth.early;
  return p;
}

// Towards the mouse ray and around it, fading with distance.
float3 mouse_acceleration(float3 position, Mouse mouse, float strength) {
  const float3 to_origin = mouse.origin - position;
  const float3 to_ray = to_origin - mouse.direction * inner(to_origin, mouse.direction);
  const float3 swirl = mouse.direction.yzx * to_ray.zxy - mouse.direction.zxy * to_ray.yzx;
  return (to_ray + 0.35f * swirl) * (mouse.pull * strength / (inner(to_ray, to_ray) + 1.0f));
}

Particle advance(Particle p, Parameters scene, Mouse mouse) {
  float3 acceleration = (float3)(0.0f, -scene.gravity, 0.0f) - scene.drag * p.velocity;
  if (mouse.pull != 0.0f) acceleration += mouse_acceleration(p.position, mouse, scene.force);

  Particle next;
  next.velocity = p.velocity + acceleration * DT;
  next.position = p.position + (p.velocity + next.velocity) * (0.5f * DT);

  if (next.position.y < 0.0f) {
    // Bouncing at the moment of contact, not at the step's end, leaves no bands in the picture.
    const float height = p.position.y > 0.0f ? p.position.y : 0.0f;
    const float before = height / (height - next.position.y);
    const float after = (1.0f - before) * DT;
    const float3 contact = p.position + (next.position - p.position) * before;
    const float3 impact = p.velocity + acceleration * (before * DT);
    const float closing = impact.y < 0.0f ? -impact.y : 0.0f;
    const float slide = 1.0f / (1.0f + scene.friction * closing);
    const float3 rebound = (float3)(impact.x * slide, closing * scene.bounce, impact.z * slide);
    next.velocity = rebound + acceleration * after;
    next.position =
        (float3)(contact.x, 0.0f, contact.z) + (rebound + next.velocity) * (0.5f * after);
    next.position.y = next.position.y > 0.0f ? next.position.y : 0.0f;
  }
  return next;
}

float heat(Particle p, float age, Parameters scene) {
  const float youth = 1.0f - age;
  const float pace = inner(p.velocity, p.velocity) * (1.0f / 50.0f);
  const float by_speed = (1.0f - age * age * age * age) * native_divide(pace + 0.1f, pace + 0.6f);
  return youth + (by_speed - youth) * scene.speed_colour;
}
