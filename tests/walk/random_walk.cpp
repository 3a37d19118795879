// random_walk CHANGES SEED [INTEROP]
//
// Takes the real window through random changes, with a frame after each: every setting, and keys,
// clicks, drags and resizes sent by xdotool. INTEROP is the path that it keeps coming back to.
#include <GLFW/glfw3.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "demo/settings/settings_fields.hpp"
#include "demo/window/demo.hpp"
#include "support/run_child.hpp"

using namespace embers;

namespace {

constexpr Size usual_size{800, 720};  // high enough for the whole panel

bool minimised = false;

void require(bool kept, std::string_view promise) {
  if (!kept) throw Error("a promise was broken: {}", promise);
}

// Good and bad ones. The counts are small so that a CPU keeps up.
const std::map<std::string_view, std::string_view> values_of{
    {"scene", "fountain flow galaxy collide fluid nonesuch"},
    {"preset", "auto lotus smoke whirl dune dust cloud lanes"},
    {"palette", "auto ice #000,#fff #12"},
    {"streaks", "0 1 4"},
    {"trails", "auto 0 0.5 99"},
    {"point_size", "auto 1 4 99"},
    {"shadow", "auto 0 6 99"},
    {"sun", "auto 0,90 -360,0 7"},
    {"aperture", "auto 0 8"},
    {"focus", "auto 0.1 4 0"},
    {"denoise", "on off"},
    {"refine", "on off"},
    {"screenshot_size", "auto auto 1x1 97x61"},
    {"drift", "on off"},
    {"speed", "0.01 1 16"},
    {"ui_scale", "auto auto 0.5 4"},
    {"tab", "none why sweep limits timings labs scene look kernel device"},
    {"particles", "1 2 63 257 1009 4Ki 0 60Gi"},
    {"local_size", "1 7 64 256 driver auto 99999 emit=5 scan=3,plot=driver"},
    {"items_per_work_item", "1 3 8 auto"},
    {"state", "auto full compact"},
    {"wells", "none 0,0,0,1 30,30,30,-10,0,1,0,10"},
    {"camera", "auto 0,89,0.5,0,0,0 -360,-89,500,500,-500,0 40,10,3,0,1,0"},
    {"exposure", "-6 0 6"},
    {"glow", "0 1 4"},
    {"build", "release release debug"},
    {"build_options", "-DA -DA -Dheat="},
    {"interop", "auto gl-sharing external mapped copy"},
    {"renderer", "auto points splat"},
    {"device", "auto 0 1 nonesuch"},
    {"vsync", "on off"},
    {"seed", "0 1 4294967295"},
    {"fps_limit", "off auto 60 1000"},
    {"ui", "panel panel panel overlay none"}};

class Walker {
 public:
  Walker(const Settings& start, uint32_t seed)
      : home_(start.interop), random_(seed), demo_(start, {}) {
    glfwFocusWindow(window_);
    for (const Field& field : settings_fields()) {
      if (field.key != "size") moves_.push_back({std::string(field.key), [&] { change(field); }});
    }
    const auto add = [&](const char* name, size_t weight, void (Walker::*move)()) {
      moves_.insert(moves_.end(), weight, {name, [this, move] { (this->*move)(); }});
    };
    add("key", 5, &Walker::press_key);
    add("click", 8, &Walker::click_panel);
    add("drag", 3, &Walker::drag);
    add("resize", 2, &Walker::resize);
    add("minimise", 1, &Walker::minimise);
    add("screenshot", 1, &Walker::screenshot);
  }

  // In shuffled rounds, so that even a short walk makes every kind of move.
  void walk(uint64_t changes) {
    for (uint64_t done = 0; done < changes; ++done) {
      if (done % moves_.size() == 0) come_home();
      const Move& move = moves_[done % moves_.size()];
      fmt::print(stderr, "change {}: {}\n", done, move.name);
      move.make();
      keep_small();
      frame();
      ++counts_[move.name];
    }
    fmt::print("{} changes, {} of them refused\n", changes, refused_);
    for (const auto& [name, count] : counts_) fmt::print("{:>8} {}\n", count, name);
  }

 private:
  struct Move {
    std::string name;
    std::function<void()> make;
  };

  int below(size_t limit) { return static_cast<int>(random_() % limit); }

  std::string one_of(std::string_view words) {
    const auto list = split(words, ' ');
    return std::string(list[below(list.size())]);
  }

  void frame() {
    const uint64_t before = run_.frames();
    require(demo_.frame(), "the window stays open");
    require(run_.frames() == before + (minimised ? 0 : 1), "a frame is drawn unless minimised");
    require(glGetError() == GL_NO_ERROR, "no GL error");
    require(std::ranges::count(run_.status().warnings, "kernel-index", &Warning::id) == 0,
            "no index out of bounds");
    ++counts_[fmt::format("frames over {}", name_of(run_.status().resolved.interop))];
    ++counts_[fmt::format("frames of {}", run_.settings().scene)];
  }

  void xdotool(const std::string& command) {
    const auto words = split(command, ' ');
    std::vector<std::string> arguments{"xdotool"};
    arguments.insert(arguments.end(), words.begin(), words.end());
    const ChildResult result = run_child("/usr/bin/env", arguments, std::chrono::seconds(60));
    require(result.code == 0, "xdotool runs: " + result.output);
    frame();
  }

  void point_at(int x, int y) {
    int left = 0;
    int top = 0;
    glfwGetWindowPos(window_, &left, &top);
    const Size size = run_.settings().size;
    xdotool(fmt::format("mousemove {} {}", left + std::min(x, size.width - 1),
                        top + std::min(y, size.height - 1)));
  }

  std::string some_parameter() {
    const auto parameters = run_.status().parameters;
    const Parameter& parameter = parameters[below(parameters.size())];
    if (!parameter.choices.empty())
      return fmt::format("{}={}", parameter.name,
                         parameter.choices[below(parameter.choices.size())]);
    return fmt::format(
        "{}={}", parameter.name,
        std::array{parameter.min, parameter.max, parameter.initial, parameter.max + 1}.at(
            below(4)));
  }

  void change(const Field& field) {
    const Settings before = run_.settings();
    Settings draft = before;
    const std::string value =
        field.key == "set" ? some_parameter() : one_of(values_of.at(field.key));
    try {
      field.parse(draft, value);
      if (draft.scene != before.scene)
        draft.take({.scene = draft.scene, .particles = 500}, of_scene);
      run_.apply(draft);
    } catch (const Error& error) {
      require(
          dynamic_cast<const InputError*>(&error) != nullptr || draft.interop != Interop::automatic,
          error.what());
      draft = before;
      ++refused_;
    }
    require(run_.settings() == draft, "a change is made whole or not at all");
  }

  // All but Escape, which would quit.
  void press_key() {
    xdotool(
        "key " +
        one_of("bracketleft bracketright d h space period r n t w s 1 2 3 4 F1 F11 Return Tab"));
  }

  // The panel's controls as often as the tab beside them.
  void click_panel() {
    if (below(2) == 0) {
      point_at(below(384), 405 + below(315));
    } else {
      point_at(384 + below(416), below(500));
    }
    xdotool("mousedown 1");
    xdotool("mouseup 1");
    if (Interface::typing()) xdotool("key " + one_of("1 7 x BackSpace") + " Return");
  }

  void drag() {
    const std::string button = one_of("1 1 2 3 4 5");
    point_at(below(800), below(720));
    xdotool(below(4) == 0 ? "click --repeat 2 --delay 1 1" : "mousedown " + button);
    point_at(below(800), below(720));
    xdotool("mouseup " + button);
  }

  void resize_to(Size size) {
    if (glfwGetWindowMonitor(window_) != nullptr) xdotool("key F11");
    glfwSetWindowSize(window_, size.width, size.height);
    glfwWaitEventsTimeout(0.05);
    frame();
  }

  void resize() {
    constexpr std::array sizes{Size{1, 1},   Size{1, 700},   Size{700, 1},
                               Size{33, 17}, Size{401, 303}, usual_size};
    resize_to(resizes_++ == 0 ? sizes[0] : sizes.at(below(sizes.size())));
    if (below(2) == 0) screenshot();
    if (below(3) > 0) resize_to(usual_size);
  }

  void set_minimised(bool now) {
    minimised = now;
    const Size size = now ? Size{} : run_.settings().size;
    const GLFWframebuffersizefun callback = glfwSetFramebufferSizeCallback(window_, nullptr);
    glfwSetFramebufferSizeCallback(window_, callback);
    callback(window_, size.width, size.height);
    frame();
  }

  void minimise() {
    glfwHideWindow(window_);
    set_minimised(true);
    glfwShowWindow(window_);
    glfwFocusWindow(window_);
    set_minimised(false);
  }

  // By the key and as at exit. Each must open, and give back its settings.
  void screenshot() {
    xdotool("key F12");
    demo_.finish_video();  // that a click has started
    demo_.save_screenshot("embers-walk.png");
    require(to_json(load_settings("embers-walk.png")) == to_json(run_.settings()),
            "a screenshot holds the settings");
    for (const auto& entry : std::filesystem::directory_iterator(".")) {
      if (entry.path().extension() == ".png") load_settings(entry.path());
      std::filesystem::remove(entry.path());
    }
  }

  // A scene's default count, the search and the panel's buttons can all lead to slow frames.
  void keep_small() {
    if (run_.status().resolved.particles <= 8 * kibi) return;
    Settings draft = run_.settings();
    draft.particles = 1009;
    run_.apply(draft);
  }

  void come_home() {
    std::ranges::shuffle(moves_, random_);
    resize_to(usual_size);
    Settings draft = run_.settings();
    draft.interop = home_;
    draft.fps_limit.reset();
    run_.apply(draft);
  }

  Interop home_;
  std::mt19937 random_;
  Demo demo_;
  LiveRun& run_ = demo_.run();
  GLFWwindow* window_ = glfwGetCurrentContext();
  std::vector<Move> moves_;
  std::map<std::string, uint64_t> counts_;
  uint64_t refused_ = 0;
  uint64_t resizes_ = 0;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void __real_glfwGetFramebufferSize(GLFWwindow* window, int* width, int* height);

// As on Windows, a minimised window has no pixels.
extern "C" void __wrap_glfwGetFramebufferSize(GLFWwindow* window, int* width, int* height) {
  __real_glfwGetFramebufferSize(window, width, height);
  if (minimised) *width = *height = 0;
}
// NOLINTEND(readability-identifier-naming)

int main(int argc, char** argv) try {
  if (argc < 3) throw Error("usage: random_walk CHANGES SEED [INTEROP]");
  if (std::string_view(argv[1]) == "child") return run_command_line(argc, argv);  // its own child
  std::string folder = std::filesystem::temp_directory_path() / "embers-walk-XXXXXX";
  require(mkdtemp(folder.data()) != nullptr, "there is a folder for the screenshots");
  std::filesystem::current_path(folder);
  Settings start{.particles = 1009, .size = usual_size};
  if (argc > 3) find_field("interop").parse(start, argv[3]);
  Walker(start, parse_count(argv[2], 0, UINT32_MAX)).walk(parse_count(argv[1], 1, gibi));
  std::filesystem::remove_all(folder);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "random_walk: {}\n", describe(error));
  return 1;
}
