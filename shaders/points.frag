// Blended additively into a float target.
flat in float heat;
out vec2 sums;

void main() { sums = vec2(1.0, heat); }
