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

__kernel void redraw_particles(FRAME_ARGUMENTS, __global float4* restrict vertices) {
  const Frame frame = FRAME(false);
  show(&frame, vertices);
}
