// Presets, palettes and sparks, and what a user's kernel may declare and see.
#include <fmt/format.h>

#include <set>

#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "demo/scenes/user_kernel.hpp"
#include "demo/window/file_loader.hpp"
#include "support/program.hpp"
#include "support/rig.hpp"

namespace embers::test {
namespace {

using OwnScene = ProgramTest;

// In a saved state, one particle's x, y, z, vx, vy and vz.
std::vector<double> saved_particle(const std::string& rows, size_t index) {
  std::vector<double> values;
  for (const std::string_view field : split(split(rows, '\n').at(index + 1), ','))
    values.push_back(std::stod(std::string(field)));
  return values;
}

TEST_F(OwnScene, AStepSeesItsSlidersTimeIndexAgeRandomNumbersAndSpares) {
  write_file(
      file("mine.cl"),
      "\xEF\xBB\xBF  //  @SLIDER Lift\t2.5f 0 9  How high\r\n// @spares 2 // a, b\r\n// @param is "
      "Doxygen's\r\n// @set lifetime=250\n" +
          scene_of("p.spare[1] = 100",
                   "p.spare[1] += 1; p.x = scene.index; p.y = scene.Lift + scene.count; p.z "
                   "= scene.time; p.vx = scene.age * 250;"
                   "p.vy = next_random(&scene.random); p.vz = p.spare[1]"));
  const auto run = [&](const std::string& more) {
    const Json physics =
        headless("--kernel mine.cl --particles 1000 --save-state s.csv " + more)["physics"];
    return std::pair(physics, read_text(file("s.csv")));
  };
  const auto [physics, rows] = run("--frames 30 --set lift=7");
  EXPECT_EQ(physics["Lift"], 7);
  EXPECT_EQ(physics["time_s"], 0.5);
  const std::string later = run("--frames 31").second;
  std::set<double> chances;
  for (size_t i = 0; i < 1000; i += 37) {
    const std::vector<double> p = saved_particle(rows, i);
    EXPECT_EQ(p[0], i);
    EXPECT_EQ(p[1], 1007);
    EXPECT_NEAR(p[2], 0.5, 1e-6);
    EXPECT_NEAR(p[3], (i / 4 + 30) % 250, 1e-3);
    EXPECT_NEAR(p[5] - p[3], 101, 1e-3) << "a spare counts the steps of a life";
    EXPECT_EQ(saved_particle(later, i)[1], 1002.5);
    EXPECT_TRUE(chances.insert(p[4]).second && chances.insert(saved_particle(later, i)[4]).second);
  }
  EXPECT_TRUE(*chances.begin() >= 0 && *chances.begin() < 0.2 && *chances.rbegin() > 0.8 &&
              *chances.rbegin() < 1);
}

TEST_F(OwnScene, ABadDeclarationIsNamed) {
  for (const auto& [line, cause] : {std::pair{"@slider a 1 2", "mine.cl:2: @slider: write it as"},
                                    {"@slider a 5 0 1", "VALUE LEAST MOST"},
                                    {"@slider time 1 0 2", "'time' is taken"},
                                    {"@slider lifetime 1 0 2", "has a 'lifetime' of its own"},
                                    {"@palette #12 #fff", "'#12' is not a colour"},
                                    {"@spares 5", "@spares"},
                                    {"@pallete ice", "Did you mean '@palette'"},
                                    {"@trials 5", "Choose from: @slider, @colour"},
                                    {"@colour nothing", "name a function"},
                                    {"@slider half 1 0 2", "'half' is taken"},
                                    {"@set nonesuch=1", "mine.cl: @set: 'nonesuch'"}}) {
    write_file(file("mine.cl"), fmt::format("\n// {}\n{}", line, scene_of("")));
    expect_refused({{"--kernel mine.cl", cause}}, "--headless ");
  }
}

TEST_F(OwnScene, ThePaletteIsTheFilesUnlessAFlagGivesOne) {
  write_file(file("mine.cl"), "// @palette #0f0, #00FF00\n" + edited_kernel(""));
  const auto strongest_channel = [&](const std::string& more) {
    headless("--kernel mine.cl --ui none --screenshot s.png " + more);
    std::array<uint64_t, 3> sums{};
    const Picture picture = read_png(file("s.png"));
    for (size_t i = 0; i < picture.rgb.size(); ++i) sums.at(i % 3) += picture.rgb[i];
    return std::ranges::max_element(sums) - sums.begin();
  };
  EXPECT_EQ(strongest_channel(""), 1);
  EXPECT_EQ(strongest_channel("--palette ICE"), 2);
}

TEST_F(OwnScene, ABlankPictureIsExplained) {
  write_file(file("nan.cl"), scene_of("", "p.x = sqrt(-scene.speed)"));
  write_file(file("far.cl"), scene_of("p.y = 900"));
  EXPECT_TRUE(has_warning(headless("--kernel nan.cl"), "not-finite"));
  EXPECT_TRUE(has_warning(headless("--kernel far.cl"), "out-of-view"));
}

TEST_F(OwnScene, TheExamplesShowTheirParticles) {
  for (const auto& entry : std::filesystem::directory_iterator(EXAMPLES)) {
    if (entry.path().extension() != ".cl") continue;
    if (declares_launch(load_kernel_file(entry.path()))) continue;  // job_scene_test has those
    const Json run = headless(fmt::format("--kernel '{}' --ui none", entry.path().string()));
    EXPECT_GT(run["coverage"]["particles_on_screen"], 18000) << entry.path();
    EXPECT_GT(run["coverage"]["lit_pixels"], 3000) << entry.path();
  }
}

TEST_F(OwnScene, ADroppedKernelFindsItsSceneAndADroppedScreenshotItsSettings) {
  Settings draft;
  const Status status;
  FileLoader loader(built_in_scenes(), draft, false);
  for (const Scene* scene : built_in_scenes()) {
    write_file(file("mine.CL"), printable_kernel(*scene));
    loader.open(file("mine.CL"), draft, status);
    ASSERT_TRUE(loader.poll(draft, status));
    EXPECT_EQ(draft.scene, scene->name);
    EXPECT_EQ(draft.kernel->name(), "mine.CL");
  }
  headless("--preset lotus --local-size 16 --screenshot s.png");
  loader.open(file("s.png"), draft, status);
  EXPECT_EQ(draft.preset, "lotus");
  EXPECT_EQ(draft.local_size, 16U);
  EXPECT_EQ(draft.size, Settings().size);
  EXPECT_FALSE(draft.kernel);
  EXPECT_THROW(loader.open(file("notes.txt"), draft, status), InputError);
}

TEST(Presets, EachDiffersAndSetWinsOverIt) {
  for (const Scene* scene : built_in_scenes()) {
    std::set<std::vector<double>> values;
    std::set<std::string_view> palettes;
    for (const Preset& preset : scene->presets) {
      Settings settings{.preset = std::string(preset.name)};
      values.insert(scene->parameter_values(settings));
      palettes.insert(preset.palette);
      const std::string name = scene->name == "fluid" ? "obstacle" : "speed_colour";
      settings.parameters[name] = 0.125;
      EXPECT_EQ(scene->parameter_values(settings)[scene->parameter_index(name)], 0.125);
    }
    EXPECT_GE(scene->presets.size(), 4U) << scene->name;
    EXPECT_EQ(values.size(), scene->presets.size()) << scene->name;
    EXPECT_EQ(palettes.size(), scene->presets.size()) << scene->name;
    EXPECT_THROW(scene->preset("nonesuch"), InputError);
  }
}

TEST(Sparks, AreDistinctParticlesAtTheMomentThatIsShown) {
  Rig rig({.particles = 5003,
           .scene_source = scene_of("p.x = scene.index / 8192.0f; p.y = 2; p.vy = 60", "", "p.x"),
           .sparks = true});
  rig.look_from({0, 0, 20, {0, 1, 0}});
  rig.input.lead_steps = -0.25F;
  rig.step();
  const auto words = rig.vertices();
  const size_t sparks = rig.simulation.sparks();
  ASSERT_EQ(words.size(), 5003 + 4 * sparks);
  const float scale = rig.input.pixels_per_metre;
  // The sparks, which rise, and then their reflections, which sink.
  for (const size_t image : {0, 1}) {
    const float up = image == 0 ? 1 : -1;
    float last = -1;
    for (size_t n = 0; n < sparks; ++n) {
      const size_t first = 5003 + 2 * (image * sparks + n);
      const auto [column, row, rightwards, upwards] = words[first];
      const auto [radius, radii, x, brightness] = words[first + 1];  // its heat is its x
      EXPECT_GT(x, last);
      last = x;
      EXPECT_NEAR(column, 160 + x * scale, 0.01);
      EXPECT_NEAR(row, 90 + (up * 1.75 - 1) * scale, 0.01);
      EXPECT_NEAR(rightwards, 0, 1e-4);
      EXPECT_NEAR(upwards, up, 1e-4);
      EXPECT_NEAR(radius * radii, 0.12 * 180, 0.01) << "as long as a streak may be";
      EXPECT_GT(brightness, 0);
    }
    EXPECT_GT(last * 8192, 4900);
  }
}

}  // namespace
}  // namespace embers::test
