// The numbers that are drawn of a job's arguments. The host defines DRAWN_X, DRAWN_Y and DRAWN_Z,
// and TINT_0 to TINT_2, of which the first TINTS count. Each reads element `i` of one of these
// buffers.
#define SOURCES                                                                       \
  __global const char *from0, __global const char *from1, __global const char *from2, \
      __global const char *from3

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// What picks the colour from the palette: one number, or the length of a vector.
static inline __attribute__((always_inline)) float tint_at(SOURCES, size_t i) {
  return TINTS <= 1 ? TINT_0 : sqrt(TINT_0 * TINT_0 + TINT_1 * TINT_1 + TINT_2 * TINT_2);
}

// Elements from all over, to fit the camera and the palette to. One work-item each.
__kernel void take_sample(SOURCES, uint count, uint samples, __global float4* sample) {
  const uint n = get_global_id(0);
  if (n >= samples) return;
  const size_t i = (ulong)n * count / samples + (n * 2654435761u >> 8) % (count / samples);
  sample[n] = (float4)(DRAWN_X, DRAWN_Y, DRAWN_Z, tint_at(from0, from1, from2, from3, i));
}
