out vec4 colour;

// On the way up, alpha is the share that the wider level takes of the narrower one.
void main() { colour = vec4(blurred(), 0.6); }
