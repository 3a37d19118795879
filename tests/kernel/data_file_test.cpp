// Files of elements, as NumPy and people save them.
#include "kernel/arguments/data_file.hpp"

#include <fmt/format.h>

#include <numeric>

#include "base/files/output_file.hpp"
#include "kernel/job/job_file.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

std::string ramp_bytes(size_t floats) {
  std::vector<float> numbers(floats);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return {reinterpret_cast<const char*>(numbers.data()), floats * sizeof(float)};
}

std::string npy_file(const std::string& type, const std::string& shape, size_t floats) {
  const std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}", type, shape);
  return fmt::format("\x93NUMPY\x01{0}\xF6{0}{1:245}\n{2}", '\0', header, ramp_bytes(floats));
}

class DataFiles : public ProgramTest {
 protected:
  // The numbers that the argument gets, or else the reason why not.
  std::string read(const std::string& spec, const std::string& content,
                   const std::string& name = "a.npy") const try {
    const Scalar real = find_element_type("float")->scalar();
    const OwnTypes types{
        {"Body",
         {"Body",
          12,
          {{0, real, ".mass"}, {4, real, ".size"}, {8, find_element_type("int")->scalar(), ".id"}},
          true}}};
    write_file(file(name), content);
    const std::string bytes =
        read_elements(file(name), parse_argument(spec + ":@x", {}, types), mebi);
    std::string numbers;
    for (size_t at = 0; at < bytes.size(); at += sizeof(float))
      numbers += real.text_at(&bytes[at]) + " ";
    return numbers;
  } catch (const InputError& error) {
    return error.what();
  }
};

TEST_F(DataFiles, RecordsMustHaveTheStructsLayout) {
  const auto records = [&](const std::string& fields, size_t floats = 6) {
    return read("buffer:Body", npy_file("[" + fields + "]", "2,", floats));
  };
  EXPECT_EQ(records("('mass', '<f4'), ('size', '<f4'), ('id', '<i4')"), "0 1 2 3 4 5 ");
  EXPECT_EQ(records("(('title', 'both'), '<f4', (2,)), ('n', '<i4')"), "0 1 2 3 4 5 ");
  EXPECT_TRUE(
      has(records("('mass', '<f8'), ('id', '<i8')", 8), "take 16 bytes, and Body takes 12"));
  EXPECT_TRUE(
      has(records("('mass', '<f8'), ('id', '<i4')"), "no '<f4' at byte 0, where Body.mass is"));
  EXPECT_TRUE(has(records("('mass', '<f4'), ('', '|V4'), ('id', '<i4')"), "at byte 4"));
  EXPECT_TRUE(has(records("('size', '<f4'), ('mass', '<f4'), ('id', '<i4')"),
                  "have .size where Body.mass is"));
  EXPECT_TRUE(has(records("('mass', '<f4'), ('size', '<f4'), ('id', '<i4')", 3), "cut short"));
  EXPECT_TRUE(has(read("buffer:Body", npy_file("'<f4'", "2, 3", 6)), "Body.id is '<i4'"));
}

TEST_F(DataFiles, ComplexNumbersArePairs) {
  EXPECT_EQ(read("buffer:float2", npy_file("'<c8'", "2,", 4)), "0 1 2 3 ");
  EXPECT_TRUE(has(read("buffer:float2", npy_file("'<c16'", "1,", 4)), "astype('<c8')"));
}

TEST_F(DataFiles, VectorsOfThreeGetTheirPaddingOrAQuestion) {
  const std::string padded = "0 1 2 0 3 4 5 0 6 7 8 0 9 10 11 0 ";
  EXPECT_EQ(read("buffer:float3", npy_file("'<f4'", "4, 3", 12)), padded);
  EXPECT_EQ(read("buffer:float3:4", npy_file("'<f4'", "12,", 12)), padded);
  EXPECT_EQ(read("buffer:float3:4", ramp_bytes(12), "a.bin"), padded);
  EXPECT_EQ(read("buffer:float3:3", ramp_bytes(12), "a.bin"), "0 1 2 3 4 5 6 7 8 9 10 11 ");
  EXPECT_TRUE(has(read("buffer:float3", ramp_bytes(12), "a.bin"),
                  "may be 4 of float3 without padding, or 3 with it"));
  EXPECT_TRUE(has(read("buffer:float3", npy_file("'<f4'", "12,", 12)), "Give the count"));
  EXPECT_TRUE(has(read("buffer:float3", npy_file("'<f4'", "3, 8", 24)), "Transpose it"));
  EXPECT_TRUE(has(read("buffer:float4", npy_file("'<f4'", "4, 3", 12)), "takes (N, 4)"));
}

TEST_F(DataFiles, ACapturedJobOfFormat1KeepsThePaddingOfItsTriples) {
  shell("mkdir k-data");
  write_file(file("k-data/p.bin"), ramp_bytes(12));
  write_file(
      file("k.json"),
      R"({"format": 1, "kernel": "k.cl", "source": [""], "global": "3", "arguments": ["p=buffer:float3:@k-data/p.bin"]})");
  EXPECT_TRUE(load_job(file("k.json")).arguments.at(0).starts_with("p=buffer:float3:3:@"));
}

TEST_F(DataFiles, AnImageIsRowsOfItsWidth) {
  for (const char* shape : {"2, 3", "6,", "2, 3, 1"})
    EXPECT_EQ(read("image:float:3x2", npy_file("'<f4'", shape, 6)), "0 1 2 3 4 5 ") << shape;
  EXPECT_TRUE(has(read("image:float:3x2", npy_file("'<f4'", "3, 2", 6)),
                  "is (3, 2), and this argument takes (2, 3)"));
  EXPECT_TRUE(has(read("image:float4:3x2", npy_file("'<f4'", "4, 2, 3", 24)), "takes (2, 3, 4)"));
}

TEST_F(DataFiles, TextAndDevicesAreNotRawNumbers) {
  for (const char* name : {"a.csv", "a.CSV", "a.txt", "a.dat", "a.bin"})
    EXPECT_TRUE(has(read("buffer:float", "1.5,2.5\n", name), "it is text")) << name;
  EXPECT_THROW(read_elements("/dev/zero", parse_argument("buffer:float:@x"), 64 * gibi),
               InputError);
}

using InputFiles = ProgramTest;

TEST_F(InputFiles, NoOutputReplacesOne) {
  write_file(file("mine.json"), R"({"particles": 1000})");
  expect_refused({{"--headless --config mine.json --csv mine.json", "is an input"},
                  {"--headless --config mine.json --json ./mine.json", "is an input"},
                  {"profile --json mine.json -- true --in=mine.json", "is an input"},
                  {"profile --json mine.json -- true <mine.json", "is an input"}},
                 "");
  EXPECT_EQ(read_text(file("mine.json")), R"({"particles": 1000})");
}

TEST_F(InputFiles, PlainNumbersForVectorsOfThreeNeedTheirPadding) {
  write_file(file("p.bin"), ramp_bytes(12));
  write_file(file("k.cl"), "__kernel void k(__global float3* p) { p[0] += 1; }");
  expect_refused({{"float:@p.bin", "Give it as buffer:float3"},
                  {"float:12:@p.bin", "Give it as buffer:float3"}},
                 "sweep --kernel k.cl --global 1 --arg buffer:");
}

TEST_F(InputFiles, IncludesCountTowardsTheLimit) {
  for (const char* name : {"a.h", "b.h"}) write_file(file(name), "//" + std::string(3 * mebi, ' '));
  write_file(file("k.cl"), "#include \"a.h\"\n#include \"b.h\"\n");
  write_file(file("z.cl"), "#include \"/dev/zero\"\n");
  expect_refused({{"k.cl", "includes too much"}, {"z.cl", "a device or a pipe"}},
                 "sweep --global 1 --kernel ");
}

}  // namespace
}  // namespace embers::test
