uniform float gain;

// The light of a pixel's particles, coloured by their mean heat: gold when hot, through orange and
// crimson to violet, and fading out at 0 so that no particle vanishes with a pop.
vec3 light_of(vec2 sums) {
  float heat = sums.y / max(sums.x, 1.0);
  float hot = heat * heat;
  float cool = 1.0 - heat;
  vec3 colour = vec3(0.05 + hot * (1.6 + 2.8 * heat), 0.025 + 1.7 * hot * hot,
                     0.55 * cool * cool * cool + 0.02 + 0.45 * hot * hot * hot);
  return colour * (min(heat * 6.0, 1.0) * sums.x * gain);
}
