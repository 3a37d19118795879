// The same results wherever and however Embers is started.
#include <fmt/format.h>

#include <regex>

#include "base/files/output_file.hpp"
#include "base/text.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

using Anywhere = ProgramTest;

constexpr const char* small_run =
    "--headless --size 160x90 --particles 1009 --frames 8 --diagnose off ";

TEST_F(Anywhere, AKernelWithABomAndCrlfGivesTheSameParticles) {
  const std::string kernel_text = "#include \"lift.h\"\n" + edited_kernel("p.vy += LIFT;");
  const std::string header = "#define LIFT \\\n  0.25f\n";
  const auto state_from = [&](const auto& saved) {
    write_file(file("k.cl"), saved(kernel_text));
    write_file(file("lift.h"), saved(header));
    report(std::string(small_run) + "--kernel k.cl --save-state s.csv");
    return read_text(file("s.csv"));
  };
  EXPECT_TRUE(state_from([](const std::string& text) { return text; }) ==
              state_from([](const std::string& text) {
                return "\xEF\xBB\xBF" + std::regex_replace(text, std::regex("\n"), "\r\n");
              }));
}

TEST_F(Anywhere, SpacesAccentsAndADecimalCommaChangeNothing) {
  if (shell("localedef -i de_DE -f UTF-8 ../de_DE.UTF-8").status != 0)
    GTEST_SKIP() << "the sources of locales are not installed";
  const std::string german = "LOCPATH=$PWD/.. LC_ALL=de_DE.UTF-8";
  ASSERT_EQ(shell(german + " env printf %.1f 1").out, "1,0");

  const auto run_in = [&](const std::string& folder, const std::string& prefix) {
    std::filesystem::create_directory(file(folder));
    write_file(file(folder) / "s.json",
               R"({"set": {"drag": 0.25}, "exposure": "0.5", "ui": "none"})");
    write_file(file(folder) / "drift.h", "#define DRIFT 0.125f\n");
    write_file(file(folder) / "k.cl", "#include \"drift.h\"\n" + edited_kernel("p.vx += DRIFT;"));
    return report(fmt::format("{0} --glow 1.5 --config '{1}/s.json' --kernel '{1}/k.cl' --csv "
                              "'{1}/t.csv' --trace '{1}/t.json' "
                              "--screenshot '{1}/s.png' --save-state '{1}/s.csv'",
                              small_run, folder),
                  fmt::format("XDG_CACHE_HOME=\"$PWD/{}\" {}", folder, prefix));
  };
  const std::string odd = "Mes données (été) 粒子";
  EXPECT_EQ(run_in(odd, german)["settings"], run_in("plain", "LC_ALL=C")["settings"]);
  EXPECT_TRUE(read_text(file(odd) / "s.csv") == read_text(file("plain/s.csv")));
  EXPECT_EQ(mean_difference(read_png(file(odd) / "s.png"), read_png(file("plain/s.png"))), 0);
  EXPECT_TRUE(Json::accept(read_text(file(odd) / "t.json")));
  const auto commas = [&](const std::string& folder) {
    return std::ranges::count(read_text(file(folder) / "t.csv"), ',');
  };
  EXPECT_EQ(commas(odd), commas("plain"));
}

TEST_F(Anywhere, FilesOfFormat1RunAndCompare) {
  for (const char* name : {"settings.json", "report.json", "screenshot.png"}) {
    const Json result = report(fmt::format(
        "--headless --frames 12 --diagnose off --config '{}/format1-{}'", FIXTURES, name));
    EXPECT_EQ(result["resolved"]["particles"], 5000) << name;
    write_file(file("now.json"), result.dump());
  }
  EXPECT_FALSE(report("compare now.json '" FIXTURES "/format1-screenshot.png'")["timings"].empty());

  // Scripts were written against these keys.
  const Json old = Json::parse(read_text(FIXTURES "/format1-report.json")).flatten();
  const Json now = report("--headless --frames 12 --config '" FIXTURES "/format1-report.json'");
  for (const auto& entry : old.items()) {
    const bool depends_on_the_machine = std::regex_search(entry.key(), std::regex("/[1-9]"));
    EXPECT_TRUE(depends_on_the_machine || now.contains(Json::json_pointer(entry.key())))
        << entry.key();
  }
}

TEST_F(Anywhere, AReportOfTheUsersKernelAsksForItsFile) {
  write_file(file("mine.cl"), edited_kernel(""));
  ASSERT_EQ(embers(std::string(small_run) + "--kernel mine.cl --json r.json").status, 0);
  const std::string again = std::string(small_run) + "--config r.json";
  EXPECT_TRUE(has(embers(again).err, "r.json was made with mine.cl"));
  EXPECT_FALSE(has(embers(again + " --kernel mine.cl").err, "was made with"));
}

TEST_F(Anywhere, AMistypedArgumentOfAKernelIsAnsweredWithItsForm) {
  write_file(file("k.cl"), "__kernel void k(int n) {}");
  expect_refused({{"flot:1", "is not a type such as"},
                  {"float4:1,2", "takes 4 numbers"},
                  {"local:float", "give local:TYPE:COUNT"},
                  {"buffer:float", "give buffer:TYPE:COUNT"},
                  {"image:float3:2x2", "an image is WxH"},
                  {"sampler:cubic", "sampler:nearest or sampler:linear"}},
                 "sweep --kernel k.cl --global 2 --arg ");
}

TEST_F(Anywhere, TheManPageNamesEveryFlag) {
  const std::string help =
      shell(
          fmt::format(
              "for c in '' devices bench sweep explain profile lab compare; do {} $c --help; done",
              built("embers")))
          .out;
  const std::string page = std::regex_replace(embers("manual man").out, std::regex(R"(\\-)"), "-");
  const std::regex flag("--[a-z][a-z-]+");
  int flags = 0;
  for (std::sregex_iterator found(help.begin(), help.end(), flag); found != std::sregex_iterator();
       ++found, ++flags)
    EXPECT_NE(page.find(found->str()), std::string::npos) << found->str();
  EXPECT_GT(flags, 30);
}

TEST_F(Anywhere, TheManualsPageOfFlagsIsThatOfTheProgram) {
  EXPECT_EQ(read_text(DOCS "/reference/flags.md"), embers("manual markdown").out)
      << "Write it again.";
}

TEST_F(Anywhere, NoCommandTakesAnothersFlag) {
  expect_refused({{"compare a b --scene flow",
                   "--scene is for the demo itself, 'bench', 'sweep' and 'explain', not"},
                  {"compare a b --vsync on", "not for 'compare'"},
                  {"explain --tune A=1,2", "is for 'sweep', not"},
                  {"sweep k.cl", "such as --kernel"},
                  {"sweep --global 8 --particles 5", "is for a scene"},
                  {"devices --kernel k.cl", "not for 'devices'"},
                  {"sweep --glow 2", "not for 'sweep'"},
                  {"completions bash --json r.json", "not for 'completions'"},
                  {"profile --device 0 -- true", "not for 'profile'"},
                  {"--expect a=b.npy", "is for 'sweep', 'explain' and 'fix'"},
                  {"sweep --draw a", "is for the demo itself"}},
                 "");
}

TEST_F(Anywhere, RunNamesThePackagesOfOtherSystems) {
  for (const auto& [manager, package] : {std::pair{"dnf", "pkgconfig(OpenCL)"},
                                         {"pacman", "opencl-clhpp"},
                                         {"zypper", "libglfw-devel"},
                                         {"brew", "nlohmann-json"},
                                         {"other", "GLFW"}}) {
    // A system with that package manager and nothing to build with.
    const Outcome outcome = shell(fmt::format(
        "rm -rf * && mkdir bin third_party && cp '{0}/../run' . && cp "
        "'{0}/../third_party/setup.sh' third_party && "
        "ln -s $(command -v bash) $(command -v dirname) $(command -v readlink) $(command -v env) "
        "bin && ln -s /bin/false bin/{1} && PATH=$PWD/bin ./run",
        DOCS, manager));
    EXPECT_EQ(outcome.status, 1) << manager;
    EXPECT_TRUE(has(outcome.err, package));
  }
}

using Wayland = ProgramTest;

TEST_F(Wayland, EachSceneShowsTheSameFrameAsHeadless) {
  if (std::getenv("WAYLAND_DISPLAY") == nullptr)
    GTEST_SKIP() << "no Wayland display; .ci/full starts one";
  for (const char* scene : {"fountain", "flow", "galaxy", "collide", "fluid"}) {
    const std::string job = fmt::format(
        "--scene {} --particles 1009 --frames 9 --diagnose off --size 640x480 --ui none "
        "--screenshot ",
        scene);
    report(job + "window.png --vsync on", "env -u DISPLAY");
    report(job + "headless.png --headless");
    EXPECT_LT(mean_difference(read_png(file("window.png")), read_png(file("headless.png"))), 0.01)
        << scene;
  }
  EXPECT_EQ(report("--particles 1009 --frames 20", "env -u DISPLAY")["settings"]["ui"], "panel");
}

using WithoutEgl = DisplayTest;

TEST_F(WithoutEgl, HeadlessDrawsTheSamePictureBehindAHiddenWindow) {
  const std::string no_egl = "__EGL_VENDOR_LIBRARY_FILENAMES=/none.json";
  const std::string job =
      std::string(small_run) + "--size 2000x300 --ui none --screenshot ";  // wider than the display
  report(job + "egl.png");
  report(job + "window.png", no_egl);
  EXPECT_LT(mean_difference(read_png(file("egl.png")), read_png(file("window.png"))), 0.01);
  const Outcome neither = embers(job + "none.png", no_egl + " env -u DISPLAY -u XDG_RUNTIME_DIR");
  EXPECT_EQ(neither.status, 1);
  EXPECT_TRUE(has(neither.err, "Install libegl1"));
}

}  // namespace
}  // namespace embers::test
