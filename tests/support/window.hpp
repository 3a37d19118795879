// Drives the real window through xdotool.
#pragma once

#include <fmt/format.h>

#include <thread>

#include "base/error.hpp"
#include "measure/stopwatch.hpp"
#include "support/program.hpp"

namespace embers::test {

class Window : public DisplayTest {
 protected:
  // Waits for the end, or the next test could take the dying window for its own.
  void TearDown() override {
    if (shell("test ! -e ../status && kill -KILL $(cat ../pid)").status == 0) await_end();
  }

  // A long device name would wrap, and move the controls that the tests click.
  void start(const std::string& arguments, const std::string& prefix = "") {
    start_job("--particles 20011 " + arguments, prefix);
  }

  void start_job(const std::string& arguments, const std::string& prefix = "") {
    std::filesystem::remove(file("../status"));
    shell(
        fmt::format("(SHORT_NAMES=1 {} {} {} --drift off {} & echo $! "
                    ">../pid; wait $!; echo "
                    "$? >../ending; "
                    "mv ../ending ../status) >../log 2>&1 &",
                    stand_in(""), prefix, built("embers"), arguments));
    wait_until([&] {
      return shell("xdotool search --onlyvisible --name '^Embers$' >../window").status == 0;
    });
    xdotool("windowfocus --sync $(cat ../window)");
    // GLFW reports no move to where it last saw the pointer, which may be where a test clicks.
    xdotool("mousemove --window $(cat ../window) 1 1");
    point(900, 560);
  }

  void xdotool(const std::string& arguments) const {
    const Outcome outcome = shell("xdotool " + arguments);
    if (outcome.status != 0) throw Error("xdotool {}: {}", arguments, outcome.err);
  }

  // Presses P, so all earlier input has had its frame by the time this returns.
  Json look() {
    xdotool("key p");
    std::filesystem::path shot;
    wait_until([&] {
      for (const std::string& name : files()) {
        if (name.starts_with("embers-") && name.ends_with(".png")) shot = file(name);
      }
      return !shot.empty();
    });
    std::filesystem::rename(shot, file("last.png"));
    return Json::parse(report_in_png(read_text(file("last.png"))));
  }

  Json press(const std::string& keys) {
    xdotool("key " + keys);
    return look();
  }

  void point(int x, int y) {
    xdotool(fmt::format("mousemove --window $(cat ../window) {} {}", x, y));
    look();
  }

  Json click(int x, int y) {
    point(x, y);
    xdotool("mousedown 1");
    look();
    xdotool("mouseup 1");
    return look();
  }

  // By their places in the panel at 1280x720. The first tab is left out: a click on it measures.
  void open_tab(Tab page) {
    const std::map<Tab, std::pair<int, int>> places{
        {Tab::sweep, {119, 0}},  {Tab::scene, {192, 0}},    {Tab::look, {192, 690}},
        {Tab::kernel, {266, 0}}, {Tab::device, {266, 690}}, {Tab::labs, {340, 0}}};
    const auto [tab_x, page_x] = places.at(page);
    const std::string open = look()["settings"]["tab"];
    const bool is_sibling =
        (page == Tab::kernel && open == "device") || (page == Tab::device && open == "kernel");
    if (!is_sibling) click(tab_x, 671);
    if (is_sibling || page_x > 0) click(std::max(page_x, 490), 20);
  }

  void await_log(const std::string& words) const {
    wait_until([&] { return log().find(words) != std::string::npos; });
  }

  Json type_into(int x, int y, const std::string& text) {
    point(x, y);
    xdotool(fmt::format("click 1 sleep 0.6 type -- '{}'", text));
    xdotool("key --delay 0 Return sleep 1");  // P would be typed while the field is still active
    return look();
  }

  void await_end() const {
    wait_until([&] { return std::filesystem::exists(file("../status")); });
  }

  void finish(const std::string& how = "xdotool key Escape") const {
    shell(how);
    await_end();
    EXPECT_EQ(read_text(file("../status")), "0\n") << log();
  }

  std::string log() const { return read_text(file("../log")); }

  template <class Condition>
  void wait_until(Condition done) const {
    for (const Stopwatch watch; !done();
         std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
      if (watch.elapsed_ms() > 150'000) throw Error("the window does not answer:\n{}", log());
    }
  }
};

}  // namespace embers::test
