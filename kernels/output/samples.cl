// Kernels over a sample of the particles, one work-item each. `view` need not be the camera's.
#if !EMBERS_EXPERIMENT

// The nth of `samples` from all over [0, end): the same in each frame, so that nothing flickers.
INLINE uint embers_sampled(uint n, uint samples, uint end) {
  return (uint)((ulong)n * end / samples) + scramble(n) % max(end / samples, 1u);
}

INLINE float3 embers_in_view(const Frame* frame, uint i) {
  const Spark spark = update(frame, i, load(frame->chunk, i));
  return (float3)(apply(frame->to_column, spark), apply(frame->to_row, spark),
                  apply(frame->to_depth, spark));
}

#if EMBERS_SHADOWED
// Counts them in the voxels that `view` takes them to. The outermost voxels stay empty.
//
// With a `dusty` share under 1, only a few runs of the particles count. A galaxy's stars are in the
// order of their orbits, so those start as rings, which its arms and tides then bend.
__kernel void count_haze(FRAME_ARGUMENTS, uint samples, int side, float dusty,
                         __global uint* counts) {
  const Frame frame = FRAME(false);
  if (get_global_id(0) >= samples) return;
  const uint i = embers_sampled(get_global_id(0), samples, end);
  const float runs = 7.0f * i / end;
  if (dusty < 1.0f && (runs < 2.0f || runs - (int)runs > dusty)) return;
  const float3 at = embers_in_view(&frame, i);
#define EMBERS_INSIDE(place) (place >= 2.0f && place < side - 2)
  if (EMBERS_INSIDE(at.x) && EMBERS_INSIDE(at.y) && EMBERS_INSIDE(at.z))
    atomic_inc(counts + ((int)at.z * side + (int)at.y) * side + (int)at.x);
}
#endif

#if EMBERS_DEFOCUSED
// For the host to choose the focus: column * depth, row * depth and depth.
__kernel void project_samples(FRAME_ARGUMENTS, uint samples, __global float* places) {
  const Frame frame = FRAME(false);
  if (get_global_id(0) >= samples) return;
  vstore3(embers_in_view(&frame, embers_sampled(get_global_id(0), samples, end)), get_global_id(0),
          places);
}
#endif

#endif
