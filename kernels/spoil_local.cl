// Local memory keeps what the last kernel left, which is often zeros or the right answer. This
// leaves other numbers, so that a kernel which reads it before it writes it gives another output.
__kernel void spoil(volatile __local uint* memory, uint words, uint seed) {
  for (uint i = get_local_id(0); i < words; i += get_local_size(0))
    memory[i] = 0x3f000000 | (i + seed) * 2654435761u >> 9;  // as a float, from 0.5 to 1
}
