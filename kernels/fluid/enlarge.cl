// Stretches what trace.cl drew over the picture, `shrink` times each way.

// Three channels 16 bits apart, so that one multiplication serves them all.
INLINE ulong spread_out(uint pixel) { return (pixel & 0xff00ff) | (ulong)(pixel & 0xff00) << 24; }

INLINE ulong mixed(ulong from, ulong to, uint share) {
  return (from * (256 - share) + to * share + 0x8000800080ul) >> 8 & 0xff00ff00fful;
}

// A work-item takes one row of the picture, across `run` gaps between traced pixels. `size` is the
// picture's and then the traced one's.
__kernel void enlarge(int4 size, int shrink, int run, __global const uint* restrict traced,
                      __global uint* restrict picture) {
  const int runs = size.z / run + 1;
  const int row = get_global_id(0) / runs, first = get_global_id(0) % runs * run;
  if (row >= size.y) return;
  picture += (size_t)(size.y - 1 - row) * size.x;
  const int above = (row + shrink / 2) / shrink;
  const uint step = 256 / shrink, first_share = shrink % 2 == 1 ? step : step / 2;
  const uint rise = first_share + (row + shrink / 2) % shrink * step;
  __global const uint* lower = traced + (above > 0 ? above - 1 : 0) * size.z;
  __global const uint* upper = traced + (above < size.w ? above : size.w - 1) * size.z;
#define BETWEEN_ROWS(n) mixed(spread_out(lower[n]), spread_out(upper[n]), rise)

  ulong left = BETWEEN_ROWS(first > 0 ? first - 1 : 0);
  for (int gap = first; gap < first + run && gap <= size.z; ++gap) {
    const ulong right = BETWEEN_ROWS(gap < size.z ? gap : size.z - 1);
    for (int n = 0; n < shrink; ++n) {
      const uint column = gap * shrink - shrink / 2 + n;
      const ulong channels = mixed(left, right, first_share + n * step);
      if (column < size.x) picture[column] = 0xff000000u | (uint)channels | (uint)(channels >> 24);
    }
    left = right;
  }
}
