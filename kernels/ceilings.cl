// What the device can do at best. The host checks each result before it believes a time.

// One work-item a vector; 16 bytes written. Varied words, since zeros can move faster than data.
__kernel void fill_words(__global uint4* words) {
  const uint first = 4 * (uint)get_global_id(0);
  words[get_global_id(0)] = (first + (uint4)(0, 1, 2, 3)) * 2654435761u;
}

// One work-item a vector; 16 bytes read and 16 written.
__kernel void copy_words(__global const uint4* restrict from, __global uint4* restrict to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}

// A work-group sums a run of READS vectors for each of its work-items; 16 * READS bytes read and
// 4 written by each. The runs wrap round at `mask`, to read less of the buffer as often.
__kernel void sum_words(__global const uint4* restrict from, __global uint* restrict sums,
                        uint mask) {
  from += (get_group_id(0) * get_local_size(0) * READS & mask) + get_local_id(0);
  uint4 sum = 0;
#pragma unroll
  for (uint n = 0; n < READS; ++n) sum += from[n * get_local_size(0)];
  sums[get_global_id(0)] = sum.x + sum.y + sum.z + sum.w;
}

// Eight independent chains of multiply-adds, as wide as the device's vectors (REAL), so that no
// unit waits for a result: 16 * ROUNDS operations a lane. With a scale of 1 the sum is exact.
__kernel void multiply_add(__global REAL* results, float scale, float offset) {
  const REAL start = (REAL)((float)(get_global_id(0) & 255)) + LANE_NUMBERS;
  REAL a = start, b = start + 1, c = start + 2, d = start + 3;
  REAL e = start + 4, f = start + 5, g = start + 6, h = start + 7;
#pragma unroll 32
  for (uint n = 0; n < ROUNDS; ++n) {
    a = a * scale + offset;
    b = b * scale + offset;
    c = c * scale + offset;
    d = d * scale + offset;
    e = e * scale + offset;
    f = f * scale + offset;
    g = g * scale + offset;
    h = h * scale + offset;
  }
  results[get_global_id(0)] = a + b + c + d + e + f + g + h;
}

__kernel void do_nothing(__global uint* unused) {}
