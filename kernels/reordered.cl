// Stands before a user's kernel, and gives each work-item the place of another, so that a race
// comes out another way. A sound kernel computes what it always does.
//
// With EMBERS_ORDER 1 the work-groups run backwards, and neighbours in a group land far apart. With
// 2 all runs backwards, and later ones are shuffles. EMBERS_KEEPS_LANES is 1 for a kernel that may
// ask the hardware for a work-item's place.

// The factors are primes past any count, so no two numbers land in one place. Each `salt` gives
// another shuffle, or a work-item could never leave a diagonal of the range.
EMBERS_OWN ulong embers_shuffled(ulong n, ulong count, bool scatters, uint salt) {
  uint bits = (EMBERS_ORDER + 64 * salt) * 2654435761u;
  bits = (bits ^ bits >> 15) * 2246822519u >> 16;
  const ulong factor = EMBERS_ORDER == 1 || bits % 2 == 1 ? 2147483857u : 3000000347u;
  const ulong turn = EMBERS_ORDER <= 2 ? 0 : count * bits >> 16;
  return ((count - 1 - n) * (scatters ? factor : 1) + turn) % count;
}

// OpenCL 2.0 allows a smaller last group, which cannot change places.
EMBERS_OWN bool embers_is_even() {
  return get_global_size(0) * get_global_size(1) * get_global_size(2) ==
         get_num_groups(0) * get_num_groups(1) * get_num_groups(2) * get_local_size(0) *
             get_local_size(1) * get_local_size(2);
}
EMBERS_OWN size_t embers_other_group(uint d) {
  return embers_is_even() ? embers_shuffled(get_group_id(d), get_num_groups(d), EMBERS_ORDER > 2, d)
                          : get_group_id(d);
}
EMBERS_OWN size_t embers_other_local(uint d) {
  const uint across = get_local_size(0), down = get_local_size(1),
             size = across * down * get_local_size(2);
  const uint own = (get_local_id(2) * down + get_local_id(1)) * across + get_local_id(0);
  const uint other = EMBERS_KEEPS_LANES ? own : embers_shuffled(own, size, EMBERS_ORDER != 2, 3);
  return d == 0 ? other % across
                : (d == 1 ? other / across % down : (d == 2 ? other / across / down : 0));
}
EMBERS_OWN size_t embers_other_place(uint d) {
  return get_global_id(d) - get_global_offset(d) + embers_other_local(d) - get_local_id(d) +
         (embers_other_group(d) - get_group_id(d)) * get_local_size(d);
}

#define get_group_id embers_other_group
#define get_local_id embers_other_local
#define get_global_id(d) (get_global_offset(d) + embers_other_place(d))
#define get_local_linear_id() \
  ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define get_global_linear_id()                                                                 \
  ((embers_other_place(2) * get_global_size(1) + embers_other_place(1)) * get_global_size(0) + \
   embers_other_place(0))
