// Curtains of light. Each particle keeps its place along a curtain, and its height, in spares.
//
// @slider height 7 1 12    How tall the curtains are, m
// @slider folds 1 0 2      How deeply they fold
// @slider wind 1 0 4       How fast the folds travel
// @palette #503 #819 #15a #0c7 #5f7
// @spares 2
// @camera 0,-4,19,0,4.5,0
// @floor off
// @set lifetime=600

Particle spawn(Birth birth, Parameters scene) {
  Particle p = {0};
  p.spare[0] = birth.spot.x + 0.0012f * sine(190.0f * birth.spot.x);  // bunched into rays
  p.spare[1] = birth.spot.y * birth.spot.y * (0.7f + 0.3f * sine(23.0f * birth.spot.x));
  return p;
}

Particle advance(Particle p, Parameters scene, Mouse mouse) {
  const float curtain = floor(3.0f * p.spare[0]), along = 3.0f * p.spare[0] - curtain;
  const float t = 0.03f * scene.wind * scene.time + 0.37f * curtain;
  p.x = 20.0f * along - 10.0f + scene.folds * 1.5f * sine(3.0f * along + t);
  p.y = 1.0f + 0.9f * curtain + 0.7f * sine(1.5f * along - t) + scene.height * p.spare[1];
  p.z = 2.0f - 4.0f * curtain +
        scene.folds * (2.5f * cosine(2.0f * along - t) + 0.4f * sine(9.0f * along));
  return p;
}

float heat(Particle p, float age, Parameters scene) {
  const float along = 3.0f * p.spare[0] - floor(3.0f * p.spare[0]);
  return (1.0f - p.spare[1]) * fmin(12.0f * along * (1.0f - along), 1.0f);
}
