// Goes down or up one level of the glow's pyramid, with the taps of blur_glow in finish.cl.
uniform sampler2D source;
in vec2 uv;
out vec4 colour;

void main() {
  vec2 texel = 1.0 / vec2(textureSize(source, 0));
  vec3 sum = 2.0 * texture(source, uv).rgb;
  vec2 tap = vec2(1.3, 0.0);
  for (int turn = 0; turn < 8; ++turn) {
    sum += texture(source, uv + tap * texel).rgb;
    tap = sqrt(0.5) * vec2(tap.x - tap.y, tap.x + tap.y);
  }
  // On the way up, alpha is the share that the wider level takes of the narrower one.
  colour = vec4(0.1 * sum, 0.6);
}
