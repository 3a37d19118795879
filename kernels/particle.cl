// What a per-particle scene works with, and the three functions that it defines.
// The host defines DT, and Parameters: a float for each of the scene's --set names, `cycle` (0 to 1
// over two minutes, then again), `wells[4]`, each x, y, z and a mass that is 0 if unused, `time` in
// seconds, the `count` of particles, and this particle's `index`, `age` and `random`.

// A CPU driver vectorises a kernel only if nothing in it is left as a call.
#define INLINE static inline __attribute__((always_inline))

// Metres and seconds, y up. Scalars, because a CPU driver runs eight particles side by side only if
// the step does no arithmetic on vector types.
typedef struct {
  float x, y, z;
  float vx, vy, vz;
#if EMBERS_SPARES
  float spare[EMBERS_SPARES];
#endif
} Particle;
#if EMBERS_SPARES
#pragma clang diagnostic error "-Warray-bounds"
#endif

INLINE Particle particle_of(float3 position, float3 velocity) {
  const Particle p = {position.x, position.y, position.z, velocity.x, velocity.y, velocity.z};
  return p;
}
INLINE float3 position_of(Particle p) { return (float3)(p.x, p.y, p.z); }
INLINE float3 velocity_of(Particle p) { return (float3)(p.vx, p.vy, p.vz); }

typedef struct {
  // Where in the emitter: an even cover of the unit square. Neighbours in memory get neighbouring
  // spots, so a smooth map from spot to velocity keeps them together on screen.
  float2 spot;
  float cycle;  // when: 0 to 1 over two minutes, then again
  float early;  // seconds to wind the particle back by, so that births fill the time between steps
  uint random;  // state for next_random
} Birth;

// The ray under the mouse pointer.
typedef struct {
  float x, y, z;     // origin
  float dx, dy, dz;  // direction, of length 1
  float pull;        // 1 attracts, -1 repels, 0 while no button is held
} Mouse;

INLINE Particle spawn(Birth birth, Parameters scene);
INLINE Particle advance(Particle p, Parameters scene, Mouse mouse);
INLINE float heat(Particle p, float age, Parameters scene);

// Further buffers: the picture of `// @picture`, or the arguments of a job that are drawn.
#define DATA_ARGUMENTS                                                  \
  __global const char *embers_data0, __global const char *embers_data1, \
      __global const char *embers_data2

#if EMBERS_PICTURE
// Its width over its height.
INLINE float picture_aspect(Parameters scene) {
  return (float)scene.embers_picture[0] / scene.embers_picture[1];
}

// Red, green, blue and alpha from 0 to 1. The bottom left corner is (0, 0), and the top right (1,
// 1).
INLINE float4 picture_at(Parameters scene, float u, float v) {
  const int width = scene.embers_picture[0], height = scene.embers_picture[1];
  const int column = clamp(convert_int_sat(u * width), 0, width - 1);
  const int row = height - 1 - clamp(convert_int_sat(v * height), 0, height - 1);
  return convert_float4(as_uchar4(scene.embers_picture[2 + row * width + column])) / 255.0f;
}
#endif

INLINE uint scramble(uint bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bu;  // MurmurHash3's finalising constants
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
  return bits ^ (bits >> 16);
}

// Uniform in [0, 1).
INLINE float next_random(uint* state) {
  *state += 0x9e3779b9u;
  return (float)(scramble(*state) >> 8) * 0x1p-24f;
}

// The parameters as one particle sees them, `steps_ago`. The prefix keeps clear of users' names.
INLINE Parameters embers_for_particle(Parameters scene, uint index, float age, uint steps_ago) {
  scene.time -= (int)steps_ago * DT;
  scene.index = index;
  scene.age = age;
  scene.random = scramble(index ^ scramble(scene.random - steps_ago));
  return scene;
}

#define TURN 6.2831853f

// Angles are in turns. This is the Taylor series over a quarter turn, good to 1e-7: unlike sin(),
// it is quick on CPU drivers.
INLINE float sine(float turns) {
  const float shifted = turns - 0.25f;
  const float x = TURN * (0.25f - fabs(shifted - rint(shifted)));
  const float s = x * x;
  return x * (1.0f + s * (-1.0f / 6 +
                          s * (1.0f / 120 +
                               s * (-1.0f / 5040 + s * (1.0f / 362880 - s * (1.0f / 39916800))))));
}
INLINE float cosine(float turns) { return sine(turns + 0.25f); }

INLINE float positive(float value) { return value > 0.0f ? value : 0.0f; }

// Moves under a constant acceleration.
INLINE Particle coast(Particle p, float ax, float ay, float az, float seconds) {
  const float half_time = 0.5f * seconds;
  p.x += (p.vx + ax * half_time) * seconds;
  p.y += (p.vy + ay * half_time) * seconds;
  p.z += (p.vz + az * half_time) * seconds;
  p.vx += ax * seconds;
  p.vy += ay * seconds;
  p.vz += az * seconds;
  return p;
}
