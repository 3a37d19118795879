// A few particles, spread over the chunk, for shaders/sparks.vert to draw as streaks. One work-item
// a spark, which writes its position and heat, and then its velocity.
__kernel void pick_sparks(FRAME_ARGUMENTS, uint sparks, __global float* restrict picked) {
  const Frame frame = FRAME(false);
  const uint n = get_global_id(0);
  if (n >= sparks) return;
  const uint i = (uint)((ulong)n * end / sparks) + scramble(n) % max(end / sparks, 1u);
  const Particle p = load(frame.chunk, i);
  const Spark spark = update(&frame, i, p);
  vstore8((float8)(spark.x, spark.y, spark.z, spark.heat, p.vx, p.vy, p.vz, 0.0f), n, picked);
}
