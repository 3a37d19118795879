// For timing only: the kernels of an output stage with nothing drawn. They take the place of those
// in the file that follows.
#if STEP_WITHOUT_MEMORY || STEP_WITHOUT_ATOMICS

// A result that is never true in practice keeps the compiler from dropping the work before it.
INLINE void sink(const Frame* frame, size_t i, Spark spark, float more) {
  float sum = spark.heat + more;
#if OUTPUT_PROJECTS
  uint x, y;
  project(frame, spark, &x, &y);
  sum += as_float(y * frame->width + x);
  if (EMBERS_SHADOWED) sum += (int)embers_weight(frame, &spark);
#else
  sum += spark.x + spark.y + spark.z;
#endif
  if (sum == -1.2345e-20f) ((__global float*)frame->chunk.stored)[i] = sum;
}

INLINE void show_nothing(Frame frame, bool idle) {
  if (idle) leave_alone(&frame);
  const bool moving = frame.moving;
  frame.moving = moving && !STEP_WITHOUT_MEMORY;
  for (uint item = 0; item < ITEMS; ++item) {
    const size_t i = particle_index(&frame, item);
    if (i >= frame.end) return;
#if STEP_WITHOUT_MEMORY
    // Nothing is written, and all work-groups read the same 16 short runs, which stay in cache.
    // They are real particles of all ages, so branches and loops go as they usually do.
    const uint round = (uint)get_group_id(0) * ITEMS + item;
    const uint own_run = frame.begin + round * (uint)get_local_size(0);
    const size_t from = min((round & 15) * (frame.end / 16 & ~63u), own_run) + get_local_id(0);
    Particle p = load(frame.chunk, from);
    const float age = (int)age_in_steps(frame.schedule, from) * (1.0f / frame.schedule.lifetime);
    if (moving) p = advance(p, embers_for_particle(frame.scene, from, age, 0), frame.mouse);
    sink(&frame, i, update(&frame, i, p), p.vx + p.vy + p.vz);
#else
    sink(&frame, i, update(&frame, i, load(frame.chunk, i)), 0.0f);
#endif
  }
}

#define WITHOUT_OUTPUT(name, moving, idle)                     \
  __kernel void name(FRAME_ARGUMENTS, __global uint* unused) { \
    const Frame frame = FRAME(moving);                         \
    show_nothing(frame, idle);                                 \
  }

WITHOUT_OUTPUT(step_particles, true, false)
WITHOUT_OUTPUT(step_whole_groups, true, false)
WITHOUT_OUTPUT(step_whole_groups_idle, true, true)
WITHOUT_OUTPUT(redraw_particles, false, false)
#define step_particles replaced_step_particles
#define step_whole_groups replaced_step_whole_groups
#define step_whole_groups_idle replaced_step_whole_groups_idle
#define redraw_particles replaced_redraw_particles

#endif
