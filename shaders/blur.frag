// Four bilinear taps: a soft filter for going down or up one level of the glow's pyramid.
uniform sampler2D source;
in vec2 uv;
out vec4 colour;

void main() {
  vec2 reach = 0.75 / vec2(textureSize(source, 0));
  vec2 across = vec2(reach.x, -reach.y);
  vec3 sum = texture(source, uv + reach).rgb + texture(source, uv - reach).rgb +
             texture(source, uv + across).rgb + texture(source, uv - across).rgb;
  // On the way up, alpha is the share that the wider level takes of the narrower one.
  colour = vec4(0.25 * sum, 0.6);
}
