#include "demo/window/video.hpp"

#include "base/text.hpp"

namespace embers {
namespace {

// Its first pass is lossless, and takes about a megabyte a frame.
constexpr uint64_t most_gif_frames = 1500;

std::string kind_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

// A GIF counts in hundredths of a second, so it cannot have 60 frames.
uint32_t rate_for(const std::filesystem::path& path, bool scripted) {
  if (kind_of(path) != ".gif") return 60;
  return scripted ? 50 : 25;
}

// The files stay whole arguments, and "file:" keeps a name from being read as a protocol.
std::vector<std::string> ffmpeg_arguments(std::string_view options,
                                          std::initializer_list<std::filesystem::path> files) {
  std::vector<std::string> arguments{"-nostdin", "-loglevel", "error", "-y"};
  const auto* file = files.begin();
  for (const std::string_view word : split(options, ' '))
    arguments.push_back(word == "FILE" ? "file:" + (file++)->string() : std::string(word));
  return arguments;
}

}  // namespace

void require_recordable(const std::filesystem::path& path, uint64_t frames) {
  const std::string kind = kind_of(path);
  if (std::error_code ignored; (kind != ".mp4" && kind != ".webm" && kind != ".gif") ||
                               std::filesystem::is_other(path, ignored))
    throw InputError("'{}' is not a file that ends in .mp4, .webm or .gif.",
                     one_line(path.string()));
  if (frames == 0) throw InputError("a recording needs at least one frame.");
  if (kind == ".gif" && frames > most_gif_frames)
    throw InputError("a GIF takes {} frames at most. Record fewer, or choose .mp4 or .webm.",
                     most_gif_frames);
  try {
    const ChildProcess trial("ffmpeg", {"-version"});
  } catch (const Error&) {
    throw Error(
        "recording needs ffmpeg, which is not in PATH. Install it with 'sudo apt install ffmpeg', "
        "'brew install ffmpeg' on macOS, or 'winget install ffmpeg' on Windows.");
  }
}

Video::Video(std::filesystem::path target, Size size, bool scripted, OutputFile::IfTaken if_taken)
    : path(std::move(target)),
      fps(rate_for(path, scripted)),
      file_(path, if_taken),
      picture_(size) {
  const std::string kind = kind_of(path);
  std::string options = fmt::format("-f rawvideo -pix_fmt rgb24 -s {}x{} -r {} -i pipe:0 -vf vflip",
                                    size.width, size.height, fps);
  if (kind == ".gif") {
    first_pass_.emplace();
    options += " -c:v utvideo -f nut";
  } else {
    // Players want even sides and 4:2:0.
    options +=
        ",pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace "
        "bt709";
    // libx264 goes by -crf. An ffmpeg that lacks it has another encoder, which goes by the rate.
    options += kind == ".mp4"
                   ? fmt::format(" -crf 18 -b:v {} -preset veryfast -movflags +faststart -f mp4",
                                 std::min<size_t>(size.pixels() * fps, 500'000'000))
                   : " -crf 28 -b:v 0 -deadline realtime -cpu-used 6 -f webm";
  }
  encoder_.emplace("ffmpeg",
                   ffmpeg_arguments(options + " FILE", {first_pass_ ? first_pass_->path() / "frames"
                                                                    : file_.partial()}),
                   true);
}

uint64_t Video::most_frames() const { return first_pass_ ? most_gif_frames : UINT64_MAX; }

void Video::encode(Monitor& window) {
  const Picture picture = picture_.read();
  window.aside([&] {
    if (encoder_->deliver({reinterpret_cast<const char*>(picture.rgb.data()), picture.rgb.size()},
                          said_))
      return;
    await_encoder();
    throw Error("ffmpeg stopped before the end of {}.", path.string());
  });
  ++frames_;
}

std::filesystem::path Video::finish(Monitor& window) {
  if (frames_ == 0) throw Error("{} was not written: no frame was drawn.", path.string());
  window.begin_stage("Finishing the recording");
  window.aside([&] {
    await_encoder();
    if (!first_pass_) return;
    const std::filesystem::path frames = first_pass_->path() / "frames";
    const std::filesystem::path palette = first_pass_->path() / "palette";
    encoder_.emplace(
        "ffmpeg",
        ffmpeg_arguments("-i FILE -vf palettegen -c:v rawvideo -f nut FILE", {frames, palette}),
        true);
    await_encoder();
    encoder_.emplace(
        "ffmpeg",
        ffmpeg_arguments("-i FILE -i FILE -lavfi paletteuse=bayer:5:rectangle -f gif FILE",
                         {frames, palette, file_.partial()}),
        true);
    await_encoder();
  });
  return file_.commit();
}

void Video::await_encoder() {
  encoder_->close_input();
  std::optional<ChildResult> end;
  while (!end) end = encoder_->poll(said_);
  if (end->end != ChildResult::End::exited || end->code != 0)
    throw Error("ffmpeg could not write {}: {}", path.string(),
                said_.empty() ? "it gave no reason." : one_line(said_, 400));
}

}  // namespace embers
