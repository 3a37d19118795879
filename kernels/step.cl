// The part of a step that every output stage shares. The stage's file follows this one and
// defines `show`, which takes particles [begin, end) of a chunk through `update` to its output.

#define HEAT_LEVELS 255.0f
#define NEAR_PLANE 0.05f

typedef struct {
  Chunk chunk;
  uint begin;
  uint end;
  Schedule schedule;
  Parameters scene;
  Mouse mouse;
  float4 to_x, to_y, to_depth;  // rows of the projection: a pixel is (x, y) / depth
  uint width;
  uint height;
  bool moving;  // false redraws a paused scene
} Frame;

typedef struct {
  float3 position;
  float heat;
} Spark;

// Integrates and writes back one particle.
INLINE Spark update(const Frame* frame, size_t i, Particle p) {
  if (frame->moving) {
    p = advance(p, frame->scene, frame->mouse);
    store(frame->chunk, i, p);
  }
  const float age = (int)age_in_steps(frame->schedule, i) * (1.0f / frame->schedule.lifetime);
  const float hot = heat(p, age, frame->scene);
  check_finite(frame->chunk, i, (float3)(hot));
  const Spark spark = {p.position, hot > 0.0f ? (hot < 1.0f ? hot : 1.0f) : 0.0f};
  return spark;
}

// A work-group takes a run of local size * ITEMS particles, and its work-items interleave, so each
// round of loads is contiguous.
INLINE size_t particle_index(const Frame* frame, uint item) {
#if ITEMS == 1
  return frame->begin + get_global_id(0);
#else
  return frame->begin + ((uint)get_group_id(0) * ITEMS + item) * (uint)get_local_size(0) +
         (uint)get_local_id(0);
#endif
}

// False if the position is off screen or not a number.
INLINE bool project(const Frame* frame, float3 position, uint* x, uint* y) {
  const float depth = inner(frame->to_depth.xyz, position) + frame->to_depth.w;
  const float scale = native_recip(depth);
  const float column = (inner(frame->to_x.xyz, position) + frame->to_x.w) * scale;
  const float row = (inner(frame->to_y.xyz, position) + frame->to_y.w) * scale;
  const bool visible = (depth >= NEAR_PLANE) & (column >= 0.0f) & (column < (float)frame->width) &
                       (row >= 0.0f) & (row < (float)frame->height);
  *x = (int)(visible ? column : 0.0f);
  *y = (int)(visible ? row : 0.0f);
  return visible;
}

INLINE uint heat_level(Spark spark) { return (int)(spark.heat * HEAT_LEVELS + 0.5f); }

#define FRAME_ARGUMENTS                                                                  \
  CHUNK_ARGUMENTS, uint begin, uint end, SCHEDULE_ARGUMENTS, float16 values, float8 ray, \
      float16 view, uint width, uint height
#define FRAME(moving)                                                                          \
  {                                                                                            \
    CHUNK, begin, end, SCHEDULE, PARAMETERS(values), {ray.s012, ray.s456, ray.s3}, view.s0123, \
        view.s4567, view.s89ab, width, height, moving                                          \
  }
