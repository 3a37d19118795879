uniform float gain;

// The light of a pixel's particles, coloured by their mean heat.
vec3 light_of(vec2 sums) { return palette(sums.y / max(sums.x, 1.0)) * (sums.x * gain); }
