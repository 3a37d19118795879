// Gold when hot, through orange and crimson to violet, and fading out at 0 so that no particle
// vanishes with a pop.
vec3 palette(float heat) {
  float hot = heat * heat;
  float cool = 1.0 - heat;
  return min(heat * 6.0, 1.0) * vec3(0.05 + hot * (1.6 + 2.8 * heat), 0.025 + 1.7 * hot * hot,
                                     0.55 * cool * cool * cool + 0.02 + 0.45 * hot * hot * hot);
}
