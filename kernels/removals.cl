// Takes the place of an output stage: the step with other parts taken out, for timing only.

// A result that is never true in practice keeps the compiler from dropping the work before it.
INLINE void sink(const Frame* frame, size_t i, Spark spark, float more) {
  float sum = spark.heat + more;
#if PROJECTS
  uint x, y;
  project(frame, spark, &x, &y);
  sum += as_float(y * frame->width + x);
#else
  sum += spark.x + spark.y + spark.z;
#endif
  if (sum == -1.2345e-20f) ((__global float*)frame->chunk.stored)[i] = sum;
}

#define STEP_FRAME           \
  Frame frame = FRAME(true); \
  if (MOUSE_IDLE) leave_alone(&frame)

// State is read and written; nothing is drawn.
__kernel void step_without_output(FRAME_ARGUMENTS) {
  STEP_FRAME;
  for (uint item = 0; item < ITEMS; ++item) {
    const size_t i = particle_index(&frame, item);
    if (i >= end) return;
    sink(&frame, i, update(&frame, i, load(frame.chunk, i)), 0.0f);
  }
}

// Nothing is written, and all work-groups read the same 16 short runs, which stay in cache. They
// are real particles of all ages, so branches and loops go as they usually do.
__kernel void step_without_memory(FRAME_ARGUMENTS) {
  STEP_FRAME;
  frame.moving = false;
  for (uint item = 0; item < ITEMS; ++item) {
    const size_t i = particle_index(&frame, item);
    if (i >= end) return;
    const uint round = (uint)get_group_id(0) * ITEMS + item;
    const uint own_run = begin + round * (uint)get_local_size(0);
    const size_t from = min((round & 15) * (end / 16 & ~63u), own_run) + get_local_id(0);
    const Particle p = advance(load(frame.chunk, from), frame.scene, frame.mouse);
    sink(&frame, i, update(&frame, i, p), p.vx + p.vy + p.vz);
  }
}

__kernel void step_empty(FRAME_ARGUMENTS) {}
