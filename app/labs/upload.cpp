#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <memory>
#include <utility>

#include "base/numbers.hpp"
#include "labs/labs.hpp"

namespace embers {
namespace {

constexpr cl_device_info image_pitch_alignment = 0x104A;  // of cl_khr_image2d_from_buffer

// Host memory that the driver has allocated, and so may reach without a copy of its own.
class Pinned {
 public:
  Pinned(const ClContext& context, size_t bytes)
      : queue_(context.queue),
        buffer_(context.handle, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes),
        data_(static_cast<float*>(
            queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes))) {}
  ~Pinned() {
    clEnqueueUnmapMemObject(queue_(), buffer_(), data_, 0, nullptr, nullptr);
    clFinish(queue_());
  }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;

  float* data() const { return data_; }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  float* data_;
};

// Misaligned host memory would be a third measuring mistake.
class Pageable {
 public:
  explicit Pageable(size_t count) : storage_(count + page / sizeof(float)) {}

  float* data() {
    void* start = storage_.data();
    size_t room = storage_.size() * sizeof(float);
    return static_cast<float*>(std::align(page, sizeof(float), start, room));
  }

 private:
  static constexpr size_t page = 4096;
  std::vector<float> storage_;
};

class Upload {
 public:
  Upload(Workbench& bench, Range size)
      : bench_(bench),
        context_(bench.context),
        queue_(context_.queue),
        size_(size),
        format_(bench.has_image_format({CL_INTENSITY, CL_FLOAT}) ? CL_INTENSITY : CL_R, CL_FLOAT),
        source_(size.total()),
        landing_(size.total()),
        pinned_(context_, bytes()),
        buffer_(context_.handle, CL_MEM_READ_WRITE, bytes()) {}

  std::string subject() const {
    return fmt::format("a {} image of {} floats, {}", size_.name(),
                       format_.image_channel_order == CL_R ? "CL_R" : "CL_INTENSITY",
                       format_bytes(bytes()));
  }

  std::vector<Variant> ways_in() {
    return {renamed("image-write", write_image(size_.height, false)),
            renamed("buffer-write", write_buffer(size_.height, false)),
            renamed("image-write-pinned", write_image(size_.height, true)),
            renamed("buffer-write-pinned", write_buffer(size_.height, true)),
            whole("map-unmap", "Map a buffer, copy into it on the host, unmap.",
                  "clEnqueueMapBuffer(CL_MAP_WRITE_INVALIDATE_REGION)"
                  "\nmemcpy\nclEnqueueUnmapMemObject\nclFinish",
                  &Upload::map_and_unmap),
            whole("image-over-buffer",
                  "Write a buffer that an image is a view of: 2D where the device can, else 1D.",
                  "clCreateImage(desc.buffer = buffer), once\nclEnqueueWriteBufferRect\nclFinish",
                  &Upload::image_over_buffer),
            whole("buffer-to-image", "A copy on the device, as after a buffer write.",
                  "clEnqueueCopyBufferToImage\nclFinish", &Upload::buffer_to_image),
            whole("image-read", "Read the image back into pageable memory.",
                  "clEnqueueReadImage\nclFinish", &Upload::read_image),
            whole("buffer-read", "Read a buffer back into pageable memory.",
                  "clEnqueueReadBuffer\nclFinish", &Upload::read_buffer<false>),
            whole("buffer-read-pinned", "Read a buffer back into pinned memory.",
                  "clEnqueueReadBuffer\nclFinish", &Upload::read_buffer<true>)};
  }

  std::vector<Variant> mistakes() {
    return {
        renamed("timed-properly", write_image(size_.height, false)),
        whole("no-warm-up", "The first write to a new image, which pays for its allocation.",
              "clCreateImage\nstart the clock\nclEnqueueWriteImage\nclFinish\nread the clock",
              &Upload::no_warm_up),
        whole("no-finish", "The clock is read when the call returns, not when the write is done.",
              "start the clock\nclEnqueueWriteImage(blocking = CL_FALSE)\nread the clock\nclFinish",
              &Upload::no_finish)};
  }

  std::vector<Variant> sizes() {
    std::vector<Variant> variants;
    for (int way = 0; way < 3; ++way) {
      for (size_t rows = size_.height; rows > 0; rows /= 8) {
        const Variant variant = way == 0 ? write_image(rows, false) : write_buffer(rows, way == 2);
        variants.push_back(
            renamed(fmt::format("{}/{}", variant.name, format_bytes(bytes(rows))), variant));
      }
    }
    return variants;
  }

 private:
  size_t bytes(size_t rows) const { return rows * size_.width * sizeof(float); }
  size_t bytes() const { return bytes(size_.height); }
  std::array<size_t, 3> region(size_t rows) const { return {size_.width, rows, 1}; }

  static Variant renamed(std::string name, Variant variant) {
    variant.name = std::move(name);
    return variant;
  }

  Variant of_rows(std::string name, std::string about, std::string calls, size_t rows,
                  std::function<Case()> prepare) {
    const auto fresh = [this, rows, prepare = std::move(prepare)] {
      // New values for each variant, so that none can pass on what another left behind.
      ++generation_;
      float* values = source_.data();
      for (size_t i = 0; i < rows * size_.width; ++i)
        values[i] = static_cast<float>((i * 7 + generation_) % 1'000'003);
      return prepare();
    };
    return {std::move(name),
            std::move(about),
            std::move(calls),
            static_cast<double>(bytes(rows)) / 1e9,
            fresh,
            {{"bytes", bytes(rows)}}};
  }

  Variant whole(std::string name, std::string about, std::string calls, Case (Upload::*prepare)()) {
    return of_rows(std::move(name), std::move(about), std::move(calls), size_.height,
                   [this, prepare] { return (this->*prepare)(); });
  }

  const float* host_source(size_t rows, bool pinned) {
    return pinned ? static_cast<float*>(std::memcpy(pinned_.data(), source_.data(), bytes(rows)))
                  : source_.data();
  }

  cl::Image2D new_image() const {
    bench_.require_image(size_, format_);
    return {context_.handle, CL_MEM_READ_ONLY, format_, size_.width, size_.height};
  }

  const cl::Image2D& image() { return image_() != nullptr ? image_ : image_ = new_image(); }

  bool landed(size_t rows) {
    return std::memcmp(landing_.data(), source_.data(), bytes(rows)) == 0;
  }

  bool image_holds(const cl::Image& held, size_t rows, const std::array<size_t, 3>& extent) {
    queue_.enqueueReadImage(held, CL_TRUE, {}, extent, 0, 0, landing_.data());
    return landed(rows);
  }

  bool buffer_holds(size_t rows) {
    queue_.enqueueReadBuffer(buffer_, CL_TRUE, 0, bytes(rows), landing_.data());
    return landed(rows);
  }

  template <class Calls>
  Case timed(Calls calls, std::function<bool()> verify) const {
    return {"", [this, calls] { return bench_.host_ms(calls); }, std::move(verify)};
  }

  Variant write_image(size_t rows, bool pinned) {
    return of_rows("image",
                   pinned ? "Write the image from pinned memory."
                          : "Write the image from ordinary, pageable memory.",
                   "clEnqueueWriteImage\nclFinish", rows, [=, this] {
                     return timed(
                         [=, this, to = image(), from = host_source(rows, pinned)] {
                           queue_.enqueueWriteImage(to, CL_FALSE, {}, region(rows), 0, 0, from);
                         },
                         [=, this] { return image_holds(image_, rows, region(rows)); });
                   });
  }

  Variant write_buffer(size_t rows, bool pinned) {
    return of_rows(pinned ? "pinned-buffer" : "buffer",
                   pinned ? "Write a buffer from a mapped CL_MEM_ALLOC_HOST_PTR buffer."
                          : "Write a buffer from ordinary, pageable memory.",
                   "clEnqueueWriteBuffer\nclFinish", rows, [=, this] {
                     return timed(
                         [=, this, from = host_source(rows, pinned)] {
                           queue_.enqueueWriteBuffer(buffer_, CL_FALSE, 0, bytes(rows), from);
                         },
                         [=, this] { return buffer_holds(rows); });
                   });
  }

  Case map_and_unmap() {
    return timed(
        [this] {
          void* mapped =
              queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes());
          std::memcpy(mapped, source_.data(), bytes());
          queue_.enqueueUnmapMemObject(buffer_, mapped);
        },
        [this] { return buffer_holds(size_.height); });
  }

  Case image_over_buffer() {
    const bool flat = !context_.device.has_extension("cl_khr_image2d_from_buffer");
    bench_.require_image(flat ? Range{1, 1} : size_, format_);
    cl_uint alignment = 1;
    if (flat) bench_.require_image_buffer(size_.total());
    if (!flat) context_.device.handle.getInfo(image_pitch_alignment, &alignment);
    const size_t pitch = round_up(size_.width, std::max(alignment, 1U)) * sizeof(float);
    const cl::Buffer under(context_.handle, CL_MEM_READ_ONLY, pitch * size_.height);
    cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = size_.total()};
    if (!flat)
      shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
               .image_width = size_.width,
               .image_height = size_.height,
               .image_row_pitch = pitch};
    shape.buffer = under();
    cl_int status = CL_SUCCESS;
    const cl::Image2D view(
        clCreateImage(context_.handle(), CL_MEM_READ_ONLY, &format_, &shape, nullptr, &status));
    check_cl(status, "clCreateImage");
    return timed(
        [=, this] {
          queue_.enqueueWriteBufferRect(under, CL_FALSE, {}, {}, {bytes(1), size_.height, 1}, pitch,
                                        0, bytes(1), 0, source_.data());
        },
        [=, this] {
          return image_holds(
              view, size_.height,
              flat ? std::array<size_t, 3>{size_.total(), 1, 1} : region(size_.height));
        });
  }

  Case buffer_to_image() {
    queue_.enqueueWriteBuffer(buffer_, CL_TRUE, 0, bytes(), source_.data());
    return timed(
        [this, to = image()] {
          queue_.enqueueCopyBufferToImage(buffer_, to, 0, {}, region(size_.height));
        },
        [this] { return image_holds(image_, size_.height, region(size_.height)); });
  }

  Case read_image() {
    queue_.enqueueWriteImage(image(), CL_TRUE, {}, region(size_.height), 0, 0, source_.data());
    return timed(
        [this] {
          queue_.enqueueReadImage(image_, CL_FALSE, {}, region(size_.height), 0, 0,
                                  landing_.data());
        },
        [this] { return landed(size_.height); });
  }

  template <bool IntoPinned>
  Case read_buffer() {
    queue_.enqueueWriteBuffer(buffer_, CL_TRUE, 0, bytes(), source_.data());
    float* to = IntoPinned ? pinned_.data() : landing_.data();
    return timed([this, to] { queue_.enqueueReadBuffer(buffer_, CL_FALSE, 0, bytes(), to); },
                 [this, to] { return std::memcmp(to, source_.data(), bytes()) == 0; });
  }

  Case no_warm_up() {
    const auto fresh = std::make_shared<cl::Image2D>();
    const auto run = [this, fresh] {
      *fresh = new_image();
      return bench_.host_ms([&] {
        queue_.enqueueWriteImage(*fresh, CL_FALSE, {}, region(size_.height), 0, 0, source_.data());
      });
    };
    return {"", run,
            [this, fresh] { return image_holds(*fresh, size_.height, region(size_.height)); }};
  }

  Case no_finish() {
    const auto run = [this, to = image()] {
      const Stopwatch watch;
      queue_.enqueueWriteImage(to, CL_FALSE, {}, region(size_.height), 0, 0, source_.data());
      const double ms = watch.elapsed_ms();
      queue_.finish();
      return ms;
    };
    return {"", run, [this] { return image_holds(image_, size_.height, region(size_.height)); }};
  }

  Workbench& bench_;
  const ClContext& context_;
  const cl::CommandQueue& queue_;
  Range size_;
  cl::ImageFormat format_;
  Pageable source_;
  Pageable landing_;
  Pinned pinned_;
  cl::Buffer buffer_;
  cl::Image2D image_;
  size_t generation_ = 0;
};

std::string upload_finding(const LabOutcome& outcome) {
  const LabVariant* image = outcome.timed("image-write");
  const LabVariant* buffer = outcome.timed("buffer-write");
  const LabVariant* pinned = outcome.timed("buffer-write-pinned");
  std::string text;
  if (image != nullptr && buffer != nullptr) {
    text = fmt::format(
        "Writing the image ({:.1f} GB/s) is {} writing a buffer ({:.1f} GB/s){}. ", image->rate,
        against(*image, *buffer), buffer->rate,
        slower(*image, *buffer) ? "" : ": the old advice to avoid images does not hold here");
    const LabVariant* copy = outcome.timed("buffer-to-image");
    if (slower(*image, *buffer) && copy != nullptr) {
      text += fmt::format("A buffer write and then a copy on the device take {}, against {}. ",
                          format_duration(buffer->result.ms.median + copy->result.ms.median),
                          format_duration(image->result.ms.median));
    }
  }
  if (buffer != nullptr && pinned != nullptr) {
    text += fmt::format("Pinned memory ({:.1f} GB/s) is {} pageable{}. ", pinned->rate,
                        against(*pinned, *buffer),
                        slower(*buffer, *pinned) ? "" : ", so pinning buys nothing");
  }
  const LabVariant* proper = outcome.timed("timed-properly");
  for (const auto& [name, mistake] :
       {std::pair("no-warm-up", "With no warm-up"), std::pair("no-finish", "With no finish")}) {
    const LabVariant* mistaken = outcome.timed(name);
    if (proper == nullptr || mistaken == nullptr) continue;
    const bool misleads = slower(*mistaken, *proper) || slower(*proper, *mistaken);
    text += fmt::format(
        "{} the write {}. ", mistake,
        misleads ? "seems " + against(*mistaken, *proper) + " it is" : "measures the same here");
  }
  return text;
}

std::string run_upload(Workbench& bench) {
  const Range size = bench.size({3168, 4752}, {16384, 16384});
  bench.require_room(size.total() * sizeof(float), bench.on_cpu() ? 8 : 6);
  const auto upload =
      bench.monitor.make_aside([&] { return std::make_unique<Upload>(bench, size); });
  bench.outcome.subject = upload->subject();
  bench.time({"Ways in and out", "GB/s"}, upload->ways_in(), 2);
  bench.time({"Two measuring mistakes, on the image write", "GB/s"}, upload->mistakes(), 1);
  bench.time({"Writes against size", "GB/s", LabGroup::Shape::curves}, upload->sizes(), 1);
  return upload_finding(bench.outcome);
}

}  // namespace

const Lab upload_lab{{"upload", "Why is writing an image so slow?", "the image's WxH"}, run_upload};

}  // namespace embers
