// Many small vector sums. One work-item an element, 8 bytes read and 4 written.

#define LENGTH 256

// One sum. The host launches it for each, or once for all of them.
__kernel void add(__global const int* a, __global const int* b, __global int* sum, uint first) {
  const size_t i = first + get_global_id(0);
  sum[i] = a[i] + b[i];
}

#ifdef DEVICE_QUEUE

// Each work-item enqueues its share of the sums. A full queue refuses them here, in the kernel.
__kernel void parent(__global const int* a, __global const int* b, __global int* sum, uint sums,
                     __global uint* refused) {
  for (uint n = get_global_id(0); n < sums; n += get_global_size(0)) {
    const size_t first = (size_t)n * LENGTH;
    void (^child)(void) = ^{
      const size_t i = first + get_global_id(0);
      sum[i] = a[i] + b[i];
    };
    const int status =
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(LENGTH), child);
    if (status != CLK_SUCCESS) atomic_inc(refused);
  }
}

#endif
