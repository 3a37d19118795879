// Launches that are hard to replay, or to give advice on.
#include <cstdio>
#include <numeric>

#include "profiled/rig.hpp"

namespace embers::profiled {
namespace {

cl::Program compiled(const Rig& rig, const std::string& source, const char* options = "",
                     const std::string& header = "") {
  cl::Program unit(rig.context, source);
  const cl::Program text(rig.context, header + "\n");
  const char* name = "sub/curve.h";
  clCompileProgram(unit(), 0, nullptr, options, header.empty() ? 0 : 1,
                   header.empty() ? nullptr : &text(), header.empty() ? nullptr : &name, nullptr,
                   nullptr);
  return unit;
}

// Each way makes a kernel that writes 3 * i + 5. The word names one.
void made_so(const std::string& word) {
  const Rig rig;
  const std::string head =
      "__kernel void made(__global float* out, __read_only image2d_t picture) { const int i = "
      "get_global_id(0); out[i] = ";
  const std::string pair =
      "typedef struct { float by, plus; } Pair; static float own(void) { return STEP; }\n";
  cl::Program program;
  if (word == "header") {
    program = cl::linkProgram({compiled(rig, "#include \"sub/curve.h\"\n" + head + "CURVE(i); }",
                                        "", "#define CURVE(v) (3 * v + 5)")});
  } else if (word == "units") {
    program = cl::linkProgram(
        compiled(rig, pair + "float times(Pair p) { return p.by * own() + p.plus; }", "-DSTEP=3"),
        compiled(rig, pair + "float times(Pair p);\n" + head + "times((Pair){i, own()}); }",
                 "-DSTEP=5"));
  } else if (word == "binary") {
    program =
        cl::Program(rig.context, {rig.device},
                    rig.build("-DSTEP=3", head + "STEP * i + 5; }").getInfo<CL_PROGRAM_BINARIES>());
    program.build();
  } else {
    program = rig.build(
        "", head + "dot(round(255 * read_imagef(picture, (int2)(0, 0)).xz), (float2)(i, 1)); }");
  }
  std::array<cl_uchar, 4> pixel{5, 0, 3, 0};
  const cl::Image2D picture(rig.context, CL_MEM_COPY_HOST_PTR, {CL_BGRA, CL_UNORM_INT8}, 1, 1, 0,
                            pixel.data());
  cl::Kernel kernel(program, "made");
  const cl::Buffer out = rig.floats(4);
  rig.launch(kernel, 4, out, picture);
  rig.queue.finish();
}

// Its two arguments are one memory, which a replay cannot know.
void overlapping(const std::string& /*word*/) {
  const Rig rig;
  cl::Kernel kernel(
      rig.build("",
                "__kernel void both(__global float* a, __global float* b) { a[0] = 7; b[1] = 9; }"),
      "both");
  cl::Buffer whole = rig.floats(4096);
  const cl_buffer_region start{0, 64};
  const cl::Buffer part = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &start);
  rig.launch(kernel, 1, whole, part);
  rig.queue.finish();
}

// Any other local size leaves rows out, but from the second launch on they hold the answer already.
void group_a_row(const std::string& /*word*/) {
  constexpr size_t rows = 2048;
  const Rig rig;
  cl::Kernel kernel(
      rig.build("", R"(__kernel void rows(__global const float* a, __global float* out, int n) {
  const int row = get_group_id(0);
  for (int j = get_local_id(0); j < n; j += get_local_size(0)) out[row * n + j] = 2 * a[row * n + j];
})"),
      "rows");
  const cl::Buffer in = rig.floats(rows * 256, 3);
  const cl::Buffer out = rig.floats(rows * 256);
  kernel.setArg(0, in);
  kernel.setArg(1, out);
  kernel.setArg(2, 256);
  for (int i = 0; i < 20; ++i) {
    rig.queue.enqueueNDRangeKernel(kernel, cl::NullRange, rows * 8, 8);
    rig.queue.finish();
  }
}

// The range shrinks from launch to launch. The word is the local size, and it prints the loop's
// time.
void shrinking(const std::string& word) {
  const Rig rig;
  const size_t step = rig.on_gpu ? 32768 : 2048;
  cl::Kernel kernel(rig.build(), "bump");
  const cl::Buffer data = rig.floats(500 * step);
  kernel.setArg(0, data);
  const double start = clock_ms();
  for (size_t left = 500; left > 0; --left) {
    rig.queue.enqueueNDRangeKernel(kernel, cl::NullRange, left * step, std::stoul(word));
    rig.queue.finish();
  }
  std::printf("%.1f\n", clock_ms() - start);
}

// A short loop over large buffers, which prints its own time. With the word "mended" it does not
// wait.
void brief_loop(const std::string& word) {
  constexpr size_t count = size_t{16} << 20;
  const Rig rig;
  cl::Kernel kernel(rig.build(), "churn");
  const cl::Buffer in = rig.floats(count);
  const cl::Buffer out = rig.floats(count);
  const double start = clock_ms();
  for (int i = 0; i < 500; ++i) {
    rig.launch(kernel, rig.on_gpu ? count : 16384, in, out, 1);
    if (word != "mended") rig.queue.finish();
  }
  rig.queue.finish();
  std::printf("%.1f\n", clock_ms() - start);
}

// Five launches, of which the third has one buffer twice, the fourth two parts of one that overlap,
// and the last a range that ends before its count. It prints the first number that each wrote.
void cubes(const std::string& /*word*/) {
  const Rig rig;
  cl::Kernel kernel(
      rig.build("", R"(kernel void cubes(global const float* in, global float* out, int n) {
  const int i = get_global_id(0);
  if (i < n) out[i] = pow(in[i], 3.0f);
})"),
      "cubes");
  constexpr int count = 65536;
  cl::Buffer whole = rig.floats(3 * size_t{count}, 2);
  const auto part = [&](size_t first) {
    const cl_buffer_region region{first * sizeof(float), count * sizeof(float)};
    return whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  const cl::Buffer in = rig.floats(count, 2);
  const cl::Buffer both = rig.floats(count, 2);
  for (const auto& [from, to, items, n] : {std::tuple(in, rig.floats(count), count, count),
                                           {part(0), part(count), count, count - 1},
                                           {both, both, count, count},
                                           {part(0), part(1024), count, 1024},
                                           {in, rig.floats(count), count / 2, count}}) {
    rig.launch(kernel, static_cast<size_t>(items), from, to, n);
    float first = 0;
    rig.queue.enqueueReadBuffer(to, CL_TRUE, 0, sizeof first, &first);
    std::printf("%.0f ", first);
  }
}

}  // namespace

Programs replays() {
  return {{"made-so", made_so},         {"cubes", cubes},         {"overlapping", overlapping},
          {"group-a-row", group_a_row}, {"shrinking", shrinking}, {"brief-loop", brief_loop}};
}

}  // namespace embers::profiled
