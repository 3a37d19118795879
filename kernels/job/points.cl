// Gives a job's arguments to the output stages as particles that stand still. It takes the place of
// chunk.cl and state.cl. The spares hold the heat or the colour.

typedef struct {
  __global const char *from0, *from1, *from2, *from3;
} Chunk;
#define CHUNK_ARGUMENTS __global const char *from0, __global uint *faults, uint capacity
#define CHUNK \
  { from0, embers_data0, embers_data1, embers_data2 }

typedef Particle Fetched;
INLINE Particle decode(Fetched p) { return p; }

INLINE Fetched fetch_from(SOURCES, size_t i) {
  const Particle p = {DRAWN_X,
                      DRAWN_Y,
                      DRAWN_Z,
                      0.0f,
                      0.0f,
                      0.0f,
                      {COLOURED ? TINT_0 : tint_at(from0, from1, from2, from3, i), TINT_1, TINT_2}};
  return p;
}
INLINE Fetched fetch(Chunk chunk, size_t i) {
  return fetch_from(chunk.from0, chunk.from1, chunk.from2, chunk.from3, i);
}
INLINE Particle load(Chunk chunk, size_t i) { return fetch(chunk, i); }

#define EMBERS_HAS_TINT
INLINE float embers_tint(Particle p, float age, Parameters scene, float channel) {
  const float value =
      !COLOURED || channel == 0.0f ? p.spare[0] : (channel == 1.0f ? p.spare[1] : p.spare[2]);
  return (value - scene.least) * scene.slope;
}

// The stages ask for these, and have nothing to do with them here.
#define advance(p, scene, mouse) (p)
#define store(chunk, i, p)
#define in_bounds(chunk, particle, index, size) true
#define check_finite(chunk, particle, value)
