// For kernels/grid/plot.cl.
INLINE float tint(float4 at, float4 velocity, uint lattice, Parameters scene) {
  const Particle p = {at.x, at.y, at.z, velocity.x, velocity.y, velocity.z};
  return positive(heat(p, (layer_of(number_of(at), lattice) + 0.5f) / lattice, scene));
}
