// Arithmetic for SHADED pixels at once, as a CPU's driver does not vectorise a shader by itself. A
// GPU takes one. Code that uses these selects where it could branch, and skips work with IN_ANY.

#if ON_CPU
#define SHADED 8
typedef float8 Shades;
typedef int8 Wholes;
typedef uint8 Words;
#define SHADED_INTS(value) convert_int8(value)
#define SHADED_FLOATS(bits) convert_float8(as_int8(bits))
#define SHADED_WORDS(value) as_uint8(value)
#define AS_SHADES(bits) as_float8(bits)
#if defined(__clang__) && __clang_major__ >= 11
#pragma clang diagnostic ignored "-Wpsabi"  // about passing wide vectors, which is all inlined
#endif

INLINE bool any_is_set(int8 truths) {
  const long4 four = as_long4(truths);
  return (four.x | four.y | four.z | four.w) != 0;
}
#define IN_ANY(truths) any_is_set(truths)

INLINE Words words_at(__global const uint* words, Wholes at) {
  return (Words)(words[at.s0], words[at.s1], words[at.s2], words[at.s3], words[at.s4], words[at.s5],
                 words[at.s6], words[at.s7]);
}
#else
#define SHADED 1
typedef float Shades;
typedef int Wholes;
typedef uint Words;
#define SHADED_INTS(value) (int)(value)
#define SHADED_FLOATS(bits) (float)(int)(bits)
#define SHADED_WORDS(value) (uint)(value)
#define AS_SHADES(bits) as_float(bits)
#define IN_ANY(truths) (truths)

INLINE Words words_at(__global const uint* words, Wholes at) { return words[at]; }
#endif

// A NaN in `a` gives `b`.
INLINE Shades lesser_of(Shades a, Shades b) { return a < b ? a : b; }
INLINE Shades greater_of(Shades a, Shades b) { return a > b ? a : b; }
INLINE Shades held_to(Shades a, Shades low, Shades high) {
  return lesser_of(greater_of(a, low), high);
}
INLINE Shades magnitude_of(Shades a) { return greater_of(a, -a); }
INLINE Shades blend_of(Shades from, Shades to, Shades share) { return from + (to - from) * share; }

typedef struct {
  Shades x, y, z;
} Triple;

INLINE Triple triple_of(Shades x, Shades y, Shades z) {
  const Triple triple = {x, y, z};
  return triple;
}
#define TRIPLE(v) triple_of((v).x, (v).y, (v).z)
INLINE Triple triple_along(Triple from, Triple way, Shades factor) {
  return triple_of(from.x + way.x * factor, from.y + way.y * factor, from.z + way.z * factor);
}
INLINE Triple triple_scaled(Triple a, Shades factor) {
  return triple_of(a.x * factor, a.y * factor, a.z * factor);
}
INLINE Triple triple_times(Triple a, Triple b) {
  return triple_of(a.x * b.x, a.y * b.y, a.z * b.z);
}
INLINE Triple triple_blend(Triple from, Triple to, Shades share) {
  return triple_of(blend_of(from.x, to.x, share), blend_of(from.y, to.y, share),
                   blend_of(from.z, to.z, share));
}
INLINE Triple triple_if(Wholes truths, Triple a, Triple b) {
  return triple_of(truths ? a.x : b.x, truths ? a.y : b.y, truths ? a.z : b.z);
}
INLINE Shades triple_dot(Triple a, Triple b) { return a.x * b.x + (a.y * b.y + a.z * b.z); }
INLINE Triple triple_unit(Triple a) {
  return triple_scaled(a, 1.0f / native_sqrt(triple_dot(a, a) + 1e-20f));
}
