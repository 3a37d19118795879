// The camera and the mouse, as kernels receive them: `float16 view` and `float8 ray`.

#define NEAR_PLANE 0.05f

// Three rows take a point to column * depth, row * depth and depth. After them, view.sc is the time
// from the last step to the picture, and view.sd is the channel of a pass over coloured particles.
typedef struct {
  float x, y, z, offset;
} Row;

INLINE float apply_row(Row row, float x, float y, float z) {
  return row.x * x + (row.y * y + (row.z * z + row.offset));
}

#define ROW(part) \
  { part.x, part.y, part.z, part.w }
#define MOUSE \
  { ray.s0, ray.s1, ray.s2, ray.s4, ray.s5, ray.s6, ray.s3 }
