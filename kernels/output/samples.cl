// Kernels over a sample of the particles, one work-item each. `view` need not be the camera's.
#if !EMBERS_EXPERIMENT

// The nth of `samples` from all over [0, end): the same in each frame, so that nothing flickers.
INLINE uint embers_sampled(uint n, uint samples, uint end) {
  return (uint)((ulong)n * end / samples) + scramble(n) % max(end / samples, 1u);
}

INLINE float3 embers_sample_in_view(const Frame* frame, uint n, uint samples, float* heat) {
  const uint i = embers_sampled(n, samples, frame->end);
  const Spark spark = update(frame, i, load(frame->chunk, i));
  *heat = spark.heat;
  return (float3)(apply(frame->to_column, spark), apply(frame->to_row, spark),
                  apply(frame->to_depth, spark));
}

#if EMBERS_SHADOWED
// Counts them in the voxels that `view` takes them to. The outermost voxels stay empty. Only those
// whose heat is within `dusty` count.
__kernel void count_haze(FRAME_ARGUMENTS, uint samples, int side, float2 dusty,
                         __global uint* counts) {
  const Frame frame = FRAME(false);
  if (get_global_id(0) >= samples) return;
  float heat;
  const float3 at = embers_sample_in_view(&frame, get_global_id(0), samples, &heat);
#define EMBERS_INSIDE(place) (place >= 2.0f && place < side - 2)
  if (EMBERS_INSIDE(at.x) && EMBERS_INSIDE(at.y) && EMBERS_INSIDE(at.z) && heat >= dusty.x &&
      heat <= dusty.y)
    atomic_inc(counts + ((int)at.z * side + (int)at.y) * side + (int)at.x);
}
#endif

#if EMBERS_DEFOCUSED
// For the host to choose the focus: column * depth, row * depth and depth.
__kernel void project_samples(FRAME_ARGUMENTS, uint samples, __global float* places) {
  const Frame frame = FRAME(false);
  if (get_global_id(0) >= samples) return;
  float heat;
  vstore3(embers_sample_in_view(&frame, get_global_id(0), samples, &heat), get_global_id(0),
          places);
}
#endif

#endif
