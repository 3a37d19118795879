// A soft head and a fading tail, screened over the finished picture.
flat in vec3 light;
flat in float length_in_radii;
in vec2 place;
out vec4 colour;

void main() {
  float back = clamp(-place.x, 0.0, length_in_radii);
  vec2 off = vec2(place.x + back, place.y);
  float cover = max(1.0 - dot(off, off), 0.0) * (1.0 - back / (length_in_radii + 0.5));
  colour = vec4(cover * light, 1.0);
}
