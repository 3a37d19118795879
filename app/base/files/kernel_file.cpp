#include "base/files/kernel_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "base/error.hpp"
#include "base/files/input_file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_source_bytes = 4 * mebi;  // of all the files together
constexpr size_t max_includes = 1000;
constexpr size_t max_include_depth = 32;

// UTF-8 with line feeds, however the editor saved it.
std::string clean_source(const fs::path& path, std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos) {
    throw InputError("{} is UTF-16, or not text at all. Save it as UTF-8.", path.string());
  }
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::erase(text, '\r');
  return text;
}

std::string without_comments(std::string_view line, bool& in_comment) {
  std::string code;
  bool in_string = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const std::string_view pair = line.substr(i, 2);
    if (!in_string && pair == (in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++i;
    } else if (!in_comment) {
      if (!in_string && pair == "//") break;
      if (line[i] == '"') in_string = !in_string;
      code += line[i];
    }
  }
  return code;
}

// What follows "#name"; empty for any other line.
std::optional<std::string_view> directive(std::string_view code, std::string_view name) {
  code = trim(code);
  if (!code.starts_with('#') || !trim(code.substr(1)).starts_with(name)) return std::nullopt;
  return trim(trim(code.substr(1)).substr(name.size()));
}

class Expander {
 public:
  explicit Expander(KernelFile& kernel, Headers headers = {})
      : kernel_(kernel), headers_(std::move(headers)) {}

  void expand(const fs::path& path, std::optional<std::string> given = {}) {
    if (std::ranges::count(open_, identity_of(path)) > 0) return;  // its guard would stop it here
    if (!given) kernel_.files.push_back(path);
    const std::string text =
        clean_source(path, given ? std::move(*given) : read_file(path, max_source_bytes));
    bytes_ += text.size();
    if (open_.size() == max_include_depth || expansions_++ > max_includes ||
        bytes_ > max_source_bytes) {
      throw InputError("{} includes too much. The limits are {} in all, {} includes, and {} deep.",
                       kernel_.path.string(), format_bytes(max_source_bytes), max_includes,
                       max_include_depth);
    }
    open_.push_back(identity_of(path));
    mark(path, 1);
    bool in_comment = false;
    bool guarded = false;
    for (size_t begin = 0, number = 1; begin < text.size(); ++number) {
      const std::string_view line =
          std::string_view(text).substr(begin, text.find('\n', begin) - begin);
      begin += line.size() + 1;
      const bool began_in_comment = in_comment;
      const std::string code = without_comments(line, in_comment);
      if (const auto header = included(code, path)) {
        if (began_in_comment) kernel_.source += "*/\n";
        expand(header->path, header->text);
      } else if (!guarded && directive(code, "pragma") == "once") {
        guarded = true;
        const size_t id = ids_.emplace(open_.back(), ids_.size()).first->second;
        kernel_.source += fmt::format("#ifndef EMBERS_ONCE_{0}\n#define EMBERS_ONCE_{0}\n", id);
      } else {
        kernel_.source += fmt::format("{}\n", line);
        if (!trim(code).empty()) kernel_.code += fmt::format("{}\n", trim(code));
        // Marks inside a skipped branch are ignored, so its end needs one of its own.
        const bool ends_branch = directive(code, "el") || directive(code, "endif");
        if (ends_branch && !in_comment && !line.ends_with('\\')) mark(path, number + 1);
        continue;
      }
      mark(path, in_comment ? number : number + 1);
      if (in_comment) kernel_.source += "/*\n";
    }
    kernel_.source += guarded ? "\n#endif\n" : "\n";
    open_.pop_back();
  }

 private:
  struct Header {
    fs::path path;
    std::optional<std::string> text;  // if no file holds it
  };

  // Empty if there is no such file: the compiler then looks in its own places, or complains.
  std::optional<Header> included(std::string_view code, const fs::path& includer) const {
    const std::string_view quoted = directive(code, "include").value_or("");
    if (quoted.size() < 3 || (quoted.front() != '"' && quoted.front() != '<')) return std::nullopt;
    std::string name(quoted.substr(1, quoted.size() - 2));
    std::ranges::replace(name, '\\', '/');
    for (const auto& [known, text] : headers_) {
      const fs::path path = fs::path(known).lexically_normal();
      if (path == fs::path(name).lexically_normal() ||
          path == (includer.parent_path() / name).lexically_normal())
        return Header{path, text};
    }
    std::vector<fs::path> folders = kernel_.folders;
    if (quoted.front() == '"') folders.insert(folders.begin(), includer.parent_path());
    for (const fs::path& folder : folders) {
      std::error_code ignored;
      if (fs::is_regular_file(folder / name, ignored)) return Header{folder / name};
      if (fs::is_other(folder / name, ignored))  // the compiler might read it without end
        throw InputError("{} includes {}, which is a device or a pipe. Include a file.",
                         includer.string(), one_line(name));
    }
    return std::nullopt;
  }

  static fs::path identity_of(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(path, ignored);
  }

  void mark(const fs::path& path, size_t line) {
    std::string name = one_line(path.lexically_normal().generic_string(), 4096);
    std::ranges::replace_if(
        name, [](char letter) { return letter == '"' || letter == '\\'; }, '_');
    kernel_.source += fmt::format("#line {} \"{}\"\n", line, name);
  }

  KernelFile& kernel_;
  Headers headers_;
  size_t bytes_ = 0;
  size_t expansions_ = 0;
  std::vector<fs::path> open_;
  std::map<fs::path, size_t> ids_;
};

}  // namespace

std::string KernelFile::digest() const {
  return fmt::format("{:08x}",
                     crc32_z(0, reinterpret_cast<const Bytef*>(code.data()), code.size()));
}

bool KernelFile::mentions(std::string_view function) const {
  for (size_t at = code.find(function); at != std::string::npos; at = code.find(function, at + 1)) {
    const size_t next = code.find_first_not_of(" \t\n", at + function.size());
    const bool starts_word = at == 0 || !is_name_letter(code[at - 1]);
    if (starts_word && next != std::string::npos && code[next] == '(') return true;
  }
  return false;
}

std::vector<SourceLine> source_lines(std::string_view source) {
  std::vector<SourceLine> lines;
  std::string_view file;
  for (int number = 1; !source.empty();) {
    const std::string_view text = source.substr(0, source.find('\n'));
    source.remove_prefix(std::min(text.size() + 1, source.size()));
    const std::string_view mark = trim(text);
    const size_t quote = mark.find('"');
    const bool is_mark = mark.starts_with("#line ") && quote != std::string_view::npos;
    lines.push_back({text, file, number++, is_mark});
    if (!is_mark) continue;
    file = mark.substr(quote + 1, mark.size() - quote - 2);
    std::from_chars(mark.data() + 6, mark.data() + quote, number);
  }
  return lines;
}

KernelFile kernel_file_of(fs::path path, std::string source) {
  KernelFile kernel{std::move(path), std::move(source)};
  bool in_comment = false;
  for (const std::string_view line : split(kernel.source, '\n')) {
    const std::string code(trim(without_comments(line, in_comment)));
    if (!code.empty() && !directive(code, "line")) kernel.code += code + "\n";
  }
  return kernel;
}

KernelFile expand_kernel(const fs::path& name, std::string text, std::vector<fs::path> folders,
                         const Headers& headers) {
  KernelFile kernel{.path = name, .folders = std::move(folders)};
  Expander(kernel, headers).expand(name, std::move(text));
  return kernel;
}

KernelFile load_kernel_file(const fs::path& path, std::vector<fs::path> folders) {
  KernelFile kernel{.path = path, .folders = std::move(folders)};
  Expander(kernel).expand(path);
  return kernel;
}

}  // namespace embers
