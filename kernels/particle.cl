// What a per-particle scene works with. A scene defines three functions:
//   Particle spawn(Birth birth, Parameters scene)        a new particle
//   Particle advance(Particle p, Parameters scene, Mouse mouse)   one step of DT seconds
//   float heat(Particle p, float age, Parameters scene)  its colour, 0 to 1; age is 0 to 1 too
// The host defines DT, and Parameters as one float for each of the scene's --set names.

// A CPU driver vectorises a kernel only if nothing in it is left as a call.
#define INLINE static inline __attribute__((always_inline))

// Metres and seconds, y up. Scalars, because a CPU driver runs eight particles side by side only if
// the step does no arithmetic on vector types.
typedef struct {
  float x, y, z;
  float vx, vy, vz;
} Particle;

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
