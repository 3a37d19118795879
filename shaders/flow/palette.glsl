// From violet through blue and turquoise to a warm white, fading out at 0.
vec3 palette(float heat) {
  float hot = heat * heat;
  float cool = 1.0 - heat;
  float hottest = hot * hot * hot;
  return min(heat * 6.0, 1.0) * vec3(0.02 + 0.4 * cool * cool * cool * cool + 3.2 * hottest * hot,
                                     0.02 + 1.9 * hot, 0.6 + 3.0 * heat * cool - 0.1 * hottest);
}
