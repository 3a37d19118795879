"""Runs k05 of the file that it is given, through PyOpenCL, and prints its own mean time in ms."""
import sys

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
kernel = cl.Program(context, open(sys.argv[1]).read()).build().k05
values = np.random.default_rng(1).integers(0, 2**32, 2**21, np.uint32)
bins = np.zeros(4, np.uint32)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data) for data in (values, bins)]
events = [kernel(queue, values.shape, (256,), *buffers) for _ in range(20)]
cl.enqueue_copy(queue, bins, buffers[1])
print("sum", bins)
print("ms", sum(event.profile.end - event.profile.start for event in events) / len(events) / 1e6)
