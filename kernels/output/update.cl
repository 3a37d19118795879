// What every output stage does with a particle. The stage's file follows this one and
// defines `show`, which takes particles [begin, end) of a chunk through `update` to its output.

#define HEAT_LEVELS 255.0f

typedef struct {
  Chunk chunk;
  uint begin;
  uint end;
  Schedule schedule;
  Parameters scene;
  Mouse mouse;
  Row to_column, to_row, to_depth;  // the projection: a pixel is (column, row) / depth
  uint width;
  uint height;
  uint output_begin;  // the particle that the output buffer starts with
  float lead;         // seconds from the last step to the picture
  float channel;      // that this pass adds up, if the particles have their own colours
  bool moving;        // false redraws a paused scene
  EmbersOptics optics;
} Frame;

typedef struct {
  float x, y, z;
  float heat;
  uint luck;  // its own bits, for optics.cl
} Spark;

// The heat, or one channel of the colour.
#ifndef EMBERS_HAS_TINT
INLINE float embers_tint(Particle p, float age, Parameters scene, float channel) {
#ifdef EMBERS_COLOUR
  const float3 rgb = EMBERS_COLOUR(p, age, scene);
  return channel == 0.0f ? rgb.x : (channel == 1.0f ? rgb.y : rgb.z);
#else
  return heat(p, age, scene);
#endif
}
#endif

INLINE float apply(Row row, Spark at) { return apply_row(row, at.x, at.y, at.z); }

// Integrates and writes back one particle.
INLINE Spark update(const Frame* frame, size_t i, Particle p) {
  const float age = (int)age_in_steps(frame->schedule, i) * (1.0f / frame->schedule.lifetime);
  const Parameters scene = embers_for_particle(frame->scene, frame->schedule.first + i, age, 0);
  if (frame->moving) {
    p = advance(p, scene, frame->mouse);
    store(frame->chunk, i, p);
  }
  const float hot = embers_tint(p, age, scene, frame->channel);
  check_finite(frame->chunk, i, hot);
  const Spark spark = {p.x + p.vx * frame->lead, p.y + p.vy * frame->lead, p.z + p.vz * frame->lead,
                       hot > 0.0f ? (hot < 1.0f ? hot : 1.0f) : 0.0f,
                       scramble((uint)i + frame->optics.seed * 0x9e3779b9u)};
  return spark;
}

// Tells the compiler that there is no mouse force and no well.
INLINE void leave_alone(Frame* frame) {
  frame->mouse.pull = 0.0f;
  frame->scene.wells[0][3] = 0.0f;
}

// A work-group takes a run of local size * ITEMS particles, and its work-items interleave, so each
// round of loads is contiguous.
INLINE size_t particle_index(const Frame* frame, uint item) {
#if ITEMS == 1
  return frame->begin + get_global_id(0);
#else
  const uint lane = get_local_id(0);
  const uint group_start = (uint)get_global_id(0) - lane;  // get_group_id leaves out the offset
  return frame->begin + group_start * ITEMS + item * (uint)get_local_size(0) + lane;
#endif
}

// False if the spark is off screen or not a number.
INLINE bool project(const Frame* frame, Spark spark, uint* x, uint* y) {
  const float depth = apply(frame->to_depth, spark);
  const float scale = native_recip(depth);
  float column = apply(frame->to_column, spark) * scale;
  float row = apply(frame->to_row, spark) * scale;
  if (EMBERS_DEFOCUSED) embers_defocus(frame->optics, spark.luck, scale, &column, &row);
  // As bits, a negative number or a NaN is larger than any size, so one comparison covers an axis.
  // The two differ in form, or LLVM pairs them up, which stops it vectorising across particles.
  const bool visible = (depth >= NEAR_PLANE) & (as_uint(column) < as_uint((float)frame->width)) &
                       (as_uint(row) / 2 < as_uint((float)frame->height) / 2);
  *x = (int)(visible ? column : 0.0f);
  *y = (int)(visible ? row : 0.0f);
  return visible;
}

// The share of its light that reaches the eye. Shade also cools its colour.
INLINE float embers_shade(const Frame* frame, Spark* spark) {
  const float depth = apply(frame->to_depth, *spark), scale = native_recip(depth);
  const uint veil = embers_veil_at(frame->optics, spark->luck * 0x2c1b3c6du >> 2,
                                   apply(frame->to_column, *spark) * scale,
                                   apply(frame->to_row, *spark) * scale, depth);
  spark->heat *= 1.0f - EMBERS_SHADE_COOLS + (int)(veil >> 16) * (EMBERS_SHADE_COOLS / 65535.0f);
  return (int)(veil & 0xffff) * (1.0f / 65535.0f);
}

// How many particles it counts as, up to EMBERS_FULL_WEIGHT. Its luck rounds that up or down.
INLINE uint embers_weight(const Frame* frame, Spark* spark) {
  if (!EMBERS_SHADOWED) return 1;
  return (int)(embers_shade(frame, spark) * EMBERS_FULL_WEIGHT +
               (int)(spark->luck * 0x297a2d39u >> 16) * 0x1p-16f);
}

INLINE uint heat_level(Spark spark) { return (int)(spark.heat * HEAT_LEVELS + 0.5f); }

#define FRAME_ARGUMENTS                                                                           \
  CHUNK_ARGUMENTS, uint begin, uint end, SCHEDULE_ARGUMENTS, PARAMETER_ARGUMENTS, DATA_ARGUMENTS, \
      float8 ray, float16 view, uint width, uint height, uint output_begin, OPTICS_ARGUMENTS
#define FRAME(moving)                                                                  \
  {                                                                                    \
    CHUNK, begin, end, SCHEDULE, PARAMETERS, MOUSE, ROW(view.s0123), ROW(view.s4567),  \
        ROW(view.s89ab), width, height, output_begin, view.sc, view.sd, moving, OPTICS \
  }
