"""Runs k14 of the file that it is given, through PyOpenCL, and prints its own mean time in ms."""
import sys

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
kernel = cl.Program(context, open(sys.argv[1]).read()).build().k14
result = np.zeros(16384, np.float32)
out = cl.Buffer(context, cl.mem_flags.READ_WRITE, result.nbytes)
events = [kernel(queue, result.shape, None, out, np.int32(64)) for _ in range(20)]
cl.enqueue_copy(queue, result, out)
print("sum", result.sum())
print("ms", sum(event.profile.end - event.profile.start for event in events) / len(events) / 1e6)
