#pragma once

#include <filesystem>
#include <string_view>

#include "base/files/output_file.hpp"

namespace embers {

// A Chrome trace, written as it goes.
class Trace {
 public:
  struct Track {
    int64_t process = 1;
    int number = 1;
  };

  explicit Trace(const std::filesystem::path& path);

  void name_process(int64_t process, std::string_view name);
  void name_track(Track track, std::string_view name);

  // `arguments` are the members of a JSON object.
  void add_slice(std::string_view name, Track track, double start_ms, double ms,
                 std::string_view arguments);
  void add_mark(std::string_view label, double at_ms);
  void commit();

 private:
  void add_event(std::string_view name, char phase, Track track, std::string_view rest);

  OutputFile file_;
  bool is_empty_ = true;
};

}  // namespace embers
