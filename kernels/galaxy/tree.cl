// The variant `tree`: Barnes and Hut's method, with quadrupoles. Each step sorts the bodies along a
// Z curve, and the bits of their keys then give a binary tree of boxes, as Karras showed. No kernel
// has a barrier or an atomic, so the result is the same at every local size.
#if FIXED_VARIANT == TREE

#define LEAF 8              // a cell with no more bodies than this has no children
#define SINGLE 0x80000000u  // marks a link to one body, which has no cell
#define IS_LEAF 0xffffffffu

// ---- The sort. A key is 12 bits of each coordinate, and under those the body's number.

// Even steps within 4 of the origin, and ever longer ones out to 1024. No bounding box is needed,
// so a body that escapes cannot crowd the others into one cell.
INLINE ulong spread_bits(float coordinate) {
  const float far = fabs(coordinate) * 0.25f;
  const float share = far < 1.0f ? 0.75f * far : 0.75f + (as_int(far) - as_int(1.0f)) * 0x1p-28f;
  ulong bits = (uint)(2048.0f + copysign(fmin(share, 0.9999f), coordinate) * 2048.0f);
  bits = (bits | bits << 16) & 0x0000ff0000ffUL;
  bits = (bits | bits << 8) & 0x00f00f00f00fUL;
  bits = (bits | bits << 4) & 0x0c30c30c30c3UL;
  return (bits | bits << 2) & 0x249249249249UL;
}

// One work-item a body. The shift keeps a disc around the origin from being cut along its plane.
__kernel void make_keys(__global const float4* restrict bodies, uint count,
                        __global ulong* restrict keys) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float4 at = bodies[i] + (float4)(0.13f, 0.67f, 0.31f, 0.0f);
  keys[i] =
      (spread_bits(at.x) << 2 | spread_bits(at.y) << 1 | spread_bits(at.z)) << NUMBER_BITS | i;
}

INLINE uint number_in(ulong key) { return (uint)key & ((1u << NUMBER_BITS) - 1); }

// A pass of the radix sort is tally, scan and scatter. A work-item takes a run of `length` keys,
// and `tallies` has a row for each digit, with a column for each run.
#define DIGITS (1u << DIGIT_BITS)
#define PASS_ARGUMENTS __global const ulong *restrict keys, uint count, uint length, uint shift

__kernel void tally(PASS_ARGUMENTS, __global uint* restrict tallies) {
  const uint run = get_global_id(0), runs = (count + length - 1) / length;
  if (run >= runs) return;
  uint seen[DIGITS];
  for (uint digit = 0; digit < DIGITS; ++digit) seen[digit] = 0;
  for (uint i = run * length, end = min(i + length, count); i < end; ++i)
    ++seen[(uint)(keys[i] >> shift) % DIGITS];
  for (uint digit = 0; digit < DIGITS; ++digit) tallies[digit * runs + run] = seen[digit];
}

// A work-item turns a stretch of the tallies into their running sums. The stretches' totals follow
// the tallies in the buffer, and the next launch does the same to those.
__kernel void scan_tallies(__global uint* tallies, uint first, uint size) {
  const uint stretch = get_global_id(0);
  if (stretch > (size - 1) / STRETCH) return;
  uint sum = 0;
  for (uint i = stretch * STRETCH, end = min(i + STRETCH, size); i < end; ++i) {
    const uint own = tallies[first + i];
    tallies[first + i] = sum;
    sum += own;
  }
  tallies[first + size + stretch] = sum;
}

__kernel void scatter(PASS_ARGUMENTS, __global const uint* restrict tallies,
                      __global ulong* restrict moved) {
  const uint run = get_global_id(0), runs = (count + length - 1) / length;
  if (run >= runs) return;
  uint next[DIGITS];
  for (uint digit = 0; digit < DIGITS; ++digit) {
    uint sum = 0;
    for (uint first = 0, size = DIGITS * runs, at = digit * runs + run; size > 1; at /= STRETCH) {
      sum += tallies[first + at];
      first += size;
      size = (size + STRETCH - 1) / STRETCH;
    }
    next[digit] = sum;
  }
  for (uint i = run * length, end = min(i + length, count); i < end; ++i) {
    const ulong key = keys[i];
    moved[next[(uint)(key >> shift) % DIGITS]++] = key;
  }
}

// One work-item a body. Reads 24 bytes and writes 16.
__kernel void reorder_bodies(__global const float4* restrict bodies, uint count,
                             __global const ulong* restrict keys,
                             __global float4* restrict sorted) {
  const uint i = get_global_id(0);
  if (i < count) sorted[i] = bodies[number_in(keys[i])];
}

// ---- The cells. Each is a stretch of the sorted bodies, and is added up from blocks of BLOCK_SIZE
// bodies, of BLOCK_SIZE such blocks, and so on. So no cell has to wait for its children.

typedef struct {
  float4 centre;  // of mass, with the mass in w
  float4 low, high;
  float4 squares, products;  // the second moments about the centre: xx, yy, zz, and xy, yz, zx
} Summary;

// Until `finished`, the centre is a sum, and it and the moments are about `origin`.
INLINE void add_mass(Summary* sum, float4 origin, float4 mass) {
  const float4 d = (float4)(mass.xyz - origin.xyz, 1.0f), weighted = d * mass.w;
  sum->centre += weighted;
  sum->squares += weighted * d;
  sum->products += weighted * d.yzxw;
}

// Level 0 is the bodies. `blocks` is the start of any other level.
INLINE void add_part(Summary* sum, float4 origin, __global const float4* sorted,
                     __global const Summary* blocks, uint level, uint index) {
  float4 low, high;
  if (level == 0) {
    add_mass(sum, origin, low = high = sorted[index]);
  } else {
    add_mass(sum, origin, blocks[index].centre);
    sum->squares += blocks[index].squares;
    sum->products += blocks[index].products;
    low = blocks[index].low;
    high = blocks[index].high;
  }
  sum->low = low < sum->low ? low : sum->low;
  sum->high = high > sum->high ? high : sum->high;
}

INLINE Summary started(float4 origin) {
  const Summary sum = {(float4)(0.0f), origin, origin, (float4)(0.0f), (float4)(0.0f)};
  return sum;
}

INLINE Summary finished(Summary sum, float4 origin) {
  const float4 mean = sum.centre.w > 0.0f ? sum.centre / sum.centre.w : (float4)(0.0f);
  sum.squares -= sum.centre * mean;
  sum.products -= sum.centre * mean.yzxw;
  sum.centre.xyz = origin.xyz + mean.xyz;
  return sum;
}

// One work-item a block of `level`. Those of the level below start at `below`; there are `parts`.
__kernel void sum_blocks(__global const float4* restrict sorted, __global Summary* blocks,
                         uint level, uint below, uint parts) {
  const uint block = get_global_id(0);
  if (block >= parts / BLOCK_SIZE) return;
  const uint first = block * BLOCK_SIZE;
  const float4 origin = level == 1 ? sorted[first] : blocks[below + first].centre;
  Summary sum = started(origin);
  for (uint n = 0; n < BLOCK_SIZE; ++n)
    add_part(&sum, origin, sorted, blocks + below, level - 1, first + n);
  blocks[(level == 1 ? 0 : below + parts) + block] = finished(sum, origin);
}

// Of the bodies [first, end): the loose ones at each end, then the loose blocks, and so on upwards.
INLINE Summary summary_of(__global const float4* sorted, __global const Summary* blocks, uint count,
                          uint first, uint end) {
  const float4 origin = sorted[first];
  Summary sum = started(origin);
  for (uint level = 0; first < end; ++level) {
    while (first < end && first % BLOCK_SIZE != 0)
      add_part(&sum, origin, sorted, blocks, level, first++);
    while (first < end && end % BLOCK_SIZE != 0)
      add_part(&sum, origin, sorted, blocks, level, --end);
    if (level > 0) blocks += count;
    count /= BLOCK_SIZE;
    first /= BLOCK_SIZE;
    end /= BLOCK_SIZE;
  }
  return finished(sum, origin);
}

// A left child has the number of its last body, and a right child or the root that of its first.
// So the link that passes over a cell also tells where its bodies end.
typedef struct {
  float4 centre;
  float reach_squared;  // a body within this must open the cell
  uint child, next;
  float trace;
  float4 squares, products;
} Cell;

// The leading bits that two keys have in common; -1 if the other is past an end.
INLINE int shared_bits(__global const ulong* keys, uint count, uint one, uint other) {
  return other < count ? (int)clz(keys[one] ^ keys[other]) : -1;
}

// To the largest cell that starts at this body.
INLINE uint link_to(__global const ulong* keys, uint count, uint first) {
  if (first == count) return count;
  const bool has_company =
      shared_bits(keys, count, first, first + 1) > shared_bits(keys, count, first, first - 1);
  return has_company ? first : first | SINGLE;
}

// How far the keys go on sharing more than `bits` with this one, in the direction `step`.
INLINE uint extent(__global const ulong* keys, uint count, uint from, int step, int bits) {
  uint jump = 2;
  while (shared_bits(keys, count, from, from + step * jump) > bits) jump *= 2;
  uint length = 0;
  for (jump /= 2; jump > 0; jump /= 2) {
    if (shared_bits(keys, count, from, from + step * (length + jump)) > bits) length += jump;
  }
  return length;
}

// One work-item a cell. Most would lie inside a leaf, and stop early.
__kernel void make_cells(__global const ulong* restrict keys, uint count,
                         __global const float4* restrict sorted,
                         __global const Summary* restrict blocks, float opening_angle,
                         __global Cell* restrict cells) {
  const uint i = get_global_id(0);
  if (i + 1 >= count) return;
  const int ahead = shared_bits(keys, count, i, i + 1), behind = shared_bits(keys, count, i, i - 1);
  const int step = ahead > behind ? 1 : -1, parents_bits = min(ahead, behind);
  const uint other_end = i + step * extent(keys, count, i, step, parents_bits);
  if (shared_bits(keys, count, other_end, other_end - step * LEAF) < parents_bits) return;

  const uint first = min(i, other_end), last = max(i, other_end);
  const Summary sum = summary_of(sorted, blocks, count, first, last + 1);
  const float3 corner = fmax(sum.high - sum.centre, sum.centre - sum.low).xyz / opening_angle;
  uint child = IS_LEAF;
  if (last - first >= LEAF) {
    child = first + extent(keys, count, first, 1, shared_bits(keys, count, first, last));
    if (child == first) child |= SINGLE;
  }
  const Cell cell = {sum.centre,
                     dot(corner, corner),
                     child,
                     link_to(keys, count, last + 1),
                     sum.squares.x + sum.squares.y + sum.squares.z,
                     sum.squares,
                     sum.products};
  cells[i] = cell;
}

// ---- The walk.

#define WALK_ARGUMENTS                                                                     \
  __global const float4 *restrict sorted, uint count, __global const ulong *restrict keys, \
      __global const Cell *restrict cells, float softening_squared,                        \
      __global float4 *restrict pulls

typedef struct {
  Floats x, y, z;
} Points;

#if ITEMS == 1
#define ANY(comparison) (comparison)
#elif ITEMS == 16 && HAS_AVX  // PoCL's any() tests one lane after another
#define ANY(comparison) __builtin_ia32_movmskps256(as_float8((comparison).lo | (comparison).hi))
#elif ITEMS == 8 && HAS_AVX
#define ANY(comparison) __builtin_ia32_movmskps256(as_float8(comparison))
#else
#define ANY(comparison) any(comparison)
#endif

INLINE Floats inverse_root(Floats squared) {
#ifdef ESTIMATE
  const Floats guess = ESTIMATE(squared);
  return guess * (1.5f - (0.5f * squared) * (guess * guess));
#else
  return rsqrt(squared);
#endif
}

// ITEMS bodies, `stride` apart.
INLINE Points points_at(__global const float4* bodies, uint count, uint first, uint stride) {
  float xs[ITEMS], ys[ITEMS], zs[ITEMS];
  for (uint n = 0; n < ITEMS; ++n) {
    const float4 body = bodies[min(first + n * stride, count - 1)];
    xs[n] = body.x;
    ys[n] = body.y;
    zs[n] = body.z;
  }
  const Points points = {LOAD_FLOATS(xs), LOAD_FLOATS(ys), LOAD_FLOATS(zs)};
  return points;
}

// A work-item takes ITEMS neighbours through the tree, and opens a cell if any of them is too near.
// Each work-item goes its own way, so on a GPU this is bound by divergence. The softening counts
// as distance: within it gravity is smooth, and small cells need never be opened.
//
// With `surveys`, x of the result is the sum of mass over distance, and the pull follows it.
INLINE void walk(__global const float4* sorted, uint count, __global const ulong* keys,
                 __global const Cell* cells, float softening_squared, __global float4* pulls,
                 bool surveys) {
  const uint own = get_global_id(0) * ITEMS;
  if (get_global_id(0) > (count - 1) / ITEMS) return;
  const Points points = points_at(sorted, count, own, 1);
  const Floats x = points.x, y = points.y, z = points.z;
  Floats ax = 0.0f, ay = 0.0f, az = 0.0f, depth = 0.0f;

  // The bodies before `done` have pulled.
  for (uint done = 0, link = link_to(keys, count, 0); done < count; done = link & ~SINGLE) {
    bool is_far = false;
    __global const Cell* cell = cells;
    Floats dx, dy, dz, squared;
    while (link < SINGLE && !is_far) {
      cell = cells + link;
      dx = cell->centre.x - x, dy = cell->centre.y - y, dz = cell->centre.z - z;
      squared = dx * dx + (dy * dy + (dz * dz + softening_squared));
      is_far = !ANY(squared < cell->reach_squared);
      link = is_far ? link : cell->child;
    }
    link = is_far || link == IS_LEAF ? cell->next : link_to(keys, count, done + 1);

    if (is_far) {
      const float4 squares = cell->squares, products = cell->products;
      const Floats inverse = inverse_root(squared), second = inverse * inverse;
      const Floats third = inverse * second, fifth = -3.0f * second * third;
      const Floats qx = squares.x * dx + (products.x * dy + products.z * dz);
      const Floats qy = products.x * dx + (squares.y * dy + products.y * dz);
      const Floats qz = products.z * dx + (products.y * dy + squares.z * dz);
      const Floats along = (dx * qx + (dy * qy + dz * qz)) * second;
      const Floats strength = cell->centre.w * third + (0.5f * cell->trace - 2.5f * along) * fifth;
      ax += dx * strength + qx * fifth;
      ay += dy * strength + qy * fifth;
      az += dz * strength + qz * fifth;
      if (surveys) depth += cell->centre.w * inverse + (1.5f * along - 0.5f * cell->trace) * third;
      continue;
    }
    for (uint n = done; n < (link & ~SINGLE); ++n) {
      const float4 source = sorted[n];
      INTERACT(Floats, source);
      if (surveys) {
        dx = source.x - x, dy = source.y - y, dz = source.z - z;
        depth += source.w * inverse_root(dx * dx + (dy * dy + (dz * dz + softening_squared)));
      }
    }
  }

  float xs[ITEMS], ys[ITEMS], zs[ITEMS], depths[ITEMS];
  STORE_FLOATS(ax, xs);
  STORE_FLOATS(ay, ys);
  STORE_FLOATS(az, zs);
  STORE_FLOATS(depth, depths);
  for (uint n = 0; n < ITEMS && own + n < count; ++n) {
    const float3 pull = (float3)(xs[n], ys[n], zs[n]);
    pulls[number_in(keys[own + n])] =
        surveys ? (float4)(depths[n] - sorted[own + n].w * rsqrt(softening_squared), pull)
                : (float4)(pull, 0.0f);
  }
}

__kernel void gravity_by_tree(WALK_ARGUMENTS) {
  walk(sorted, count, keys, cells, softening_squared, pulls, false);
}

// ---- The readings.

__kernel void survey(WALK_ARGUMENTS) {
  walk(sorted, count, keys, cells, softening_squared, pulls, true);
}

// The direct sums for `samples` bodies that are `stride` apart. A work-item takes ITEMS of them and
// one of the `parts` of the sources. After a plane for each part comes one with the survey's pulls.
__kernel void sample_pulls(__global const float4* restrict bodies, uint count, uint samples,
                           uint stride, uint parts, float softening_squared,
                           __global const float4* restrict pulls, __global float4* restrict sums) {
  const uint rows = (samples + ITEMS - 1) / ITEMS;
  const uint own = get_global_id(0) % rows * ITEMS, part = get_global_id(0) / rows;
  if (part >= parts) return;
  const Points points = points_at(bodies, count, own * stride, stride);
  const Floats x = points.x, y = points.y, z = points.z;
  Floats ax = 0.0f, ay = 0.0f, az = 0.0f;
  const uint each = (count + parts - 1) / parts;
  for (uint n = part * each, end = min(n + each, count); n < end; ++n) {
    const float4 source = bodies[n];
    INTERACT(Floats, source);
  }
  float xs[ITEMS], ys[ITEMS], zs[ITEMS];
  STORE_FLOATS(ax, xs);
  STORE_FLOATS(ay, ys);
  STORE_FLOATS(az, zs);
  for (uint n = 0; n < ITEMS && own + n < samples; ++n) {
    sums[part * samples + own + n] = (float4)(xs[n], ys[n], zs[n], 0.0f);
    if (part == 0) sums[parts * samples + own + n] = pulls[(own + n) * stride].yzwx;
  }
}

#endif
