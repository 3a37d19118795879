// Writes the pattern that an interop trial reads back through GL. One work-item a word.
__kernel void write_pattern(__global uint* words, uint salt) {
  words[get_global_id(0)] = (uint)get_global_id(0) * 2654435761u + salt;
}
