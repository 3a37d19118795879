// Who is born when.
//
// The particles are split, in index order, into one cohort for each step of a lifetime, and one
// cohort is reborn in every step. A particle's phase is index * lifetime / count in fixed point:
// the whole part is its cohort and the fraction is its place along a curve through the emitter.

#define PHASE_BITS 52

typedef struct {
  ulong first;       // index of the chunk's first particle
  ulong phase_step;  // lifetime / count
  uint lifetime;     // in steps
  uint turn;         // the step's number modulo the lifetime
} Schedule;

#define SCHEDULE_ARGUMENTS ulong first, ulong phase_step, uint lifetime, uint turn
#define SCHEDULE \
  { first, phase_step, lifetime, turn }

INLINE ulong phase_of(Schedule schedule, size_t i) {
  return (schedule.first + i) * schedule.phase_step;
}

INLINE uint age_in_steps(Schedule schedule, size_t i) {
  const uint age = (uint)(phase_of(schedule, i) >> PHASE_BITS) + schedule.turn;
  return age < schedule.lifetime ? age : age - schedule.lifetime;
}
