// A pixel's particles and their total heat, from the buffer that the kernels added to.
uniform usamplerBuffer sums;
uniform ivec2 size;

vec2 sums_at(ivec2 pixel) {
  return vec2(texelFetch(sums, pixel.y * size.x + pixel.x).xy) * vec2(1.0, 1.0 / 255.0);
}
