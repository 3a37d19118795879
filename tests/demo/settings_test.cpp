#include "base/error.hpp"
#include "base/text.hpp"
#include "demo/settings/settings_fields.hpp"
#include "measure/resources.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

std::string refusal(const std::string& json) {
  try {
    parse_settings(json);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Count, TakesWhatPeopleType) {
  const std::vector<std::pair<std::string, uint64_t>> cases{
      {"1048576", mebi},   {"1,048,576", mebi}, {"1e6", 1'000'000},  {"500k", 500'000},
      {"1M", 1'000'000},   {"1Mi", mebi},       {"1Gi", gibi},       {" 1 mi ", mebi},
      {"1.5M", 1'500'000}, {"0.5KI", 512},      {"8.2M", 8'200'000}, {"5G", 5'000'000'000}};
  for (const auto& [text, count] : cases)
    EXPECT_EQ(parse_count(text, 1, max_particles), count) << text;
}

TEST(Count, RefusesWhatIsWrongOrAmbiguous) {
  for (const char* text : {"", "0", "-5", "1.5", "1,5M", "1,00", "1.000", "12abc", "Mi", "nan",
                           "inf", "1e999", "65Gi", "0x10", "1 2"}) {
    EXPECT_THROW(parse_count(text, 1, max_particles), InputError) << text;
  }
}

TEST(Count, IsPrintedAsPeopleWriteIt) {
  EXPECT_EQ(format_count(16 * mebi), "16Mi");
  EXPECT_EQ(format_count(1'000'003), "1,000,003");
}

TEST(Format, KeepsThreeDigits) {
  EXPECT_EQ(format_duration(0.0213), "21.3 µs");
  EXPECT_EQ(format_duration(0.9996), "1.00 ms");
  EXPECT_EQ(format_duration(1234), "1.23 s");
  EXPECT_EQ(format_rate(2.775e12), "2.77 T");
}

TEST(Format, DriverTextStaysText) {
  EXPECT_EQ(markdown_text("a|b\n<i>*c*"), R"(a\|b \<i\>\*c\*)");
  EXPECT_EQ(one_line("\x1b[31mred"), " [31mred");
}

TEST(SettingsFile, EveryFieldSurvivesARoundTrip) {
  const Settings changed{"other",
                         "lotus",
                         12'345,
                         driver_local_size,
                         {{"emit", 32}},
                         3,
                         StateLayout::compact,
                         {{"drag", 0.1}, {"speed", 7}},
                         {{"model", "disc"}},
                         {{1.5, -2, 3, 1}, {0, 0, 0.25, -2}},
                         CameraPose{-33.3, 12.5, 9.25, {0.1, 2, -3}},
                         1.5,
                         0.25,
                         "ice",
                         2,
                         1.5,
                         3,
                         4,
                         Sun{10, 20},
                         2,
                         0.5,
                         false,
                         false,
                         Size{99, 77},
                         false,
                         Build::debug,
                         R"(-DA="b c")",
                         Interop::gl_sharing,
                         Renderer::splat,
                         "Some GPU",
                         {640, 360},
                         true,
                         0,
                         std::nullopt,
                         0.5,
                         UiMode::overlay,
                         2,
                         Tab::why};
  for (const Field& field : settings_fields())
    EXPECT_NE(field.save(changed), field.save({})) << field.key;
  EXPECT_EQ(parse_settings(to_json(changed).dump()), changed);
  EXPECT_EQ(parse_settings(to_json(Settings{}).dump()), Settings{});
}

TEST(SettingsFile, ReadsTheSameAsPeopleSaveIt) {
  const Settings clean = parse_settings(
      R"({"local_size": 64, "particles": 1000000, "vsync": "on", "interop": "gl-sharing"})");
  EXPECT_EQ(clean.local_size, 64U);
  EXPECT_EQ(parse_settings("\xEF\xBB\xBF{\r\n // mine\r\n \" Local-Size \": \" 64\",\r\n "
                           "\"PARTICLES\": 1e6, \"vsync\": true, \"interop\": \"GL_Sharing\"}\r\n"),
            clean);
}

// Saved by the first release. Never regenerate these.
TEST(SettingsFile, OpensFormat1) {
  for (const char* name :
       {"format1-settings.json", "format1-report.json", "format1-screenshot.png"}) {
    const Settings settings = load_settings(std::filesystem::path(FIXTURES) / name);
    EXPECT_EQ(settings.particles, 5000U) << name;
    EXPECT_EQ(settings.local_size, 48U) << name;
    EXPECT_EQ(settings.parameters.at("drag"), 0.2) << name;
    EXPECT_EQ(settings.camera, (CameraPose{10, 30, 9, {0, 2, 0}})) << name;
    EXPECT_EQ(settings.size, (Size{64, 36})) << name;
  }
}

TEST(SettingsFile, NamesTheCause) {
  EXPECT_TRUE(has(refusal(R"({"local_sise": 64})"), "Did you mean 'local_size'?"));
  EXPECT_TRUE(has(refusal(R"({"build": "fast"})"),
                  "build: 'fast' is not known. Choose from: release, debug."));
  EXPECT_TRUE(has(refusal(R"({"seed": 1, "Seed": 2})"), "given twice"));
  EXPECT_TRUE(has(refusal(R"({"seed": null})"), "null"));
  EXPECT_TRUE(has(refusal("{\n\"seed\": 1,\n}"), "line 3"));
  EXPECT_TRUE(has(refusal("[1]"), "one JSON object"));
  EXPECT_TRUE(has(refusal(std::string(100'000, '[')), "nested"));
  EXPECT_TRUE(has(refusal(R"({"format": 2, "settings": {}})"), "newer Embers"));
}

TEST(SettingsFile, OnlyWhatAffectsTimingMakesAMark) {
  Settings after;
  after.camera = CameraPose{};
  after.glow = 2;
  EXPECT_TRUE(timing_changes({}, after).empty());
  after.parameters["drag"] = 0.5;
  const auto changes = timing_changes({}, after);
  ASSERT_EQ(changes.size(), 1U);
  EXPECT_EQ(changes[0].what + " " + changes[0].from + " " + changes[0].to, "drag default 0.5");
}

TEST(SettingsTable, EachRowCopiesWhatItSavesAndNothingElse) {
  const Settings changed = parse_settings(
      R"({"scene": "flow", "preset": "smoke", "particles": 5, "local_size": "step=8,emit=4",
      "items_per_work_item": 2, "state": "compact", "set": "a=1,b=c", "wells": "1,2,3,1", "camera": "1,2,3,4,5,6",
      "exposure": 1, "glow": 2, "palette": "ice", "streaks": 2, "drift": "off", "build": "debug", "build_options": "-DA",
      "interop": "copy", "renderer": "points", "device": "1", "size": "9x9", "vsync": "on", "seed": 2, "fps_limit": 5,
      "trails": 1, "point_size": 2, "speed": 2, "ui": "none", "ui_scale": 2, "tab": "setup"})");
  Settings all;
  for (const Field& field : settings_fields()) {
    Settings one;
    field.copy(one, changed);
    field.copy(all, changed);
    Json expected = to_json(Settings());
    expected[std::string(field.key)] = field.save(changed);
    EXPECT_EQ(to_json(one), expected);
  }
  EXPECT_TRUE(all == changed);
}

}  // namespace
}  // namespace embers::test
