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

INLINE float4 whole(float4 v) {
#ifdef WIDE
  v.z = fma(v.w, 0.0f, v.z);
#endif
  return v;
}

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
#pragma unroll
    for (int n = 3; n >= 0; --n) {
      const float4 other = whole(others[first + n]);
      const float x = other.x - at.x, y = other.y - at.y, z = other.z - at.z;
      bits = bits << 1 | as_uint(x * x + (y * y + (z * z - reach_squared))) >> 31;
    }
  }
#endif
  return bits & UINT_MAX >> (32 - length);
}

#ifdef ROUGH
#define ROUGH_UNITS (ROUGH == 2 ? 60.0f : 128.0f)
#define ROUGH_PLANE(sorted, capacity) ((__global uint*)((sorted) + 2 * (capacity)))
INLINE uint rough_place(float4 at, float reach) {
  const int4 q = convert_int4_rte(at * (ROUGH_UNITS / reach));
  return ROUGH == 2 ? q.x + q.y * 256 + q.z * 65536 : q.x + q.y * 2048 + q.z * 4194304;
}
INLINE uint roughly_within(__global const uint* others, uint length, uint at) {
  uint bits = 0;
#pragma unroll 1
  for (int first = (length - 1) / 4 * 4; first >= 0; first -= 4) {
#pragma unroll
    for (int n = 3; n >= 0; --n) {
#if ROUGH == 2
      const int d = (others[first + n] + (0x808080 - at) ^ 0x808080) & 0xffffff;
      int over;
      asm("dp4a.s32.s32 %0, %1, %1, %2;" : "=r"(over) : "r"(d), "r"(-3815));
#else
      const int d = others[first + n] - at, x = d << 21 >> 21, y = d << 10 >> 21, z = d >> 22;
      const int over = x * x + (y * y + (z * z - 17170));
#endif
      bits = bits << 1 | (uint)over >> 31;
    }
  }
  return bits & UINT_MAX >> (32 - length);
}
#endif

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

#ifdef PER_ROW
typedef struct {
  __global uint4* lists;
  uint capacity, own, length;
  uint4 last;
} List;
INLINE void append(List* list, uint j) {
#if PER_ROW == 2
  if (list->length < MOST_LISTED)
    ((__global uint*)(list->lists +
                      four_at(list->capacity, list->own, list->length / 4)))[list->length % 4] = j;
  ++list->length;
#else
  list->last = (uint4)(list->last.yzw, j);
  if (++list->length % 4 == 0 && list->length <= MOST_LISTED)
    list->lists[four_at(list->capacity, list->own, list->length / 4 - 1)] = list->last;
#endif
}
INLINE void finish(List* list) {
  LIST_LENGTH(list->lists, list->capacity, list->own) = list->length;
  while (list->length % 4 != 0) append(list, list->own);
}
INLINE uint found_in(__global const float4* sorted, uint capacity, uint own, float4 at, uint first,
                     uint end, float reach) {
  const uint length = end - first < 32 ? end - first : 32;
  const uint itself = own - first < 32 ? 1u << (own - first) : 0;
#ifdef ROUGH
  return roughly_within(ROUGH_PLANE(sorted, capacity) + first, length,
                        ROUGH_PLANE(sorted, capacity)[own]) &
         ~itself;
#else
  return within_reach(sorted + first, length, at, reach * reach) & ~itself;
#endif
}
#endif
#ifdef REG
#undef MOST_NOTES
#define MOST_NOTES 9
#endif

// The first note is never used up, and gives the padding.
INLINE Search search_for(uint i, uint2* notes) {
#ifdef REG
#pragma unroll
  for (int n = 0; n < 9; ++n) notes[n] = (uint2)(i, 1);
#endif
  notes[0] = (uint2)(i, 1);
  const Search search = {i, 0, 0, (uint2)(0)};
  return search;
}

INLINE void search_span(Search* search, uint2* notes, __global const float4* sorted, uint capacity,
                        Span span, float reach) {
#ifdef ROUGH
  const uint at = ROUGH_PLANE(sorted, capacity)[search->own];
#else
  const float4 at = sorted[search->own];
#endif
#pragma unroll 1
  for (uint first = span.begin; first < span.end; first += 32) {
    const uint length = span.end - first < 32 ? span.end - first : 32;
    const uint itself = search->own - first < 32 ? 1u << (search->own - first) : 0;
#ifdef ROUGH
    const uint bits = roughly_within(ROUGH_PLANE(sorted, capacity) + first, length, at) & ~itself;
#else
    const uint bits = within_reach(sorted + first, length, at, reach * reach) & ~itself;
#endif
#ifdef REG
    search->neighbours += popcount(bits);
    if (bits != 0) {
#pragma unroll
      for (int n = 8; n > 0; --n) notes[n] = notes[n - 1];
      notes[0] = (uint2)(first, bits);
      if (++search->last_note > 9) search->neighbours += MOST_LISTED;
    }
    continue;
#endif
#ifndef REG
    notes[search->last_note + 1] = (uint2)(first, bits);
    search->neighbours += popcount(bits);
    search->last_note += (bits != 0) & (search->neighbours <= MOST_LISTED);
#endif
  }
}

INLINE uint next_found(Search* search, uint2* notes) {
  if (search->note.y == 0) {
#ifdef REG
    search->note = notes[0];
#pragma unroll
    for (int n = 0; n < 8; ++n) notes[n] = notes[n + 1];
    notes[8] = (uint2)(search->own, 1);
#else
    search->note = notes[search->last_note];
    search->last_note -= search->last_note > 0;
#endif
  }
  const uint place = 31 - clz(search->note.y);
  search->note.y ^= 1u << place;
  return search->note.x + place;
}

INLINE uint4 next_four_found(Search* search, uint2* notes) {
  uint4 four;
  four.x = next_found(search, notes);
  four.y = next_found(search, notes);
  four.z = next_found(search, notes);
  four.w = next_found(search, notes);
  return four;
}
