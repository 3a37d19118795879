// Three plain floats, which leave a CPU driver free to run several work-items side by side.

typedef struct {
  float x, y, z;
} Vector;

INLINE Vector vector_of(float x, float y, float z) {
  const Vector v = {x, y, z};
  return v;
}
INLINE Vector minus(Vector a, Vector b) { return vector_of(a.x - b.x, a.y - b.y, a.z - b.z); }
INLINE Vector plus(Vector a, Vector b) { return vector_of(a.x + b.x, a.y + b.y, a.z + b.z); }
INLINE Vector scaled(Vector v, float factor) {
  return vector_of(v.x * factor, v.y * factor, v.z * factor);
}
INLINE Vector plus_scaled(Vector a, Vector b, float factor) {
  return vector_of(a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor);
}
INLINE float inner(Vector a, Vector b) { return a.x * b.x + (a.y * b.y + a.z * b.z); }

// From a point to the nearest one on the mouse's ray.
INLINE Vector to_ray(Mouse mouse, Vector from) {
  const Vector direction = vector_of(mouse.dx, mouse.dy, mouse.dz);
  const Vector offset = minus(vector_of(mouse.x, mouse.y, mouse.z), from);
  return plus_scaled(offset, direction, -inner(offset, direction));
}
