// The plain way: the step writes a vertex into a GL vertex buffer, and GL draws it as a point.
// Bytes a particle: its state read and written, and 16 written.

INLINE void show(const Frame* frame, __global float4* vertices) {
  for (uint item = 0; item < ITEMS; ++item) {
    const size_t i = particle_index(frame, item);
    if (i >= frame->end) return;
    const Spark spark = update(frame, i, load(frame->chunk, i));
    vertices[i - frame->output_begin] = (float4)(spark.x, spark.y, spark.z, spark.heat);
  }
}

__kernel void step_particles(FRAME_ARGUMENTS, __global float4* restrict vertices) {
  const Frame frame = FRAME(true);
  show(&frame, vertices);
}

#if WHOLE_GROUPS

// For a CPU driver to vectorise, as in bands.cl: no guard, and no arithmetic on a float4.
INLINE void show_whole_group(const Frame* frame, __global float* vertices) {
  for (uint item = 0; item < ITEMS; ++item) {
    const size_t i = particle_index(frame, item);
    const Spark spark = update(frame, i, load(frame->chunk, i));
    __global float* vertex = vertices + 4 * (i - frame->output_begin);
    vertex[0] = spark.x;
    vertex[1] = spark.y;
    vertex[2] = spark.z;
    vertex[3] = spark.heat;
  }
}

__kernel void step_whole_groups(FRAME_ARGUMENTS, __global float* restrict vertices) {
  const Frame frame = FRAME(true);
  show_whole_group(&frame, vertices);
}

__kernel void step_whole_groups_idle(FRAME_ARGUMENTS, __global float* restrict vertices) {
  Frame frame = FRAME(true);
  leave_alone(&frame);
  show_whole_group(&frame, vertices);
}

#endif

__kernel void redraw_particles(FRAME_ARGUMENTS, __global float4* restrict vertices) {
  const Frame frame = FRAME(false);
  show(&frame, vertices);
}
