// A chunk of stored particles, and the checks that a debug build makes on it.
// The host defines Stored, the type of its elements.

// Slots of a chunk's fault buffer. Each holds the lowest offending index, or UINT_MAX.
#define FAULT_INDEX 0
#define FAULT_NOT_FINITE 1
#define FAULT_RANGE 2  // only a flag: any offender sets it to 0

typedef struct {
  __global Stored* stored;
  __global uint* faults;
  uint capacity;
} Chunk;

#define CHUNK_ARGUMENTS \
  __global Stored *restrict stored, __global uint *restrict faults, uint capacity
#define CHUNK \
  { stored, faults, capacity }

// Debug builds skip an access out of bounds, and blame `particle` for it.
INLINE bool in_bounds(Chunk chunk, uint particle, uint index, uint size) {
#if DEBUG_CHECKS
  if (index >= size) {
    atomic_min(&chunk.faults[FAULT_INDEX], particle);
    return false;
  }
#endif
  return true;
}

INLINE void check_finite(Chunk chunk, uint particle, float value) {
#if DEBUG_CHECKS
  if (!isfinite(value)) atomic_min(&chunk.faults[FAULT_NOT_FINITE], particle);
#endif
}
