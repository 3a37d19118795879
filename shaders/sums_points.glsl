// A pixel's particles and their total heat, from the target that GL_POINTS drew into.
uniform sampler2D sums;
uniform ivec2 size;

vec2 sums_at(ivec2 pixel) { return texelFetch(sums, pixel, 0).xy; }
