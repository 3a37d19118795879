#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "labs/corners/fast_corners.hpp"
#include "labs/labs.hpp"

namespace embers {
namespace {

constexpr std::string_view plain_file = "kernels/labs/corners.cl";
constexpr std::string_view wide_file = "kernels/labs/corners_wide.cl";
constexpr size_t margin = 64;
constexpr cl_uchar unwritten = 0xEE;

struct Detector {
  std::string_view name;
  const char* kernel;
  std::string_view helper;  // shown with its source
  size_t pixels_each;
  std::string_view about;
};

constexpr auto detectors = std::to_array<Detector>({
    {"short-circuit", "short_circuit", "any_arc", 1,
     "The ring in an int16, and a chain of && for each of the 16 arcs."},
    {"running-count", "running_count", "", 1,
     "No branch: a count of the pixels in a row that pass."},
    {"bit-masks", "bit_masks", "nine_in_a_row", 1,
     "A bit for each pixel of the ring, and shifts to find a run."},
    {"early-rejection", "early_rejection", "nine_in_a_row", 1,
     "Four pixels of the ring decide whether to read the rest. One pixel a work-item."},
    {"local-tile", "local_tile", "nine_in_a_row", 1,
     "Early rejection, from a tile in local memory."},
    {"image", "from_image", "nine_in_a_row", 1, "Early rejection, from an image."},
    {"4-pixels", "four_pixels", "above", 4,
     "Early rejection, with four pixels a work-item in one word."},
    {"16-pixels", "sixteen_pixels", "pairs_allow", 16,
     "Early rejection, with sixteen pixels a work-item in a uchar16."},
});

class Corners {
 public:
  Corners(Workbench& bench, GreyPicture picture)
      : bench_(bench),
        context_(bench.context),
        picture_(std::move(picture)),
        pitch_(round_up(picture_.width, 64)),
        expected_(reference_corners(picture_, bench.options.threshold)),
        host_map_(expected_.size()),
        pixels_(context_.handle, CL_MEM_READ_ONLY, map_bytes() + 2 * margin),
        map_(context_.handle, CL_MEM_WRITE_ONLY, map_bytes()) {
    // The tile's size is compiled in, and only a built kernel knows its limit.
    for (size_t limit = context_.device.facts.max_local_size;
         program_() == nullptr || group_width_ * group_height_ > limit; limit = lowest_limit()) {
      while (group_width_ * group_height_ > limit)
        (group_height_ > 1 ? group_height_ : group_width_) /= 2;
      program_ = build_program(context_,
                               fmt::format("#define MARGIN {}\n#define GROUP_WIDTH {}\n#define "
                                           "GROUP_HEIGHT {}\n#define IMAGES {:d}\n{}{}",
                                           margin, group_width_, group_height_,
                                           bench.has_image_format(format_),
                                           kernel_source(plain_file), kernel_source(wide_file)),
                               Build::release, "-w")
                     .handle;
    }
    context_.fill(pixels_, cl_uchar{0}, 0, map_bytes() + 2 * margin);
    upload();
  }

  std::vector<Variant> ways() {
    std::vector<Variant> variants{variant(
        "one-cpu-core", "Plain C++ on one core of the host: early rejection, then bit masks.",
        source_of("app/labs/corners/fast_corners.cpp", {"has_nine_in_a_row", "find_corners"}),
        [this] {
          const auto run = [this] {
            return bench_.host_ms(
                [&] { find_corners(picture_, bench_.options.threshold, host_map_); });
          };
          return Case{"", run, [this] { return host_map_ == expected_; }};
        })};
    for (const Detector& detector : detectors)
      variants.push_back(on_device(detector.name, detector, [this] { return expected_; }));
    return variants;
  }

  std::vector<Variant> removals() {
    const auto all = [this](uint8_t value) {
      return [this, value] { return std::vector<uint8_t>(expected_.size(), value); };
    };
    return {
        on_device("first-attempt", detectors[0], [this] { return expected_; }),
        on_device("without-tests", {"", "without_tests", "", 1, "Its loads and its store alone."},
                  [this] { return ring_sums(); }),
        on_device("without-loads",
                  {"", "without_loads", "any_arc", 1,
                   "Its tests alone, on a made-up ring with no corner."},
                  all(0)),
        on_device("empty", {"", "empty", "", 1, "Its launch alone."}, all(unwritten))};
  }

  std::vector<Variant> transfers() {
    const auto send = [this] {
      context_.fill(pixels_, cl_uchar{0}, 0, map_bytes() + 2 * margin);
      return Case{"", [this] { return bench_.host_ms([&] { upload(); }); },
                  [this] { return download(pixels_, margin) == picture_.pixels; }};
    };
    const auto fetch = [this] {
      launch(detectors.back())();
      std::ranges::fill(host_map_, unwritten);
      return Case{"", [this] { return bench_.host_ms([&] { download(map_, 0); }); },
                  [this] { return host_map_ == expected_; }};
    };
    return {
        variant("upload", "The picture, from pageable memory.", "clEnqueueWriteBufferRect", send),
        variant("read-back", "The map of corners, a byte a pixel.", "clEnqueueReadBufferRect",
                fetch)};
  }

  // Every variant that was timed found exactly these.
  std::vector<Corner> corners() const {
    std::vector<Corner> found;
    for (size_t i = 0; i < expected_.size(); ++i) {
      if (expected_[i] != 0)
        found.push_back(
            {static_cast<uint32_t>(i % picture_.width), static_cast<uint32_t>(i / picture_.width)});
    }
    return found;
  }

  const GreyPicture& picture() const { return picture_; }

 private:
  size_t lowest_limit() {
    std::vector<cl::Kernel> kernels;
    program_.createKernels(&kernels);
    size_t limit = SIZE_MAX;
    for (const cl::Kernel& kernel : kernels) limit = std::min(limit, context_.size_limit(kernel));
    return limit;
  }

  size_t map_bytes() const { return pitch_ * picture_.height; }
  std::array<size_t, 3> region() const { return {picture_.width, picture_.height, 1}; }

  // The margin is a whole number of rows and a remainder, as the Rect calls want it.
  std::array<size_t, 3> origin(size_t offset) const {
    return {offset % pitch_, offset / pitch_, 0};
  }

  void upload() const {
    context_.queue.enqueueWriteBufferRect(pixels_, CL_TRUE, origin(margin), {}, region(), pitch_, 0,
                                          picture_.width, 0, picture_.pixels.data());
  }

  const std::vector<uint8_t>& download(const cl::Buffer& buffer, size_t offset) {
    context_.queue.enqueueReadBufferRect(buffer, CL_TRUE, origin(offset), {}, region(), pitch_, 0,
                                         picture_.width, 0, host_map_.data());
    return host_map_;
  }

  std::vector<uint8_t> ring_sums() const {
    std::vector<uint8_t> sums(expected_.size());
    for (size_t y = ring_radius;
         y + ring_radius < picture_.height && picture_.width > 2 * ring_radius; ++y) {
      const uint8_t* row = &picture_.pixels[y * picture_.width + ring_radius];
      uint8_t* out = &sums[y * picture_.width + ring_radius];
      const size_t count = picture_.width - 2 * ring_radius;
      std::copy_n(row, count, out);
      for (const ptrdiff_t offset : ring_offsets(picture_.width))
        std::transform(out, out + count, row + offset, out, std::plus<uint8_t>());
    }
    return sums;
  }

  Variant variant(std::string_view name, std::string_view about, std::string source,
                  std::function<Case()> prepare) const {
    return {std::string(name), std::string(about), std::move(source),
            static_cast<double>(expected_.size()) / 1e9, std::move(prepare)};
  }

  std::function<double()> launch(const Detector& detector) {
    cl::Memory input = pixels_;
    if (detector.name == "image") {
      bench_.require_image({picture_.width, picture_.height}, format_);
      input = cl::Image2D(context_.handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, format_,
                          picture_.width, picture_.height, 0, picture_.pixels.data());
    }
    const auto number = [](size_t value) { return static_cast<cl_int>(value); };
    const cl::Kernel kernel =
        make_kernel(program_, detector.kernel, input, map_, number(picture_.width),
                    number(picture_.height), number(pitch_), cl_int{bench_.options.threshold});
    const cl::NDRange global(round_up(pitch_ / detector.pixels_each, group_width_),
                             round_up(picture_.height, group_height_));
    return [this, input, kernel, global] {
      return bench_.kernel_ms(kernel, global, {group_width_, group_height_});
    };
  }

  Variant on_device(std::string_view name, const Detector& detector,
                    const std::function<std::vector<uint8_t>()>& expected) {
    const std::string_view file = detector.pixels_each == 1 ? plain_file : wide_file;
    const std::string source = detector.helper.empty()
                                   ? source_of(file, {detector.kernel})
                                   : source_of(file, {detector.helper, detector.kernel});
    return variant(name, detector.about, source, [=, this] {
      context_.fill(map_, unwritten, 0, map_bytes());
      return Case{"", launch(detector), [=, this] { return download(map_, 0) == expected(); }};
    });
  }

  Workbench& bench_;
  const ClContext& context_;
  GreyPicture picture_;
  size_t pitch_;
  size_t group_width_ = 64;
  size_t group_height_ = 4;
  std::vector<uint8_t> expected_;
  std::vector<uint8_t> host_map_;
  cl::ImageFormat format_{CL_R, CL_UNSIGNED_INT8};
  cl::Buffer pixels_;
  cl::Buffer map_;
  cl::Program program_;
};

std::string bottleneck(const LabOutcome& outcome) {
  const LabVariant* whole = outcome.timed("first-attempt");
  const LabVariant* loads = outcome.timed("without-tests");
  const LabVariant* tests = outcome.timed("without-loads");
  const LabVariant* empty = outcome.timed("empty");
  if (whole == nullptr || loads == nullptr || tests == nullptr) return "";
  if (empty != nullptr && empty->result.ms.median > 0.6 * whole->result.ms.median)
    return "It has too little work to time more than its launch. ";
  const char* cause = slower(*tests, *loads)
                          ? "It is bound by its tests"
                          : (slower(*loads, *tests) ? "It is bound by its loads"
                                                    : "Its tests and its loads weigh the same");
  return fmt::format(
      "{}: without the tests it takes {:.0f}% of its time, without the loads {:.0f}%. ", cause,
      100 * loads->result.ms.median / whole->result.ms.median,
      100 * tests->result.ms.median / whole->result.ms.median);
}

std::string corners_finding(const LabOutcome& outcome) {
  const LabVariant* host = outcome.timed("one-cpu-core");
  const LabVariant* first = outcome.timed("short-circuit");
  const LabVariant* best = fastest(std::span(outcome.groups[0].variants).subspan(1));
  if (host == nullptr || first == nullptr) return "";
  std::string text = fmt::format(
      "The first attempt ({}) is {} one CPU core. {}The best kernel, {} ({}), is {} it and {} the "
      "core. ",
      format_duration(first->result.ms.median), against(*first, *host), bottleneck(outcome),
      best->result.name, format_duration(best->result.ms.median), against(*best, *first),
      against(*best, *host));
  const LabVariant* early = outcome.timed("early-rejection");
  const LabVariant* tile = outcome.timed("local-tile");
  const LabVariant* image = outcome.timed("image");
  if (early != nullptr && tile != nullptr && image != nullptr && !slower(*early, *tile) &&
      !slower(*early, *image)) {
    text += "The old advice to use local memory or an image does not hold here. ";
  }
  const LabVariant* upload = outcome.timed("upload");
  const LabVariant* back = outcome.timed("read-back");
  if (upload == nullptr || back == nullptr) return text;
  const double transfers_ms = upload->result.ms.median + back->result.ms.median;
  return text + fmt::format("The transfers take {}, beside that kernel's {}.",
                            format_duration(transfers_ms), format_duration(best->result.ms.median));
}

GreyPicture picture_for(const Workbench& bench) {
  if (!bench.options.picture.empty()) return load_grey_picture(bench.options.picture);
  const Range size = bench.size({3168, 4752}, largest_picture);
  require_picture_size(size.width, size.height);
  return generate_picture(size);
}

std::string run_corners(Workbench& bench) {
  std::vector<Corner> corners;
  std::shared_ptr<const Picture> marked;
  const auto lab = bench.monitor.make_aside([&] {
    GreyPicture picture = picture_for(bench);
    bench.require_room(round_up(picture.width, 64) * picture.height, 3);
    auto made = std::make_unique<Corners>(bench, std::move(picture));
    corners = made->corners();
    marked = std::make_shared<Picture>(mark_corners(made->picture(), corners));
    return made;
  });
  const GreyPicture& picture = lab->picture();
  LabOutcome& outcome = bench.outcome;
  outcome.subject = fmt::format(
      "{}, {}x{}, threshold {}: {} corners, {:.2f}% of the pixels",
      bench.options.picture.empty() ? "a generated picture"
                                    : one_line(bench.options.picture.filename().string()),
      picture.width, picture.height, bench.options.threshold, fmt::group_digits(corners.size()),
      100.0 * static_cast<double>(corners.size()) / static_cast<double>(picture.pixels.size()));
  outcome.corners = std::move(corners);
  outcome.picture = std::move(marked);
  bench.time({"Detectors", "Gpixel/s"}, lab->ways(), 3);
  // The first attempt takes a CPU half a second on the whole picture.
  const size_t rows = std::min(picture.height, std::max<size_t>(2 * mebi / picture.width, 16));
  const auto top =
      !bench.on_cpu() || rows == picture.height ? nullptr : bench.monitor.make_aside([&] {
        return std::make_unique<Corners>(
            bench,
            GreyPicture{picture.width,
                        rows,
                        {picture.pixels.data(), picture.pixels.data() + rows * picture.width}});
      });
  bench.time({"The first attempt with parts removed" +
                  (top ? fmt::format(", on the top {} rows", rows) : ""),
              "Gpixel/s"},
             (top ? top : lab)->removals(), 0.5);
  bench.time({"Transfers, which no time above includes", "Gpixel/s"}, lab->transfers(), 0.3);
  return corners_finding(outcome);
}

}  // namespace

const Lab corners_lab{{"corners", "Why is my corner detector no faster than one CPU core?",
                       "the generated picture's WxH", true},
                      run_corners};

}  // namespace embers
