#pragma once

#include <filesystem>
#include <optional>

#include "base/files/output_file.hpp"
#include "base/system/child_process.hpp"
#include "base/system/temporary_folder.hpp"
#include "demo/render/kept_picture.hpp"
#include "measure/monitor.hpp"

namespace embers {

// Throws InputError for a name that is no kind of recording or for too many frames, and Error if
// there is no ffmpeg.
void require_recordable(const std::filesystem::path& path, uint64_t frames = 1);

// A recording through ffmpeg. No frame is dropped: a slow encoder slows the window instead. The
// file appears whole or not at all.
class Video {
 public:
  Video(std::filesystem::path target, Size size, bool scripted,
        OutputFile::IfTaken if_taken = OutputFile::IfTaken::replace);

  // A frame is taken before the swap, and encoded after it.
  void take(unsigned framebuffer, Size size) const { picture_.copy_from(framebuffer, size); }

  // These throw Error if ffmpeg has failed.
  void encode(Monitor& window);
  std::filesystem::path finish(Monitor& window);

  uint64_t frames() const { return frames_; }
  uint64_t most_frames() const;

  const std::filesystem::path path;
  const uint32_t fps;

 private:
  void await_encoder();

  OutputFile file_;
  KeptPicture picture_;
  std::optional<TemporaryFolder> first_pass_;  // of a GIF, whose palette needs all the frames
  std::optional<ChildProcess> encoder_;
  std::string said_;
  uint64_t frames_ = 0;
};

}  // namespace embers
