// Sorts the particles into a uniform grid. A cell is then a range of that order, so it holds any
// number of them. The scene defines World, WORLD_ARGUMENTS with a `count`, WORLD, and the shape of
// its grid: row_count, row_length and cell_of. A row has room for the end of its last cell, in
// whole uint4s.

// Counts the particles of each cell, and gives each its cell and its place in it.
// Reads 16 bytes and writes 8, beside the atomic.
__kernel void bin(CHUNK_ARGUMENTS, WORLD_ARGUMENTS, __global uint* counts,
                  __global uint2* restrict places, __global uint* restrict taken) {
  const World world = WORLD;
  const uint i = get_global_id(0);
  if (i >= count) return;
  if (i == 0) *taken = 0;
  const uint cell = cell_of(world, stored[i]);
  places[i] = (uint2)(cell, atomic_inc(counts + cell));
}

// One work-item a row of cells: a prefix sum of their counts, which it clears for the next step.
// Only the cells of a row need to follow one another, so a row takes its stretch with one atomic,
// and no second pass has to add the rows up.
__kernel void scan(WORLD_ARGUMENTS, __global uint4* restrict counts,
                   __global uint4* restrict starts, __global uint* taken) {
  const World world = WORLD;
  const uint row = get_global_id(0);
  if (row >= row_count(world)) return;
  const uint begin = row * (row_length(world) / 4);
  const uint end = begin + row_length(world) / 4;
  uint4 sums = 0;
  for (uint n = begin; n < end; ++n) sums += counts[n];
  const uint total = sums.x + sums.y + sums.z + sums.w;
  if (total == 0 && starts[end - 1].w == 0) return;  // it was empty in the last step too
  uint next = total > 0 ? atomic_add(taken, total) : 0;
  for (uint n = begin; n < end; ++n) {
    const uint4 four = total > 0 ? counts[n] : (uint4)(0);
    const uint middle = next + four.x + four.y;
    starts[n] = (uint4)(next, next + four.x, middle, middle + four.z);
    next = middle + four.z + four.w;
    if (total > 0) counts[n] = 0;
  }
}

// Reads 44 bytes and writes 32.
__kernel void reorder(CHUNK_ARGUMENTS, WORLD_ARGUMENTS, __global const uint2* restrict places,
                      __global const uint* restrict starts, __global float4* restrict sorted) {
  const Chunk chunk = CHUNK;
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint to = starts[places[i].x] + places[i].y;
  if (!in_bounds(chunk, number_of(stored[i]), to, count)) return;
  sorted[to] = stored[i];
  sorted[capacity + to] = stored[capacity + i];
}
