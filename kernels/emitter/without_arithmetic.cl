// For timing only: takes the scene's arithmetic out of the step kernel, and leaves the loading, the
// storing and the output.
#if STEP_WITHOUT_ARITHMETIC

// Adds a zero that the compiler cannot see, or it would drop the store.
INLINE Particle stand_still(Particle p, Parameters scene) {
  const float zero = scene.lifetime < 0.0f ? 1.0f : 0.0f;
  Particle same = {p.x + zero, p.y + zero, p.z + zero, p.vx + zero, p.vy + zero, p.vz + zero};
#if EMBERS_SPARES
#pragma unroll
  for (int n = 0; n < EMBERS_SPARES; ++n) same.spare[n] = p.spare[n] + zero;
#endif
  return same;
}

#define advance(p, scene, mouse) stand_still(p, scene)
#define heat(p, age, scene) (age)
#undef EMBERS_COLOUR

#endif
