// The front end, with no device.
#include <gtest/gtest.h>

#include "base/files/kernel_file.hpp"
#include "kernel/source/edits.hpp"
#include "kernel/source/parameter_uses.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

Preprocessed preprocessed(const std::string& text, const std::string& options = "") {
  return preprocess(expand_kernel("k.cl", text, {}).source, options, {});
}

TEST(FrontEnd, FindsAKernelThatAMacroMakesAndPlacesItsCodeAtTheUse) {
  const Source source(
      preprocessed("#define MAKE(T) kernel void k_##T(global T* v) { \\\n if (N) v[0] *= N; "
                   "}\nMAKE(int)\n#line 1\nMAKE(float)\n",
                   "-D \"N=(1 + 1)\""));
  const Node& kernel = source.kernel("k_float");
  EXPECT_EQ(source.place_of((*kernel.body())[0]).name(), "k.cl:5");
  EXPECT_EQ(source.text_of(source.statement_span((*kernel.body())[0])),
            "if ((1 + 1)) v[0] *= (1 + 1);");
  EXPECT_THROW(source.kernel("if"), Error);
}

TEST(FrontEnd, FollowsParametersThroughHelpersAndVariables) {
  const Source source(preprocessed(R"(typedef struct { global int* slot; } Handle;
void bump(Handle* handle) { atomic_inc(handle->slot); }
uint4 pixel(read_only image2d_t from) { return read_imageui(from, (int2)0); }
kernel void k(global int* count, global float* wide, global float* sums, read_only image2d_t picture) {
  Handle handle;
  handle.slot = count + 1;
  bump(&handle);
  global float* row = wide + pixel(picture).x;
  sums[get_group_id(0)] = vload8(0, row).s7;  // atomic_inc(sums)
})"));
  EXPECT_TRUE(use_of(source, "k", "count").is_counter);
  EXPECT_FALSE(use_of(source, "k", "sums").is_counter);
  EXPECT_TRUE(use_of(source, "k", "sums").is_by_group);
  EXPECT_EQ(use_of(source, "k", "wide").widest, 8U);
  EXPECT_EQ(use_of(source, "k", "picture").pixels, std::set{Scalar::Kind::unsigned_whole});
}

TEST(FrontEnd, ReadsWhatOnlyNewerVersionsOrMakersHave) {
  for (const char* value :
       {"sub_group_reduce_add(*v)", "intel_sub_group_shuffle(*v, 1u)", "amd_bfe((uint)*v, 1u, 2u)",
        "atomic_fetch_add_explicit((global atomic_int*)v, 1, memory_order_relaxed)"})
    EXPECT_NO_THROW(
        Source(preprocessed(std::string("kernel void k(global int* v) { *v = ") + value + "; }"))
            .kernel("k"))
        << value;
}

TEST(FrontEnd, SaysWhereItCannotReadOn) {
  try {
    const Source source(preprocessed("kernel void k() {\n  nonsense; }"));
    ADD_FAILURE() << "it was read";
  } catch (const Error& error) {
    EXPECT_TRUE(has(error.what(), "k.cl:2"));
  }
}

TEST(Edits, NestAndMoveTheirParts) {
  Edits edits;
  edits.wrap({0, 5}, "outer(");
  edits.replace({0, 5}, {TextSpan{4, 5}, " - ", TextSpan{0, 1}});
  edits.wrap({0, 1}, "inner(");
  edits.wrap({0, 1}, "inner(");
  EXPECT_EQ(edits.apply("a + b;"), "outer(b - inner(a));");
}

}  // namespace
}  // namespace embers::test
