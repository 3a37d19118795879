// Stands before a user's kernel in the experiments of `embers explain`, each of which takes one
// cause of slowness away. Most give wrong results, and are only timed. Whatever fed the part that
// is taken away must stay in use, or the compiler would remove that too.
//
// The host defines EMBERS_LANES, and for some experiments one of the macros that are tested below.

uint embers_own() {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}
uint embers_item() {
  return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
         get_global_id(0);
}

// Opens each function.
#define EMBERS_LOCALS         \
  uint embers_turns[4] = {0}; \
  uint embers_fed = 0;        \
  float16 embers_kept[4];

// The element E, moved by BYTES, which may speak of its address as embers_at.
#define EMBERS_MOVED(SPACE, BYTES, E)                          \
  (*({                                                         \
    __typeof__(&(E)) embers_at = &(E);                         \
    (__typeof__(embers_at))((SPACE char*)embers_at + (BYTES)); \
  }))
#define EMBERS_UNIT(UNIT) (UNIT > __alignof__(*embers_at) ? UNIT : __alignof__(*embers_at))
#define EMBERS_SIZE(UNIT) (UNIT > sizeof(*embers_at) ? UNIT : sizeof(*embers_at))

// Turns each block of a warp's rows on its side. As much data is touched as before, and as often.
int embers_transposed(ulong from, uint bytes, uint stride, uint unit, uint size) {
  const uint at = from;
  const uint to = at - at % (EMBERS_LANES * stride) + at % unit +
                  (at % stride / unit * EMBERS_LANES + at / stride % EMBERS_LANES) * unit;
  return from < bytes && to <= bytes - size ? to - at : 0;
}
#define EMBERS_TRANSPOSED(START, BYTES, STRIDE, UNIT, E)                                      \
  EMBERS_MOVED(__global,                                                                      \
               embers_transposed((size_t)embers_at - START, BYTES, STRIDE, EMBERS_UNIT(UNIT), \
                                 EMBERS_SIZE(UNIT)),                                          \
               E)

// Walks through the array in the order of the work-items.
int embers_in_order(ulong from, uint bytes, uint size, uint turn) {
  const uint items = get_global_size(0) * get_global_size(1) * get_global_size(2);
  return from < bytes ? (turn * items + embers_item()) % (bytes / size) * size - (uint)from : 0;
}
#define EMBERS_IN_ORDER(START, BYTES, SLOT, UNIT, E)                                              \
  EMBERS_MOVED(                                                                                   \
      __global,                                                                                   \
      embers_in_order((size_t)embers_at - START, BYTES, EMBERS_SIZE(UNIT), embers_turns[SLOT]++), \
      E)

// Puts neighbours side by side in local memory, or else stirs the row into the bank.
#define EMBERS_SIDE_BY_SIDE(STRIDE, UNIT, E)                                                       \
  EMBERS_MOVED(__local, (int)(get_local_id(0) % EMBERS_LANES) * ((int)EMBERS_UNIT(UNIT) - STRIDE), \
               E)
int embers_stirred(uint at, uint unit) { return (at ^ at / 128 * unit % 128) - at; }
#define EMBERS_STIRRED(UNIT, E) \
  EMBERS_MOVED(__local, embers_stirred((size_t)embers_at, EMBERS_UNIT(UNIT)), E)

// Loads once, and from then on gives that value, changed in a way that the compiler cannot foresee.
#define EMBERS_KEPT(SLOT, E)                                                                 \
  ({                                                                                         \
    typedef __typeof__((E) + (E)) EmbersValue;                                               \
    EmbersValue* embers_value = (EmbersValue*)&embers_kept[SLOT];                            \
    *embers_value = embers_turns[SLOT]                                                       \
                        ? *embers_value + (EmbersValue)(int)(get_global_id(0) == 0x7ffffff3) \
                        : (E);                                                               \
    embers_turns[SLOT] = 1;                                                                  \
    *embers_value;                                                                           \
  })

// An index that is taken away is still worked out, and comes back as a zero that the compiler
// cannot foresee.
#define EMBERS_NO_INDEX(I) (embers_fed += (I), 0)
#define EMBERS_FED(TYPE, E) ((E) + (TYPE)(int)(embers_fed == 0x7ffffff3))

// An atomic is left to one work-item of each group.
#define EMBERS_LEADS(ADDRESS, VALUE) \
  (embers_own() == 0 || (size_t)(ADDRESS) == 0x7ffff000 || (VALUE) == 0x5bd1e995)

// These two stay within the true result's range, since it may be an index.
#define EMBERS_REMAINDER(A, B) ((A) & ((B)-1))
#define EMBERS_QUOTIENT(A, B) ((A) >> (32 - clz((uint)(B)-1)))
#define EMBERS_POWER(A, B) native_powr(A, (__typeof__((A) + (A)))(B))
#define EMBERS_PRODUCT(TYPE, POWER, A)                                                  \
  ({                                                                                    \
    const TYPE embers_base = A;                                                         \
    TYPE embers_product = embers_base;                                                  \
    for (int embers_n = 1; embers_n < POWER; ++embers_n) embers_product *= embers_base; \
    embers_product;                                                                     \
  })
#define EMBERS_CHEAP1(A) native_recip(1 + fabs(A))
#define EMBERS_CHEAP2(A, B) native_recip(1 + fabs((A) + (B)))

#ifdef EMBERS_PART
// One work-group in N runs. They lie in eight slabs, so that neighbours still share the cache.
bool embers_is_left_out(uint n) {
  const ulong groups = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
  const ulong group =
      (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  return group / max(groups / (8 * n), 1UL) % n != n / 2;
}
#define EMBERS_SOME_GROUPS(N) \
  if (embers_is_left_out(N)) return;
#define EMBERS_SOME_TURNS(LEFT) (LEFT > 0 && LEFT--)
#else
#define EMBERS_SOME_GROUPS(N)
#define EMBERS_SOME_TURNS(LEFT) 1
#endif

#ifdef EMBERS_ALIKE_DIMENSIONS
// A whole warp does the work of one of its lanes, and each warp takes another lane. That is as much
// work as before, sorted so that no warp diverges.
size_t embers_alike(uint d) {
  const uint across = get_local_size(0), down = get_local_size(1);
  const uint size = across * down * get_local_size(2), own = embers_own();
  const uint group =
      (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  const uint warp = group * ((size + EMBERS_LANES - 1) / EMBERS_LANES) + own / EMBERS_LANES;
  const uint other =
      min(own - own % EMBERS_LANES + (warp + warp / EMBERS_LANES) % EMBERS_LANES, size - 1);
  if (EMBERS_ALIKE_DIMENSIONS == 1) return d == 0 ? other : 0;
  return d == 0 ? other % across : (d == 1 ? other / across % down : other / across / down);
}
#define get_global_id(d) (get_global_id(d) - embers_local_id(d) + embers_alike(d))
size_t embers_local_id(uint d) { return get_local_id(d); }
#define get_local_id embers_alike
#endif

#ifdef EMBERS_SIDES
// The kernel sees this range, whatever was launched.
size_t embers_side(uint d) {
  const size_t sides[3] = {EMBERS_SIDES};
  return d == 0 ? sides[0] : (d == 1 ? sides[1] : (d == 2 ? sides[2] : 1));
}
size_t embers_from_offset(uint d) { return get_global_id(d) - get_global_offset(d); }
#ifndef EMBERS_PADDED_SIZE
#define get_global_size embers_side
#endif
#define EMBERS_GUARD                                                                        \
  if (embers_from_offset(0) >= embers_side(0) || embers_from_offset(1) >= embers_side(1) || \
      embers_from_offset(2) >= embers_side(2))                                              \
    return;
#endif

#ifdef EMBERS_COPIES
// A range that is several times as wide runs the same work several times over.
#define get_num_groups(d) ((embers_side(d) + get_local_size(d) - 1) / get_local_size(d))
#define get_group_id(d) ((uint)get_group_id(d) % (uint)get_num_groups(d))
#define get_global_id(d) \
  (get_global_offset(d) + get_group_id(d) * get_local_size(d) + get_local_id(d))
#endif

#ifdef EMBERS_SWAPPED
#define EMBERS_OTHER(d) ((d) < 2 ? 1 - (d) : (d))
#define get_global_id(d) get_global_id(EMBERS_OTHER(d))
#ifdef EMBERS_SWAPPED_SIZES
#define get_global_size(d) get_global_size(EMBERS_OTHER(d))
#endif
#endif
