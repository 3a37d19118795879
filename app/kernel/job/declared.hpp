// What a kernel's file says in comments such as `// @global 1024`. Each of a job's flags can be
// one.
#pragma once

#include "kernel/job/job.hpp"

namespace embers {

constexpr size_t max_sliders = 12;

// Its text points into that which it was read from.
struct Slider {
  std::string_view name;
  std::string_view help;
  double initial = 0;
  double min = 0;
  double max = 0;
};

// Removes it from `text`.
std::string_view take_word(std::string_view& text);

// These throw InputError.
void add_slider(std::vector<Slider>& sliders, std::string_view text);
std::vector<Slider> parse_sliders(const Job::List& texts);

// `word` is in lower case, without its @. An InputError from `use` gets the comment's place.
void for_each_declaration(
    const KernelFile& file,
    const std::function<void(const std::string& word, std::string_view text)>& use);

// The word for a field, and the field for a word, which may be null.
std::string declared_word(const JobField& field);
const JobField* declared_field(std::string_view word);

// Such a file is a job by itself.
bool declares_launch(const KernelFile& file);

// Where a job comes from, so that it can be made again when a file changes.
struct JobRecipe {
  std::filesystem::path file;  // if empty, it is `given`, or else the kernel's comments
  std::optional<Job> given;
  Job flags;                // these win; its kernel is set if a flag named that
  bool is_watched = false;  // then comments count also in a file that has no launch

  // With this kernel, unless it is null. It is yet to be checked. Throws InputError.
  Job make(const std::shared_ptr<const KernelFile>& kernel) const;
};

}  // namespace embers
