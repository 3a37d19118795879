#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>

#include "base/numbers.hpp"
#include "labs/labs.hpp"

namespace embers {
namespace {

constexpr std::string_view image_read_kernels = "kernels/labs/image_read.cl";
constexpr uint32_t row_texels = 2048;
constexpr auto patterns = name_list("sequential", "tiled", "random");

enum class Memory { image, image_buffer, buffer };

struct Way {
  std::string_view name;
  const char* kernel;
  Memory memory;
  size_t side;  // of a square work-group; 0 for a 1D launch of 256
  std::string_view about;
};

constexpr auto ways = std::to_array<Way>({
    {"1d-sampler", "unpacked_sampled", Memory::image, 0,
     "A 1D launch of 256 that unpacks its index, with a sampler."},
    {"1d", "unpacked", Memory::image, 0,
     "A 1D launch of 256 that unpacks its index, with no sampler."},
    {"8x8-sampler", "squares_sampled", Memory::image, 8,
     "A 2D launch of 8x8 with a guard, with a sampler."},
    {"8x8", "squares", Memory::image, 8, "A 2D launch of 8x8 with a guard, with no sampler."},
    {"16x16-sampler", "squares_sampled", Memory::image, 16,
     "A 2D launch of 16x16 with a guard, with a sampler."},
    {"16x16", "squares", Memory::image, 16, "A 2D launch of 16x16 with a guard, with no sampler."},
    {"image1d-buffer", "from_image_buffer", Memory::image_buffer, 0,
     "An image1d_buffer_t, the counterpart of CUDA's 1D fetch."},
    {"buffer", "from_buffer", Memory::buffer, 0, "A plain buffer of uint4."},
});

uint32_t word_at(size_t index) { return static_cast<uint32_t>(index * 2246822519U + 12345); }

uint32_t element_for(size_t pattern, uint32_t i, uint32_t count) {
  if (patterns.at(pattern) == "random") {
    const uint32_t mixed = i * 0x9e3779b1U;
    return static_cast<uint32_t>(uint64_t{(mixed ^ (mixed >> 15)) * 0x85ebca6bU} * count >> 32);
  }
  const uint32_t tile = i / 256;
  const uint32_t tiled = (tile / (row_texels / 16) * 16 + i % 256 / 16) * row_texels +
                         tile % (row_texels / 16) * 16 + i % 16;
  return patterns.at(pattern) == "tiled" && tiled < count ? tiled : i;
}

std::string text_of_binary(const cl::Program& program) {
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  std::string code = binaries.empty() ? "" : std::string(binaries[0].begin(), binaries[0].end());
  code.erase(code.find_last_not_of('\0') + 1);
  const bool is_text = std::ranges::all_of(code, [](unsigned char byte) {
    return byte < 127 && (byte >= ' ' || std::isspace(byte) != 0);
  });
  return is_text ? code : "";
}

class ImageRead {
 public:
  ImageRead(Workbench& bench, uint32_t count)
      : bench_(bench), context_(bench.context), count_(count), rows_(divide_up(count, row_texels)) {
    std::vector<uint32_t> words(rows_ * row_texels * 4);
    for (size_t i = 0; i < words.size(); ++i) words[i] = word_at(i);
    buffer_ = cl::Buffer(context_.handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                         words.size() * sizeof(uint32_t), words.data());
    out_ = cl::Buffer(context_.handle, CL_MEM_WRITE_ONLY, count * sizeof(uint32_t));
  }

  void time(size_t pattern) {
    const cl::Program program = bench_.monitor.make_aside([&] {
      expected_.assign(count_, 0);
      for (uint32_t i = 0; i < count_; ++i) {
        const size_t element = element_for(pattern, i, count_);
        for (uint32_t lane = 0; lane < 4; ++lane)
          expected_[i] += (2 * lane + 1) * word_at(4 * element + lane);
      }
      return build_program(context_, fmt::format("#define PATTERN {}\n#define IMAGES {:d}\n{}",
                                                 pattern, bench_.has_image_format(format_),
                                                 kernel_source(image_read_kernels)))
          .handle;
    });
    // Asking PoCL for its binary would compile every kernel once more, and that is no text anyway.
    if (pattern == 0 && !bench_.on_cpu()) bench_.outcome.compiled_code = text_of_binary(program);
    std::vector<Variant> variants;
    variants.reserve(ways.size());
    for (const Way& way : ways) {
      variants.push_back(
          {fmt::format("{}/{}", patterns.at(pattern), way.name), std::string(way.about),
           source_of(image_read_kernels, {"element_for", way.kernel}), 16.0 * count_ / 1e9,
           [this, &program, &way] { return prepare(program, way); }});
    }
    bench_.time({fmt::format("Reads in {} order", patterns.at(pattern)), "GB/s"}, variants, 1);
  }

 private:
  cl::Memory input(Memory memory) {
    if (memory == Memory::buffer) return buffer_;
    if (memory == Memory::image_buffer) {
      bench_.require_image({1, 1}, format_);
      bench_.require_image_buffer(count_);
      return cl::Image1DBuffer(context_.handle, CL_MEM_READ_ONLY, format_, count_, buffer_);
    }
    bench_.require_image({row_texels, rows_}, format_);
    if (image_() == nullptr) {
      image_ = cl::Image2D(context_.handle, CL_MEM_READ_ONLY, format_, row_texels, rows_);
      context_.queue.enqueueCopyBufferToImage(buffer_, image_, 0, {}, {row_texels, rows_, 1});
    }
    return image_;
  }

  Case prepare(const cl::Program& program, const Way& way) {
    const cl::Memory in = input(way.memory);
    const cl::Kernel kernel = make_kernel(program, way.kernel, in, out_, count_);
    const size_t group = bench_.group_size(kernel, way.side == 0 ? 256 : way.side * way.side);
    context_.fill(out_, cl_uint{0}, 0, count_ * sizeof(cl_uint));
    const auto run = [this, in, kernel, group, width = std::min(way.side, group)] {
      return width == 0 ? bench_.kernel_ms(kernel, round_up(count_, group), group)
                        : bench_.kernel_ms(kernel, {row_texels, round_up(rows_, group / width)},
                                           {width, group / width});
    };
    return {"", run, [this] { return context_.read<uint32_t>(out_, count_) == expected_; }};
  }

  Workbench& bench_;
  const ClContext& context_;
  uint32_t count_;
  size_t rows_;
  cl::ImageFormat format_{CL_RGBA, CL_UNSIGNED_INT32};
  cl::Buffer buffer_;
  cl::Buffer out_;
  cl::Image2D image_;
  std::vector<uint32_t> expected_;
};

std::string image_read_finding(const LabOutcome& outcome) {
  const auto in_order = [&](std::string_view pattern, std::string_view way) {
    return outcome.timed(fmt::format("{}/{}", pattern, way));
  };
  const LabVariant* first = in_order("sequential", "1d-sampler");
  const LabVariant* squares = fastest(std::span(outcome.groups[0].variants).subspan(2, 4));
  const LabVariant* fetch = in_order("sequential", "image1d-buffer");
  const LabVariant* bare = in_order("sequential", "1d");
  std::string text;
  if (first != nullptr && squares != nullptr && bare != nullptr) {
    text = fmt::format(
        "In sequence, unpacking a 1D index ({:.1f} GB/s) is {} the best 2D launch{}, and a sampler "
        "is {} none. ",
        first->rate, against(*first, *squares),
        slower(*first, *squares) ? "" : ", so the old advice to launch in 2D does not hold here",
        against(*first, *bare));
    if (fetch != nullptr)
      text += fmt::format("The 1D fetch, image1d_buffer_t, is {} the folded image. ",
                          against(*fetch, *first));
  }
  std::vector<std::string> orders;
  for (size_t i = 0; i < patterns.size(); ++i) {
    const LabVariant* image = fastest(std::span(outcome.groups[i].variants).first(ways.size() - 1));
    const LabVariant* buffer = in_order(patterns.at(i), "buffer");
    if (image != nullptr && buffer != nullptr)
      orders.push_back(fmt::format("{} {} in {} order", against(*buffer, *image),
                                   orders.empty() ? "the best image read" : "it", patterns.at(i)));
  }
  return text +
         (orders.empty() ? "" : fmt::format("A plain buffer is {}.", fmt::join(orders, ", ")));
}

std::string run_image_read(Workbench& bench) {
  // On a GPU, far more than its cache holds.
  const auto count =
      static_cast<uint32_t>(bench.size({bench.on_cpu() ? mebi : 8 * mebi}, {64 * mebi}).width);
  bench.require_room(round_up(count, row_texels) * 16, 3);
  bench.outcome.subject =
      fmt::format("{} uint4 ({}), as an RGBA image {} wide", format_count(count),
                  format_bytes(uint64_t{16} * count), row_texels);
  const auto lab =
      bench.monitor.make_aside([&] { return std::make_unique<ImageRead>(bench, count); });
  for (size_t pattern = 0; pattern < patterns.size(); ++pattern) lab->time(pattern);
  return image_read_finding(bench.outcome);
}

}  // namespace

const Lab image_read_lab{
    {"image-read", "Why is read_imageui slower than CUDA's 1D fetch?", "a count of uint4"},
    run_image_read};

}  // namespace embers
