// Shows a picture that kernels have finished, in rows from the top.
uniform samplerBuffer pixels;
uniform ivec2 size;
out vec4 colour;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  colour = texelFetch(pixels, (size.y - 1 - pixel.y) * size.x + pixel.x).bgra;
}
