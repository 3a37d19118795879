// Stands before a user's kernel that has probes in it (app/kernel/probes/instrument.cpp). Every
// work-item counts its blocks of code and checks its accesses. Those of a few work-groups also
// write down all that they do.
//
// The host defines where each part of the book lies, as in app/kernel/probes/book.hpp.

typedef struct {
  __global uint* book;
  __global uint* tallies;  // two words for each block, shared with few other work-items
  __global uchar* map;     // for each sector of each buffer: was it read, was it written
  __global ulong* trace;   // null unless its group is traced
  uint events;
  uint group;
  uint is_cut;
  uint is_busy;
  int turns_left[2];   // of loops without a barrier, and with one
  uint most_turns[2];  // for one run of an outer loop, and of an innermost one
  uint counts[EMBERS_COUNTERS];
  size_t starts[EMBERS_ROOTS];
} EmbersItem;

#define EMBERS_ROOT(root) ((__global ulong*)(e->book + EMBERS_ROOT_TABLE) + 2 * (root))
#define EMBERS_PROBE(probe) (e->book + EMBERS_PROBE_TABLE + 3 * (probe))

static uint embers_lane(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}

static __attribute__((noinline)) void embers_write(__global uint* book, __global ulong* trace,
                                                   uint event, ulong record) {
  if (event < book[EMBERS_ROOM]) trace[(size_t)event * book[EMBERS_TRACED_ITEMS]] = record;
}

static void embers_note(EmbersItem* e, uint kind, uint id, ulong more) {
  if (e->trace == 0) return;
  embers_write(e->book, e->trace, e->events, (ulong)kind << 61 | (ulong)id << 42 | more);
  e->events += e->events <= e->book[EMBERS_ROOM];
}

static void embers_add(EmbersItem* e, uint block, uint count) {
  if (e->tallies == 0 || count == 0) return;
  const uint before = atomic_add(e->tallies + 2 * block, count);
  if (before + count < before) atomic_inc(e->tallies + 2 * block + 1);
  if (before == 0) e->book[EMBERS_WITNESSES + block] = e->group;
}

// A block in a loop has a counter of its own, which is added up at the end.
static void embers_enter(EmbersItem* e, uint block, int counter) {
  if (counter >= 0) ++e->counts[counter];
  if (counter < 0) embers_add(e, block, 1);
  embers_note(e, EMBERS_BLOCK, block, 0);
}

static bool embers_way(EmbersItem* e, uint block, bool is_taken) {
  embers_note(e, EMBERS_WAY, block, is_taken);
  return is_taken;
}

// A loop with a barrier is cut short for all of a group at once.
static bool embers_turn(EmbersItem* e, uint block, uint turn, uint is_innermost, uint has_barrier) {
  if (turn > e->most_turns[is_innermost]) return false;
  if (e->turns_left[has_barrier] > 0) return e->turns_left[has_barrier]--;
  if (e->is_cut) return false;
  embers_note(e, EMBERS_CUT, 0, 0);
  e->is_cut = e->book[EMBERS_IS_CUT] = block;
  return false;
}

static void embers_stored(EmbersItem* e, uint probe, __private const uchar* value, uint size) {
  if (e->trace == 0) return;
  uint hash = 0;
  for (uint i = 0; i < size; ++i) hash = (hash ^ value[i]) * 16777619u + (hash >> 15);
  embers_note(e, EMBERS_VALUE, probe, hash);
}

static void embers_declare(EmbersItem* e, uint root, size_t start, ulong bytes) {
  e->starts[root] = start;
  if (EMBERS_ROOT(root)[0] != bytes) EMBERS_ROOT(root)[0] = bytes;
}

static ulong embers_distance(EmbersItem* e, size_t at, long size, uint root) {
  const long from = (ptrdiff_t)(at - e->starts[root]), bytes = EMBERS_ROOT(root)[0];
  return from < 0 ? -from : max(from + size - bytes, 0L);
}

static uint embers_nearer(EmbersItem* e, size_t at, size_t size, uint one, uint other) {
  return embers_distance(e, at, size, one) <= embers_distance(e, at, size, other) ? one : other;
}

static __attribute__((noinline)) void embers_blame(__global uint* book, uint probe, uint root,
                                                   uint size, long from, long bytes) {
  if (book[EMBERS_STRAY] == 0) atomic_cmpxchg(book + EMBERS_STRAY, 0, 1 + (probe << 8 | root));
  if (book[EMBERS_STRAY] != 1 + (probe << 8 | root)) return;
  __global uint* nearest = book + EMBERS_PROBE_TABLE + 3 * probe + (from < 0 ? 1 : 2);
  const uint by = min((ulong)(from < 0 ? -from : from + size - bytes), 0xFFFFFFFEUL);
  book[EMBERS_PROBE_TABLE + 3 * probe] = size;
  if (by < *nearest) atomic_min(nearest, by);
}

// After a loop was cut short the data is wrong, through no fault of the kernel.
static void embers_stray(EmbersItem* e, uint probe, uint root, uint size, long from, long bytes) {
  if (!e->is_cut && !(EMBERS_SHARES && e->book[EMBERS_IS_CUT]))
    embers_blame(e->book, probe, root, size, from, bytes);
}

static EMBERS_INLINING bool embers_fits(EmbersItem* e, uint probe, uint root, uint flags, size_t at,
                                        size_t size) {
  const ulong from = (long)(ptrdiff_t)(at - e->starts[root]), bytes = EMBERS_ROOT(root)[0];
  if (from > bytes || size > bytes - from) {
    embers_stray(e, probe, root, size, from, bytes);
    return false;
  }
  if (flags & (EMBERS_READS | EMBERS_WRITES) && e->map != 0) {
    __global uchar* map = e->map + EMBERS_ROOT(root)[1];
    for (ulong sector = from / 32; 32 * sector < from + size; ++sector) {
      if (flags & EMBERS_READS && !map[2 * sector]) map[2 * sector] = 1;
      if (flags & EMBERS_WRITES && !map[2 * sector + 1]) map[2 * sector + 1] = 1;
    }
  }
  if (flags & EMBERS_TRACED && e->trace != 0) {
    EMBERS_PROBE(probe)[0] = size;
    embers_note(e, EMBERS_ACCESS, probe, (ulong)(root % 256) << 34 | from % (1UL << 34));
  }
  e->is_busy |= flags & EMBERS_WRITES;
  return true;
}

// How far the pointer must move to do no harm: into the book's sink, or to the start of its array.
static ptrdiff_t embers_check(EmbersItem* e, uint probe, uint root, uint flags, size_t at,
                              size_t size) {
  if (embers_fits(e, probe, root, flags, at, size)) return 0;
  return (flags & EMBERS_SINKS ? (size_t)(e->book + EMBERS_SINK) : e->starts[root]) - at;
}

// SIZE may speak of the pointer as embers_p, and ROOT of embers_at and embers_size.
#define EMBERS_AT(SPACE, PROBE, ROOT, FLAGS, SIZE, PLAIN, POINTER)                            \
  ({                                                                                          \
    __typeof__(PLAIN) embers_p = POINTER;                                                     \
    const size_t embers_at = (size_t)(SPACE char*)embers_p, embers_size = SIZE;               \
    (__typeof__(embers_p))((SPACE char*)embers_p +                                            \
                           embers_check(embers, PROBE, ROOT, FLAGS, embers_at, embers_size)); \
  })
#define EMBERS_FITS(SPACE, PROBE, ROOT, FLAGS, SIZE, POINTER)                  \
  ({                                                                           \
    const size_t embers_at = (size_t)(SPACE char*)POINTER, embers_size = SIZE; \
    embers_fits(embers, PROBE, ROOT, FLAGS, embers_at, embers_size);           \
  })
#define EMBERS_STORED(PROBE, TYPE, SIZE, VALUE)                                \
  ({                                                                           \
    TYPE embers_value = VALUE;                                                 \
    embers_stored(embers, PROBE, (__private const uchar*)&embers_value, SIZE); \
    embers_value;                                                              \
  })

static int4 embers_pixel(EmbersItem* e, uint probe, uint root, int4 at, int4 sides) {
  if (all(as_uint4(at).xyz < as_uint4(sides).xyz)) return at;
  embers_stray(e, probe, root, 0, 0, 0);
  return 0;
}

static void embers_begin(EmbersItem* e, __global uint* book, __global uint* tallies,
                         __global uchar* map, __global ulong* trace) {
  e->book = book;
  e->group =
      (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  // A CPU runs a group on one core, and a GPU runs its lanes at once.
  const uint stripe =
      (e->group * 33 + embers_lane() * book[EMBERS_LANES_APART]) % book[EMBERS_STRIPES];
  e->tallies = book[EMBERS_COUNTS] ? tallies + stripe * EMBERS_STRIPE_WORDS : 0;
  e->map = book[EMBERS_COUNTS] ? map : 0;
  __global const uint* chosen = book + EMBERS_CHOSEN + 2 * (e->group % EMBERS_CHOICES);
  e->trace = chosen[0] == e->group ? trace + chosen[1] + embers_lane() : 0;
  e->events = e->is_cut = e->is_busy = 0;
  e->turns_left[0] = e->turns_left[1] = book[EMBERS_TURNS];
  e->most_turns[0] = book[EMBERS_OUTER_TURNS];
  e->most_turns[1] = book[EMBERS_INNER_TURNS];
  for (uint i = 0; i < EMBERS_COUNTERS; ++i) e->counts[i] = 0;
  for (uint i = 0; i < EMBERS_ROOTS; ++i) e->starts[i] = 0;
}

static __attribute__((noinline)) void embers_widen(__global uint* box, uint at) {
  if (at < box[0]) atomic_min(box, at);
  if (at > box[1]) atomic_max(box + 1, at);
}

static void embers_end(EmbersItem* e) {
  embers_note(e, EMBERS_END, 0, 0);
  if (e->tallies == 0) return;
  EMBERS_ADD_COUNTERS
  if (!e->is_busy) return;
  embers_add(e, 0, 1);
  embers_widen(e->book + EMBERS_BUSY_BOX, get_group_id(0));
  embers_widen(e->book + EMBERS_BUSY_BOX + 2, get_group_id(1));
  embers_widen(e->book + EMBERS_BUSY_BOX + 4, get_group_id(2));
}
