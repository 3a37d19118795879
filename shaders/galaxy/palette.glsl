// Blue at the rim, through rose to a golden core.
vec3 palette(float heat) {
  float hot = heat * heat;
  return vec3(0.16 + 2.0 * hot, 0.36 - 0.35 * heat + 1.05 * hot, 1.5 - 1.15 * heat);
}
