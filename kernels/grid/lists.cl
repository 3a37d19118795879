// Lists of neighbours. Most of the particles in the cells around one are out of its reach, and
// which are differs from lane to lane. With a list of the rest, every lane of a warp has work.
//
// A list holds places in the sorted order, in up to LIST_FOURS uint4s. The last of them is padded
// with the particle's own place. After all the lists comes a plane with each one's length.

#define MOST_LISTED (4 * LIST_FOURS)  // a longer list is not kept, so its owner must search

// A GPU has a plane for each four, so that neighbouring work-items read side by side.
INLINE uint four_at(uint capacity, uint i, uint four) {
  return ON_CPU ? i * LIST_FOURS + four : four * capacity + i;
}

#define LIST_LENGTH(lists, capacity, i) ((__global uint*)((lists) + LIST_FOURS * (capacity)))[i]

// Places in the sorted order.
typedef struct {
  uint begin, end;
} Span;

// A bit for each of 1 to 32 particles from `others` on, which is set if it is within reach of `at`.
// It tests several at a time, and so may read 7 places too far.
INLINE uint within_reach(__global const float4* others, uint length, float4 at,
                         float reach_squared) {
#if ON_CPU
  int8 lanes = 0;
  for (int first = 0; first < length; first += 8) {
    __global const float4* p = others + first;
#define APART(c) (float8)(p[0].c, p[1].c, p[2].c, p[3].c, p[4].c, p[5].c, p[6].c, p[7].c) - at.c
    const float8 x = APART(x), y = APART(y), z = APART(z);
    lanes |= (x * x + (y * y + z * z) < reach_squared) & (int8)(1, 2, 4, 8, 16, 32, 64, 128)
                                                             << first;
  }
  const int4 four = lanes.lo | lanes.hi;
  const uint bits = (four.x | four.z) | (four.y | four.w);
#else
  uint bits = 0;
#pragma unroll 1
  for (int first = (length - 1) / 4 * 4; first >= 0; first -= 4) {
    bits <<= 4;
#pragma unroll
    for (int n = 3; n >= 0; --n) {
      const float4 other = others[first + n];
      const float x = other.x - at.x, y = other.y - at.y, z = other.z - at.z;
      bits |= as_uint(x * x + (y * y + (z * z - reach_squared))) >> 31 << n;
    }
  }
#endif
  return bits & UINT_MAX >> (32 - length);
}

// A search notes what it finds as bits, and turns them into places once the whole warp has some.
// Each note is a first place and the bits after it. The array is passed apart from this struct,
// which can then stay in registers.
#define MOST_NOTES (MOST_LISTED + 2)
typedef struct {
  uint own;
  uint neighbours;
  uint last_note;
  uint2 note;  // that is being read
} Search;

// The first note is never used up, and gives the padding.
INLINE Search search_for(uint i, uint2* notes) {
  notes[0] = (uint2)(i, 1);
  const Search search = {i, 0, 0, (uint2)(0)};
  return search;
}

INLINE void search_span(Search* search, uint2* notes, __global const float4* sorted, Span span,
                        float reach) {
  const float4 at = sorted[search->own];
#pragma unroll 1
  for (uint first = span.begin; first < span.end; first += 32) {
    const uint length = span.end - first < 32 ? span.end - first : 32;
    const uint itself = search->own - first < 32 ? 1u << (search->own - first) : 0;
    const uint bits = within_reach(sorted + first, length, at, reach * reach) & ~itself;
    notes[search->last_note + 1] = (uint2)(first, bits);
    search->neighbours += popcount(bits);
    search->last_note += (bits != 0) & (search->neighbours <= MOST_LISTED);
  }
}

INLINE uint next_found(Search* search, const uint2* notes) {
  if (search->note.y == 0) {
    search->note = notes[search->last_note];
    search->last_note -= search->last_note > 0;
  }
  const uint place = 31 - clz(search->note.y);
  search->note.y ^= 1u << place;
  return search->note.x + place;
}

INLINE uint4 next_four_found(Search* search, const uint2* notes) {
  uint4 four;
  four.x = next_found(search, notes);
  four.y = next_found(search, notes);
  four.z = next_found(search, notes);
  four.w = next_found(search, notes);
  return four;
}
