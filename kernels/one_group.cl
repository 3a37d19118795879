// Stands before a user's kernel in the simulator, which is too slow for a whole range. One
// work-group is launched, at the offset where it belongs, and these make it see the whole range.
//
// The simulator runs work-items in order and may be stopped early. The highest ids are the
// likeliest to lead out of an array, so the order is turned round.

EMBERS_OWN size_t embers_pick(uint d, size_t x, size_t y, size_t z, size_t beyond) {
  return d == 0 ? x : (d == 1 ? y : (d == 2 ? z : beyond));
}
EMBERS_OWN size_t embers_offset(uint d) { return embers_pick(d, EMBERS_OFFSET, 0); }
EMBERS_OWN size_t embers_groups(uint d) {
  return (embers_pick(d, EMBERS_GLOBAL, 1) + get_local_size(d) - 1) / get_local_size(d);
}
EMBERS_OWN size_t embers_size(uint d) { return embers_groups(d) * get_local_size(d); }
EMBERS_OWN size_t embers_group(uint d) {
  return (get_global_offset(d) - embers_offset(d)) / get_local_size(d);
}
EMBERS_OWN size_t embers_local(uint d) { return get_local_size(d) - 1 - get_local_id(d); }
EMBERS_OWN size_t embers_global(uint d) { return get_global_offset(d) + embers_local(d); }
EMBERS_OWN size_t embers_place(uint d) { return embers_global(d) - embers_offset(d); }

#define get_global_offset embers_offset
#define get_num_groups embers_groups
#define get_global_size embers_size
#define get_group_id embers_group
#define get_local_id embers_local
#define get_global_id embers_global
#define get_local_linear_id() \
  ((embers_local(2) * get_local_size(1) + embers_local(1)) * get_local_size(0) + embers_local(0))
#define get_global_linear_id() \
  ((embers_place(2) * embers_size(1) + embers_place(1)) * embers_size(0) + embers_place(0))
