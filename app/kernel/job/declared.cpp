#include "kernel/job/declared.hpp"

#include <cctype>

#include "base/text.hpp"
#include "kernel/arguments/argument_spec.hpp"
#include "kernel/job/job_file.hpp"

namespace embers {
namespace {

Job declared_job(const std::shared_ptr<const KernelFile>& kernel) {
  Job job{kernel};
  const bool has_launch = declares_launch(*kernel);
  for_each_declaration(*kernel, [&](const std::string& word, std::string_view text) {
    const JobField* field = declared_field(word);
    // Doxygen has an @arg too.
    if (field == nullptr || (word == "arg" && !has_launch && argument_name(text).empty())) return;
    std::string value(text.empty() && field->one == &Job::pad ? "on" : text);
    if (value.empty()) throw InputError("it needs a value.");
    if (field->many == &Job::defines && value.find('=') == std::string::npos) {
      value = take_word(text);
      if (!text.empty()) value += fmt::format("={}", text);
    }
    if (field->many != nullptr) (job.*field->many).push_back(value);
    if (field->many == &Job::sliders) parse_sliders(job.sliders);
    if (field->one != nullptr && !std::exchange(job.*field->one, value).empty())
      throw InputError("it is declared twice. Keep one.");
  });
  job.visit_files([&](std::filesystem::path& path) { path = kernel->data_file(path); });
  return job;
}

}  // namespace

std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

void add_slider(std::vector<Slider>& sliders, std::string_view text) {
  Slider slider{take_word(text)};
  const std::array words{take_word(text), take_word(text), take_word(text)};
  if (words.back().empty() || !std::ranges::all_of(slider.name, is_name_letter) ||
      std::isalpha(static_cast<unsigned char>(slider.name.front())) == 0)
    throw InputError("write it as @slider NAME VALUE LEAST MOST, then any words of help.");
  for (const Slider& earlier : sliders) {
    if (canonical_name(earlier.name) == canonical_name(slider.name))
      throw InputError("'{}' is declared twice. Keep one.", slider.name);
  }
  if (sliders.size() == max_sliders)
    throw InputError("a file can have {} sliders at most.", max_sliders);
  const auto number = [](std::string_view word) {
    return parse_real(word.substr(0, word.size() - (word.ends_with('f') ? 1 : 0)), -1e9, 1e9);
  };
  slider = {slider.name, text, number(words[0]), number(words[1]), number(words[2])};
  if (slider.min >= slider.max || slider.initial < slider.min || slider.initial > slider.max) {
    throw InputError(
        "{} starts at {}, which is not within a range from {} to {}. The order is VALUE LEAST "
        "MOST.",
        slider.name, slider.initial, slider.min, slider.max);
  }
  sliders.push_back(slider);
}

std::vector<Slider> parse_sliders(const Job::List& texts) {
  std::vector<Slider> sliders;
  for (const std::string& text : texts) add_slider(sliders, text);
  return sliders;
}

void for_each_declaration(
    const KernelFile& file,
    const std::function<void(const std::string& word, std::string_view text)>& use) {
  for (const SourceLine& line : source_lines(file.source)) {
    std::string_view text = trim(line.text);
    if (!text.starts_with("//")) continue;
    text = text.substr(2);
    const std::string_view typed = take_word(text);
    if (!typed.starts_with('@')) continue;
    std::string word = canonical_name(typed.substr(1));
    if (word.ends_with(':')) word.pop_back();
    if (word.empty() || !std::ranges::all_of(word, is_name_letter)) continue;
    try {
      use(word == "color" ? "colour" : word, trim(text.substr(0, text.find("//"))));
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}: {}", line.file, line.line, lower_case(typed), error.what());
    }
  }
}

std::string declared_word(const JobField& field) {
  return field.many == &Job::defines ? "define" : std::string(field.flag).substr(2);
}

const JobField* declared_field(std::string_view word) {
  for (const JobField& field : job_fields()) {
    if (field.use != JobField::Use::tuning && canonical_name(declared_word(field)) == word)
      return &field;
  }
  return nullptr;
}

bool declares_launch(const KernelFile& file) {
  bool found = false;
  for_each_declaration(file, [&](const std::string& word, std::string_view /*text*/) {
    found |= word == "global" || word == "step";
  });
  return found;
}

Job JobRecipe::make(const std::shared_ptr<const KernelFile>& kernel) const {
  Job job = file.empty() ? given.value_or(Job()) : load_job(file);
  if (file.empty() && !given && kernel && (is_watched || declares_launch(*kernel)))
    job = declared_job(kernel);
  if (kernel) job.kernel = kernel;
  override_job(job, flags);
  return job;
}

}  // namespace embers
