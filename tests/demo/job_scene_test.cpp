// Any kernel in the window: its results, its picture, its mistakes, and its screenshots.
#include <fmt/format.h>

#include <glm/common.hpp>

#include "base/files/npy.hpp"
#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "demo/render/camera.hpp"
#include "demo/run/carried_kernel.hpp"
#include "demo/scenes/job/drawing.hpp"
#include "demo/scenes/job/view_fit.hpp"
#include "support/jobs.hpp"
#include "support/rig.hpp"
#include "support/window.hpp"

namespace embers::test {
namespace {

constexpr const char* off_screen = "--headless --size 320x180 --diagnose off --ui none ";
constexpr const char* sparks_job =
    "--kernel sparks.cl --global 49152 --arg buffer:float4:49152:5000,0,0,1 --arg "
    "buffer:float4:49152 "
    "--arg buffer:float2:49152:ramp=0,0.00001 ";

// Sums that no launch may be missing from, or be in the wrong order for.
constexpr const char* relay_source = R"(// @define N 48
// @Global N
//   @arg now=buffer:float2:N
// @arg next=buffer:float2:N
// @arg log = buffer:int:4
// @arg seconds=time
// @arg frame=frame
// @arg turn=turn
// @slider lift 2 0 9 How far
// @start begin
// @step Shift times = 3 swap=now, next
// @step note global=1 slot=0
// @step note global=1 slot=1 now=next
// @draw now
kernel void begin(global float2* now) { now[get_global_id(0)] = (float2)(get_global_id(0), 0); }
kernel void Shift(global const float2* now, global float2* next, int lift, uint turn, float seconds) {
  const int i = get_global_id(0);
  next[i] = now[(i + 1) % N] + (float2)(0, lift * turn + rint(60 * seconds));
}
kernel void note(global const float2* now, global int* log, int slot, int frame) {
  log[slot] = now[0].x;
  log[2] += frame;
}
)";

class JobScenes : public JobTest {
 protected:
  Json watch(const std::string& arguments, const std::string& prefix = "") const {
    return report(off_screen + arguments, prefix);
  }

  template <class Number>
  std::vector<Number> saved(const std::string& name) const {
    const std::string bytes = read_text(file(name));
    const std::string_view data = parse_npy(bytes).data;
    std::vector<Number> numbers(data.size() / sizeof(Number));
    std::memcpy(numbers.data(), data.data(), data.size());
    return numbers;
  }

  void write_quarters(const std::string& name) const {
    // From the bottom: blue and white, then red and green.
    write_file(file(name),
               encode_png({{2, 2}, {0, 0, 255, 255, 255, 255, 255, 0, 0, 0, 255, 0}}, "{}"));
  }

  std::array<int, 3> pixel(const std::string& name, int x, int y) const {
    const Picture picture = read_png(file(name));
    const uint8_t* at = &picture.rgb.at(3 * static_cast<size_t>(y * picture.size.width + x));
    return {at[0], at[1], at[2]};
  }
};

// It shares no code with the window's way of launching.
std::vector<float> plain_host_positions(int launches) {
  constexpr size_t count = 49152;
  const cl::Device device = list_devices().at(0).handle;
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  const cl::Program program(context, read_text(FIXTURES "/kernels/sparks.cl"));
  program.build();  // the constructor would ask for OpenCL C 2.0, which PoCL 6 refuses
  std::vector<float> out(4 * count), velocity(4 * count), life(2 * count);
  for (size_t i = 0; i < count; ++i) std::tie(out[4 * i], out[4 * i + 3]) = std::pair(5000, 1);
  for (size_t i = 0; i < life.size(); ++i)
    life[i] = static_cast<float>(0.00001 * static_cast<double>(i));
  cl::Kernel kernel(program, "particle");
  std::vector<cl::Buffer> buffers;
  for (std::vector<float>* data : {&out, &velocity, &life}) {
    buffers.emplace_back(context, CL_MEM_COPY_HOST_PTR, 4 * data->size(), data->data());
    kernel.setArg(static_cast<cl_uint>(buffers.size() - 1), buffers.back());
  }
  while (launches-- > 0) queue.enqueueNDRangeKernel(kernel, cl::NullRange, count, 128);
  queue.enqueueReadBuffer(buffers[0], CL_TRUE, 0, 4 * out.size(), out.data());
  return out;
}

TEST_F(JobScenes, RunsAKernelAsAPlainHostWouldAndFitsTheCameraToIt) {
  const Json run = watch(fmt::format(
      "{} --entry particle --draw out --frames 50 --save-output out=o.npy --screenshot s.png",
      sparks_job));
  EXPECT_TRUE(saved<float>("o.npy") == plain_host_positions(50));
  EXPECT_EQ(run["kernels"][0]["name"], "particle");
  EXPECT_GT(run["coverage"]["particles_on_screen"], 48000);
  EXPECT_GT(run["coverage"]["lit_pixels"], 3000);

  expect_refused({{"--config s.png", "run it with --trust"}}, off_screen);
  EXPECT_TRUE(has(embers("--config s.png --print-kernel").out, "left.x -= 0.05f"));
  std::filesystem::remove(file("sparks.cl"));
  watch(
      "--config s.png --trust --frames 50 --save-output out=again.npy --screenshot bare.png "
      "--share-source off");
  EXPECT_TRUE(read_text(file("again.npy")) == read_text(file("o.npy")));
  EXPECT_FALSE(load_carried_kernel(file("bare.png")));
}

TEST_F(JobScenes, EachPathDrawsTheArgumentItselfAndKeepsIt) {
  const std::vector<float> right = plain_host_positions(30);
  const std::string job =
      fmt::format("{} --heat life.x:0,1 --frames 30 --save-output out=o.npy ", sparks_job);
  watch(job + "--screenshot splat.png");
  for (const std::string path : {"gl-sharing", "mapped", "copy"}) {
    const Json run =
        watch(fmt::format("{} --renderer points --screenshot p.png --interop {}", job, path),
              stand_in("", {"sharing_driver"}));
    EXPECT_TRUE(saved<float>("o.npy") == right) << path;
    EXPECT_EQ(run["kernels"].size(), 1U) << "no kernel copies the points";
    EXPECT_LT(mean_difference(read_png(file("p.png")), read_png(file("splat.png"))), 0.5) << path;
  }
}

TEST_F(JobScenes, AGpusKernelsGiveTheSamePicture) {
  const std::string gpu =
      "POCL_DEVICES='pthread pthread' " + stand_in("shared-memory", {"other_machines"});
  write_file(file("tiled.json"), R"({"scene": "job", "items_per_work_item": 16})");
  for (const char* look : {"--heat life.x:0,1", "--heat life.x:0,1 --config tiled.json",
                           "--colour velocity:-600,600 --trails 1 --point-size 3"}) {
    const std::string job =
        fmt::format("{} --glow 0 --frames 30 {} --screenshot ", sparks_job, look);
    watch(job + "cpu.png");
    const Json run = watch(job + "gpu.png", gpu);
    EXPECT_EQ(run["kernels"][2]["name"], "clear") << "it adds by atomics";
    EXPECT_LT(mean_difference(read_png(file("gpu.png")), read_png(file("cpu.png"))), 0.5) << look;
  }
}

TEST_F(JobScenes, CommentsDeclareStepsThatSwapRepeatAndAreFed) {
  write_file(file("relay.cl"), relay_source);
  const auto expect_relay = [&](const std::string& arguments, int lift) {
    const Json run = watch(arguments +
                           " --frames 5 --screenshot s.png --renderer points --save-output "
                           "now=n.npy --save-output log=l.npy");
    const std::vector<float> now = saved<float>("n.npy");
    for (size_t i = 0; i < 48; ++i) {
      EXPECT_EQ(now.at(2 * i), (i + 15) % 48);
      EXPECT_EQ(now.at(2 * i + 1), 5 * lift * (0 + 1 + 2) + 3 * (0 + 1 + 2 + 3 + 4));
    }
    EXPECT_EQ(saved<int>("l.npy"), (std::vector{15, 14, 2 * (0 + 1 + 2 + 3 + 4), 0}));
    EXPECT_EQ(run["kernels"][2]["name"], "note_2");
    EXPECT_EQ(run["coverage"]["particles_on_screen"], 48);
  };
  expect_relay("--kernel relay.cl --save-job r.json", 2);
  expect_relay("--job r.json --set lift=7", 7);
}

TEST_F(JobScenes, OneStepIsSweptWithTheDataThatItMeets) {
  write_file(file("relay.cl"), relay_source);
  const Json swept = report(
      "sweep --kernel relay.cl --entry Shift --seconds 0.05 --save-output next=n.npy", up_to_8);
  EXPECT_EQ(swept["kernel"], "Shift");
  EXPECT_EQ(saved<float>("n.npy").at(0), (60 * 3 + 1) % 48);
  expect_refused({{"sweep --kernel relay.cl", "Shift, note"}}, "");
}

TEST_F(JobScenes, APictureGoesInAndComesOutTheRightWayUp) {
  write_quarters("Logo.PNG");
  write_file(file("copy.cl"), R"(// @global 8x8
// @arg from=buffer:float4:8x8:@Logo.PNG
// @arg to=image:bgra/unorm_int8:8x8
kernel void copy(global const float4* from, write_only image2d_t to) {
  write_imagef(to, (int2)(get_global_id(0), get_global_id(1)), from[8 * get_global_id(1) + get_global_id(0)]);
}
)");
  watch("--kernel copy.cl --frames 1 --screenshot s.png --local-size 4x2");
  std::filesystem::remove(file("Logo.PNG"));
  const Json run = watch("--config s.png --trust --frames 1 --screenshot again.png");
  EXPECT_EQ(run["kernels"][0]["local_size"], "4x2");
  EXPECT_EQ(pixel("again.png", 110, 40), (std::array{255, 0, 0}));
  EXPECT_EQ(pixel("again.png", 210, 40), (std::array{0, 255, 0}));
  EXPECT_EQ(pixel("again.png", 110, 140), (std::array{0, 0, 255}));
  EXPECT_LT(pixel("again.png", 20, 90)[2], 10);
}

TEST_F(JobScenes, AStrayAccessIsCaughtWithItsLine) {
  write_file(file("k.cl"), R"(// @global 64
// @arg p=buffer:float2:64
// @slider reach 0 0 9
kernel void run(global float2* p, int reach) {
  p[get_global_id(0)].x +=
      p[get_global_id(0) + reach].y;
}
)");
  expect_refused({{"", "sliders at their most: it reads past the end of 'p' at k.cl:6"}},
                 off_screen + std::string("--kernel k.cl "));
}

TEST_F(JobScenes, AHangOrALateFaultIsCaughtWithItsLine) {
  write_file(file("k.cl"), R"(// @global 64
// @arg p=buffer:float2:64
// @arg frame=frame
kernel void late(global float2* p, int frame) { p[get_global_id(0) + frame / 7].x = 1; }
kernel void endless(global volatile float2* p, int frame) {
  while (p[0].y < 1) p[get_global_id(0)].x += 1;
}
kernel void tiled(global float2* p, int frame) {
  local float tile[16];
  tile[get_local_id(0)] = frame;
  barrier(CLK_LOCAL_MEM_FENCE);
  p[get_global_id(0)].x = tile[0];
}
)");
  write_file(file("broken.cl"),
             "// @global 4\nkernel void run(global float2* p) {\n  p[0] = q;\n}\n");
  expect_refused({{"k.cl --entry late", "in frame 7: it writes past the end of 'p' at k.cl:4"},
                  {"k.cl --entry endless --time-limit 0.2", "in the loop at k.cl:6"},
                  {"k.cl --entry tiled", "local memory of a fixed size"},
                  {"k.cl --entry tiled --local-size 32", "'tile' at k.cl:10"},
                  {"k.cl --entry tiled --local-size 24", "must divide"},
                  {"broken.cl", "broken.cl:3"}},
                 off_screen + std::string("--kernel "));
  watch("--kernel k.cl --entry tiled --local-size 16 --frames 1");
  const Outcome unprobed =
      embers(off_screen + std::string("--kernel k.cl --entry late"), without_clang());
  EXPECT_TRUE(has(unprobed.err, "writes past the end of 'p' in frame 7"));
}

TEST_F(JobScenes, ALocalSizeThatChangesTheResultsIsRefused) {
  write_file(file("k.cl"), R"(// @global 1024
// @arg p=buffer:float2:1024:random
// @arg pull=buffer:float2:1024:100,100
// @draw p
kernel void tiled(global const float2* p, global float2* pull) {
  local float2 tile[64];
  float2 sum = 0;
  for (int first = 0; first < 1024; first += TURN) {
    tile[get_local_id(0)] = p[first + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < TURN; ++j) sum += tile[j] - p[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  pull[get_global_id(0)] += 0.001f * sum;
}
kernel void grouped(global const float2* p, global float2* pull) {
  pull[get_global_id(0)] = p[get_group_id(0)];
}
)");
  write_file(file("half.json"), R"({"scene": "job", "local_size": 32})");
  const std::string halved = "--kernel k.cl --step 'tiled local=64' --config half.json --frames 1 ";
  expect_refused({{halved + "-D TURN=64", "other values into 'pull' at local size 32 than at 64"},
                  {"--kernel k.cl --entry grouped -D TURN=64", "at local size 128 than at 256"}},
                 off_screen);
  EXPECT_EQ(watch(halved + "-D 'TURN=(int)get_local_size(0)'")["resolved"]["local_size"], 32);
}

TEST_F(JobScenes, ASavedJobKeepsItsSliders) {
  write_file(file("k.cl"), relay_source);
  watch("--kernel k.cl --set lift=7 --frames 2 --save-job j.json --save-output now=set.npy");
  watch("--job j.json --frames 2 --save-output now=saved.npy");
  watch("--kernel k.cl --frames 2 --save-output now=usual.npy");
  EXPECT_EQ(saved<float>("saved.npy"), saved<float>("set.npy"));
  EXPECT_NE(saved<float>("saved.npy"), saved<float>("usual.npy"));
}

TEST_F(JobScenes, AMistakeInTheCommentsOrTheFlagsIsNamed) {
  for (const auto& [line, cause] :
       {std::pair{"@trail 5", "k.cl:2: @trail: it is not a declaration. Did you mean '@trails'"},
        {"@wobble", "@arg, @define"},
        {"@spares 2", "for a file with spawn()"},
        {"@global 8", "declared twice"},
        {"@step run swap=a", "two arguments"},
        {"@step run times=4096\n// @repeat 2", "8192 launches"},
        {"@step run global=", "the step 'run global='"},
        {"@slider a 5 0 1", "k.cl:2: @slider: a starts at 5"},
        {"@heat a\n// @colour b", "Keep one"}}) {
    write_file(file("k.cl"), fmt::format("// @global 4\n// {}\nkernel void run() {{}}\n", line));
    expect_refused({{"--kernel k.cl", cause}}, off_screen);
  }
  write_file(file("k.cl"), "// @draw a\n" + scene_of(""));
  expect_refused({{"--kernel k.cl", "has @global"},
                  {"--kernel sparks.cl --global 4 --particles 9", "is for a scene"},
                  {"--kernel sparks.cl --global 4 --save-state s.csv", "--save-output"},
                  {"--trust", "given with --config"}},
                 off_screen);
}

TEST_F(JobScenes, WithNoArgumentsItSuggestsThem) {
  expect_refused(
      {{"--kernel sparks.cl --global 64 --draw out", "--arg life=buffer:float2:64:random"}},
      off_screen);
}

TEST_F(JobScenes, AScreenshotsKernelOfFormat1Opens) {
  const auto carried = load_carried_kernel(FIXTURES "/format1-kernel.png");
  ASSERT_TRUE(carried && carried->job);
  const CarriedKernel& found = carried.value();
  EXPECT_TRUE(has(found.text(""), "--arg 'from=buffer:uchar4:2x2:@logo.png'"));
  EXPECT_TRUE(is_png(read_text(found.kernel->data_file("logo.png"))));
  std::string bytes = read_text(FIXTURES "/format1-kernel.png");
  bytes[bytes.rfind("kernel void")] = 'K';
  write_file(file("changed.png"), bytes);
  EXPECT_THROW(load_carried_kernel(file("changed.png")), InputError);
}

TEST_F(JobScenes, TheExamplesAreShortAndShowSomething) {
  for (const std::string name : {"flock", "cloth", "slime", "burst"}) {
    const std::string path = fmt::format("{}/{}.cl", EXAMPLES, name);
    EXPECT_LT(std::ranges::count(read_text(path), '\n'), 100) << name;
    const Json run = watch(fmt::format("--kernel '{}' --frames 60 --screenshot s.png", path));
    EXPECT_FALSE(has_warning(run, "not-finite")) << name;
    EXPECT_GT(mean_brightness(read_png(file("s.png")), {130, 70, 190, 110}), 25) << name;
  }
}

TEST_F(JobScenes, ThreeFunctionsGetAPictureColoursAndEndlessLives) {
  write_quarters("logo.png");
  write_file(file("k.cl"), R"(// @picture logo.png
// @color dye
// @rebirth off
// @spares 1
// @floor off
// @glow 0
// @camera 0,0,3,0,0,0
Particle spawn(Birth birth, Parameters scene) {
  return particle_of((float3)(2 * birth.spot - 1, 0) * picture_aspect(scene), 0);
}
Particle advance(Particle p, Parameters scene, Mouse mouse) { p.vz = p.spare[0] += 1e-3f; return p; }
float3 dye(Particle p, float age, Parameters scene) { return picture_at(scene, p.x / 2 + 0.5f, p.y / 2 + 0.5f).xyz; }
)");
  watch(
      "--kernel k.cl --particles 100k --set lifetime=240 --frames 250 --screenshot s.png "
      "--save-state s.csv");
  const auto is_mostly = [&](int x, int y, size_t channel) {
    const std::array<int, 3> shown = pixel("s.png", x, y);
    return shown.at(channel) > 200 && shown[0] + shown[1] + shown[2] < shown.at(channel) + 40;
  };
  EXPECT_TRUE(is_mostly(120, 50, 0) && is_mostly(200, 50, 1) && is_mostly(120, 130, 2));
  const std::string rows = read_text(file("s.csv"));
  for (const size_t row : {1, 50'000, 100'000})
    EXPECT_NEAR(std::stod(std::string(split(split(rows, '\n').at(row), ',').at(5))), 0.251, 1e-4);
}

TEST_F(JobScenes, AFileCanAskForShadowsAndAnAperture) {
  const std::string ball = R"(// @global 20000
// @arg out=buffer:float4:20000:random=-1,1
// @draw out
kernel void still(global float4* out) { out[get_global_id(0)].w = 1.0f; }
// @camera 0,0,6,0,0,0
// @shadow 8
// @aperture 1
)";
  const auto left_over_right = [&](const char* sun) {
    write_file(file("lit.cl"), ball + sun);
    report(
        "--headless --size 480x270 --frames 2 --diagnose off --kernel lit.cl --ui none "
        "--screenshot lit.png");
    const Picture picture = read_png(file("lit.png"));
    return mean_brightness(picture, {185, 110, 205, 160}) /
           mean_brightness(picture, {275, 110, 295, 160});
  };
  EXPECT_GT(left_over_right("// @sun -90,0\n"), 1.5);
  EXPECT_LT(left_over_right("// @sun 90,0\n"), 1 / 1.5);
}

TEST_F(JobScenes, ATrailFadesInItsTimeAndAPointHasItsWidth) {
  // One point, which goes two pixels to the right in each frame.
  write_file(file("k.cl"), R"(// @global 1
// @arg p=buffer:float2:1
// @arg frame=frame
// @camera 0,0,234,0,0,0
// @palette #fff #fff
// @glow 0
kernel void run(global float2* p, int frame) { p[0] = (float2)(2 * frame - 59.5f, -0.5f); }
)");
  const auto light = [&](int x, int y) {
    const auto unmapped = [](double shown) { return shown * shown / (255 * 255 - shown * shown); };
    return unmapped(pixel("s.png", x, y)[1]) - unmapped(pixel("s.png", 10, y)[1]);
  };
  watch("--kernel k.cl --frames 31 --point-size 8 --exposure 4 --screenshot s.png");
  EXPECT_NEAR(light(164, 90) / light(160, 90), 0.5, 0.05);
  EXPECT_NEAR(light(160, 86) / light(160, 90), 0.5, 0.05);
  EXPECT_LT(light(140, 90), 0.001);
  watch("--kernel k.cl --frames 31 --point-size 1 --trails 1 --exposure 4 --screenshot s.png");
  EXPECT_NEAR(light(140, 90) / light(160, 90), std::pow(0.002, 10 / 60.0), 0.04);
  expect_refused({{"--kernel k.cl --trails 1 --renderer points", "splat or auto"},
                  {"--scene fluid --trails 1", "no trails"}},
                 off_screen);
}

TEST(JobDrawing, FindsTheNumbersThatWereMeant) {
  Job job{std::make_shared<KernelFile>(expand_kernel("k.cl", R"(
typedef struct { int id; float3 place; float mass; } Body;
typedef struct { float charge, x, y; } Ion;
kernel void run(global Body* bodies, global Ion* ions, global float* flat, global const float4* more, global uint* packed, global float* field) {})",
                                                     {}))};
  job.global = "4x3";
  job.arguments = {"buffer:auto:6",   "buffer:auto:6", "buffer:float:18",
                   "buffer:float:24", "buffer:uint:6", "buffer:float:12"};
  const ClContext context(list_devices().at(0));
  const auto drawn = [&](const std::string& draw, const std::string& heat = "",
                         const std::string& colour = "") -> std::string {
    std::tie(job.draw, job.heat, job.colour) = std::tie(draw, heat, colour);
    const StepProgram program(context, job);
    try {
      const Drawing drawing = drawing_of(program, StepMemory(context, program).memory);
      std::string text = drawing.is_picture()
                             ? fmt::format("{}x{}", drawing.picture.width, drawing.picture.height)
                             : std::to_string(drawing.count);
      for (const DrawnNumbers* numbers : {&drawing.position, &drawing.tint}) {
        text += " |";
        for (const DrawnNumber& number : *numbers)
          text += fmt::format(" {}:{}/{}", number.place, number.offset, number.stride);
      }
      return text;
    } catch (const InputError& error) {
      return error.what();
    }
  };
  EXPECT_EQ(drawn("", "bodies.mass"), "6 | 0:16/48 0:20/48 0:24/48 | 0:32/48");
  EXPECT_EQ(drawn("bodies.place.xz"), "6 | 0:16/48 0:24/48 |");
  EXPECT_EQ(drawn("ions", "more.w"), "6 | 1:4/12 1:8/12 | 3:12/16");
  EXPECT_EQ(drawn("flat:3", "", "packed:bgra"), "6 | 2:0/12 2:4/12 2:8/12 | 4:2/4 4:1/4 4:0/4");
  EXPECT_EQ(drawn("field, flat"), "12 | 5:0/4 2:0/4 |");
  EXPECT_EQ(drawn("field"), "4x3 | | 5:0/4");
  EXPECT_EQ(drawn("more:3x2"), "3x2 | | 3:0/16 3:4/16 3:8/16");
  EXPECT_TRUE(has(drawn("flat"), "flat:3"));
  EXPECT_TRUE(has(drawn("bodies.speed"), ".id, .place, .mass"));
  EXPECT_TRUE(has(drawn("flat:2", "more"), "it has 6 elements, and 9 are drawn"));
  EXPECT_TRUE(has(drawn("more:3x3"), "make no picture"));
}

TEST(JobView, HoldsTheBulkAtAnyScaleAndThenRests) {
  for (const float scale : {1e-9F, 1.0F, 1e15F}) {
    std::vector<glm::vec4> cloud{{NAN, 0, 0, 0}, {1e4F * scale, 0, 0, 0}};
    for (int i = 0; i < 1000; ++i)
      cloud.emplace_back(scale * glm::vec4(7 + i % 10, i / 10 % 10, i / 100, 0));
    ViewFit fit;
    fit.add(cloud, 0.01, 0);
    const Camera camera(fit.pose(), {1280, 720}, 384);
    glm::vec2 low(1e9F), high(-1e9F);
    for (const glm::vec4& point : std::span(cloud).subspan(2)) {
      const glm::vec2 at = camera.pixel_of(point).value_or(glm::vec2(-1));
      std::tie(low, high) = std::pair(glm::min(low, at), glm::max(high, at));
    }
    EXPECT_TRUE(low.x > 384 && low.y > 0 && high.x < 1280 && high.y < 720 && high.y - low.y > 450)
        << scale;
    const CameraPose before = fit.pose();
    for (glm::vec4& point : cloud) point.y += 0.05F * scale;
    fit.add(cloud, 0.01, 40);
    fit.ease();
    EXPECT_NEAR(fit.pose().target[1] / before.target[1], 1, 1e-9);
  }
}

TEST(JobView, KeepsUpWithACloudThatDrifts) {
  ViewFit fit;
  for (int step = 0; step < 300; ++step) {
    const double bottom = step / 3.0;
    const std::vector<glm::vec4> cloud{{0, bottom, 0, 0}, {9, bottom + 9, 0, 0}};
    if (step <= 32 || step % 8 == 0) fit.add(cloud, 0, step);
    fit.ease();
    const Camera camera(fit.pose(), {1280, 720}, 0);
    EXPECT_TRUE(step <= 30 || camera.pixel_of(cloud.back()).value().y < 720) << step;
  }
}

TEST_F(Window, AJobIsTunedReloadedAndExplained) {
  const std::string source = R"(// @global 96x64
// @arg p=buffer:float2:96*64:random
// @draw p
// @local-size 32x4
kernel void run(global float2* p) {
  local float tile[256];
  tile[get_local_id(1) * get_local_size(0) + get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int i = get_global_id(1) * 96 + get_global_id(0);
  p[i].x += tile[0] + pow(p[i].y, 2.0f) * 1e-3f;
}
)";
  const auto edited = [&](const std::string& from, const std::string& to) {
    std::string text = source;
    write_file(file("k.cl"), text.replace(text.find(from), from.size(), to));
  };
  edited("p[i].x", "p[i].x");
  start_job("--kernel k.cl --renderer points", stand_in("", {"sharing_driver"}));
  EXPECT_EQ(press("bracketright")["kernels"][0]["local_size"], "32x8");
  EXPECT_EQ(press("bracketright")["kernels"][0]["local_size"], "32x8");
  await_log("past the end of 'tile' at k.cl:7");
  EXPECT_EQ(press("d")["resolved"]["build"], "debug");
  press("d");

  edited("p[i].x", "p[i + 1].x");
  await_log("past the end of 'p' at k.cl:10");
  const Json before = look();
  edited("1e-3f", "2e-3f");
  await_log("Reloaded k.cl");
  EXPECT_GT(look()["physics"]["time_s"], before["physics"]["time_s"]) << "its buffers are kept";

  EXPECT_EQ(press("1")["settings"]["scene"], "fountain");
  EXPECT_EQ(press("6")["settings"]["scene"], "job");
  xdotool("key 5 sleep 0.3 key 6");  // while that scene is being built
  EXPECT_EQ(look()["settings"]["scene"], "job");
  xdotool("key s");
  wait_until([&] { return look().contains("sweeps"); });
  EXPECT_LE(look()["sweeps"][0]["best"], 256);
  xdotool("key e");
  wait_until([&] { return look().contains("explanation"); });
  EXPECT_TRUE(has(look()["explanation"].dump(), "slow-math"));
  finish("xdotool key Escape sleep 1 key Escape");
}

TEST_F(Window, AScreenshotsKernelRunsOnlyAfterAYes) {
  start_job("--config " FIXTURES "/format1-kernel.png");
  EXPECT_TRUE(look()["kernel_file"].is_null());
  click(1000, 74);
  await_log("Loaded k.cl");
  EXPECT_EQ(look()["settings"]["scene"], "job");
  finish();
}

}  // namespace
}  // namespace embers::test
