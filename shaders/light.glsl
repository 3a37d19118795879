// What GL_POINTS drew: each pixel's particles and their total heat.
uniform sampler2D sums;
uniform ivec2 size;
uniform float gain;

vec2 sums_at(ivec2 pixel) { return texelFetch(sums, pixel, 0).xy; }

// The light of a pixel's particles, coloured by their mean heat.
vec3 light_of(vec2 sums) { return palette(sums.y / max(sums.x, 1.0)) * (sums.x * gain); }
