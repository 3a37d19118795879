// Seeded properties of the count parser, and of the round trips of settings and jobs.
#include <fmt/format.h>

#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "demo/settings/settings_fields.hpp"
#include "kernel/arguments/argument_spec.hpp"
#include "kernel/job/job_file.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

class Property : public testing::Test {
 protected:
  uint64_t below(uint64_t limit) { return random_() % limit; }
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

  template <class Enum>
  void choose(Enum& value) {
    value = static_cast<Enum>(below(names_of(value).size()));
  }

  std::string in_any_case(std::string text) {
    for (char& letter : text)
      letter = static_cast<char>(below(2) == 0 ? std::toupper(letter) : letter);
    return text;
  }

  std::string spaces() { return one_of<const char*>({"", " ", "\t", "  "}); }

  Settings any_settings() {
    Settings s{.scene = one_of<const char*>({"fountain", "flow", "galaxy", "collide", "fluid"})};
    if (below(3) > 0) s.particles = 1 + below(max_particles >> below(36));
    if (below(3) > 0) s.local_size = below(1025);
    for (const char* kernel : {"emit", "scan", "plot"}) {
      if (below(4) == 0) s.named_local_sizes[kernel] = below(2000);
    }
    if (below(2) == 0) s.items_per_work_item = 1 + below(max_items_per_work_item);
    if (below(2) == 0)
      s.parameters = {{"drag", between(0, 3)}, {"hold_force", -1}, {"tiny", between(0, 1e-9)}};
    if (below(2) == 0) s.choices["model"] = one_of<const char*>({"disc", "plummer"});
    s.wells.resize(below(max_wells + 1));
    for (Well& well : s.wells) well = {between(-30, 30), between(-30, 30), 0, between(0.1, 10)};
    if (below(2) == 0)
      s.camera = CameraPose{between(-360, 360),
                            between(-89, 89),
                            between(0.5, 500),
                            {between(-500, 500), 0, between(-1, 1)}};
    s.exposure_stops = between(-6, 6);
    s.glow = between(0, 4);
    s.build_options = one_of<const char*>({"", "-DA=1,2", R"(-I"é \x" // -D/*)"});
    s.device = one_of<const char*>({"", "1", "Iris(R) Xe, 96 EU"});
    s.size = {1 + static_cast<int>(below(max_window_side)),
              1 + static_cast<int>(below(max_window_side))};
    s.vsync = below(2) == 0;
    s.seed = static_cast<uint32_t>(random_());
    s.fps_limit = below(2) == 0 ? std::nullopt : std::optional<uint32_t>(below(1001));
    s.preset = one_of<const char*>({"", "lotus"});
    s.palette = one_of<const char*>({"", "ice", "#123, #abcdef"});
    s.streaks = between(0, 4);
    if (below(2) == 0) s.trails = between(0, 10);
    if (below(2) == 0) s.point_size = between(1, 16);
    if (below(2) == 0) s.sun = Sun{between(-360, 360), between(0, 90)};
    if (below(2) == 0) s.shadow = between(0, 16);
    s.drift = below(2) == 0;
    s.speed = between(0.01, 16);
    if (below(2) == 0) s.ui_scale = between(0.5, 4);
    choose(s.tab);
    choose(s.state);
    choose(s.build);
    choose(s.interop);
    choose(s.renderer);
    choose(s.ui);
    return s;
  }

  Job any_job() {
    Job job{
        .kernel = std::make_shared<KernelFile>(kernel_file_of(
            "k.cl", one_of<const char*>({"kernel void k() {}\n", "// \"é\" \\\n\n\tint A;\n"})))};
    choose(job.build);
    job.build_options = one_of<const char*>({"", "-cl-mad-enable -DB=2"});
    job.entry = one_of<const char*>({"", "Blur_3"});
    job.global = one_of<const char*>({"4096", "64x8", "N/2 x 3 x 1Ki"});
    job.local = one_of<const char*>({"", "driver", "8x8"});
    job.pad = one_of<const char*>({"", "on"});
    job.time_limit = one_of<const char*>({"", "0.5", "30"});
    job.defines = {fmt::format("N={}", 2 + below(1000))};
    for (uint64_t left = below(5); left > 0; --left)
      job.arguments.emplace_back(
          one_of<const char*>({"null", "In=buffer:half:N*2:random=-1,1", "float2:1,2.5",
                               "image:unorm4:8x8", "local:int:1/item", "buffer:int:@a.npy"}));
    if (below(2) == 0) job.tuned = {"T=1,2,4"};
    if (!job.tuned.empty() && below(2) == 0) job.restrictions = {"T % 2 == 0 || N > 7"};
    return job;
  }

  // With a BOM, CRLF, comments, any letter case, stray spaces, and numbers in quotes.
  std::string as_typed(const Json& clean) {
    std::string text = one_of<const char*>({"{", "\xEF\xBB\xBF{", "// mine\r\n{"});
    for (const auto& entry : clean.items()) {
      Json value = entry.value();
      const bool is_free_text =
          std::ranges::count(name_list("build_options", "device", "kernel", "entry", "global"),
                             entry.key()) > 0;
      if (!is_free_text && !value.is_structured() && below(2) == 0)
        value = spaces() + in_any_case(as_flag_text(value)) + spaces();
      text += fmt::format("{}{}: {},", one_of<const char*>({"\r\n", " /* , */ ", " // \"\n"}),
                          Json(spaces() + in_any_case(entry.key())).dump(), value.dump());
    }
    text.back() = '}';
    return text + spaces();
  }

 private:
  std::mt19937_64 random_{2026};
};

TEST_F(Property, EverySpellingOfACountGivesIt) {
  const std::initializer_list<std::pair<const char*, uint64_t>> units{
      {"", 1},      {"k", 1000},  {"m", 1'000'000},  {"ki", kibi},
      {"mi", mebi}, {"e3", 1000}, {"e+6", 1'000'000}};
  for (int n = 0; n < 20'000; ++n) {
    const auto [suffix, factor] = one_of(units);
    const uint64_t number = 1 + below(std::max<uint64_t>((max_particles / factor) >> below(36), 1));
    std::string digits = std::to_string(number);
    if (factor == 1 && below(2) == 0) {
      for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
    }
    const std::string text = spaces() + digits + in_any_case(suffix) + spaces();
    ASSERT_EQ(parse_count(text, 1, max_particles), number * factor) << text;
    ASSERT_THROW(parse_count(text, 0, number * factor - 1), InputError) << text;
    ASSERT_EQ(parse_count(format_count(number * factor), 1, max_particles), number * factor);
  }
}

TEST_F(Property, AnyTextIsACountInRangeOrRefused) {
  constexpr std::string_view letters("0011259,,..eEkKmMiG+- x\0\xff", 25);
  int accepted = 0;
  for (int n = 0; n < 50'000; ++n) {
    std::string text(below(8), ' ');
    for (char& letter : text) letter = letters[below(letters.size())];
    try {
      const uint64_t count = parse_count(text, 10, mebi);
      ASSERT_TRUE(count >= 10 && count <= mebi) << text;
      ASSERT_EQ(text.find_first_of("x\xff"), std::string::npos) << text;
      ++accepted;
    } catch (const InputError&) {
    }
  }
  EXPECT_GT(accepted, 500);
}

TEST_F(Property, SettingsComeBackFromAFileHoweverItIsTyped) {
  for (int n = 0; n < 1000; ++n) {
    const Settings settings = any_settings();
    const Json clean = to_json(settings);
    ASSERT_EQ(parse_settings(clean.dump()), settings) << clean;
    const std::string typed = as_typed(clean);
    ASSERT_EQ(parse_settings(typed), settings) << typed;
  }
}

TEST_F(Property, ADamagedFileIsReadOrRefusedAsBadInput) {
  int refused = 0;
  for (int n = 0; n < 3000; ++n) {
    std::string text = to_json(any_settings()).dump();
    text[below(text.size())] = static_cast<char>(below(2) == 0 ? below(256) : '0' + below(10));
    try {
      const Settings settings = parse_settings(text);
      ASSERT_EQ(parse_settings(to_json(settings).dump()), settings) << text;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST_F(Property, AJobComesBackFromAFileHoweverItIsTyped) {
  for (int n = 0; n < 1000; ++n) {
    const Job job = any_job();
    const Json clean = to_json(job);
    ASSERT_EQ(to_json(parse_job(clean.dump())), clean);
    const std::string typed = as_typed(clean);
    const Job read = parse_job(typed);
    ASSERT_EQ(read.kernel->source, job.kernel->source) << typed;
    ASSERT_EQ(std::tie(read.build, read.entry, read.arguments, read.tuned),
              std::tie(job.build, job.entry, job.arguments, job.tuned))
        << typed;
    ASSERT_EQ(
        std::tuple(read.global_size().name(), read.local_size(), read.pads(), read.time_limit_s()),
        std::tuple(job.global_size().name(), job.local_size(), job.pads(), job.time_limit_s()))
        << typed;
  }
}

TEST_F(Property, ADamagedJobIsReadOrRefusedAsBadInput) {
  int refused = 0;
  int accepted = 0;
  for (int n = 0; n < 10'000; ++n) {
    std::string text = to_json(any_job()).dump();
    text[below(text.size())] = below(2) == 0
                                   ? static_cast<char>(below(256))
                                   : one_of({'0', '9', '/', '%', '(', '-', ':', 'x', '='});
    try {
      const Job job = parse_job(text);
      check_job(job);
      for (const std::string& argument : job.arguments) parse_argument(argument, job.names());
      ASSERT_EQ(to_json(parse_job(to_json(job).dump())), to_json(job)) << text;
      ++accepted;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 3000);
  EXPECT_GT(accepted, 300);
}

}  // namespace
}  // namespace embers::test
