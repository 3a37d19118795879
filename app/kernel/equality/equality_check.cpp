#include "kernel/equality/equality_check.hpp"

#include "kernel/sweep/study.hpp"

namespace embers {
namespace {

using Answer = Equality::Answer;
using Blame = Equality::Blame;

const ProbeRequest thorough_probes{.seconds = 1, .most_groups = 64};
const ProbeRequest brief_probes{.seconds = 0.1};

std::string without_stop(std::string text) {
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string error_text(std::string_view subject, const KernelError& error) {
  const char* what =
      error.id == "race"
          ? "has a race"
          : (error.id == "barrier" ? "has a barrier that not all reach" : "leaves its memory");
  return fmt::format("{} {} at {}. {}", subject, what, error.place.name(),
                     without_stop(error.text));
}

// What the outputs that agreed are worth, over all the inputs so far.
class Agreement {
 public:
  void add(const Match& match) {
    // The extreme inputs would overstate what the user's own data loses.
    deviation_.add({match.deviation.is_any, inputs_ < 3 ? match.deviation.largest : 0});
    ++inputs_;
    for (const auto& [name, outcome] : match.outputs) {
      const bool is_list = outcome == Match::Outcome::equal_as_lists;
      seen_[name].insert(is_list ? Match::Outcome::equal : outcome);
      has_lists_ |= is_list;
    }
    for (const auto& [name, lanes] : match.folds) {
      folds_[name].resize(lanes.size());
      for (size_t lane = 0; lane < lanes.size(); ++lane) folds_[name][lane].add(lanes[lane]);
    }
  }

  // No later input could make it the same.
  bool is_hopeless() const {
    for (const auto& [name, outcomes] : seen_) {
      if (outcomes.contains(Match::Outcome::in_other_lists)) return true;
    }
    return inputs_ > 1 && !unfolded().empty() && std::ranges::all_of(seen_, [&](const auto& entry) {
             return folds_.contains(entry.first) ||
                    entry.second == std::set{Match::Outcome::unwritten};
           });
  }

  Equality answer() const {
    bool has_equal = false;
    for (const auto& [name, outcomes] : seen_) {
      if (folds_.contains(name)) continue;
      if (outcomes.contains(Match::Outcome::in_other_lists))
        return {Answer::not_compared,
                fmt::format("'{}' has the same records, but some lie in a part of it where the "
                            "reference never puts them, such as another list",
                            name)};
      if (outcomes.contains(Match::Outcome::not_finite) &&
          !outcomes.contains(Match::Outcome::equal))
        return {Answer::not_compared,
                fmt::format("'{}', or a member of it, is nearly all NaN or infinite. Give inputs "
                            "for which it is finite",
                            name),
                Blame::reference};
      has_equal |= outcomes.contains(Match::Outcome::equal);
    }
    if (!has_equal && folds_.empty())
      return {Answer::not_compared, "with these arguments the kernel writes nothing",
              Blame::reference};
    if (!has_equal && !unfolded().empty())
      return {Answer::not_compared,
              fmt::format(
                  "its only output is the scratch '{}', which has another sum, minimum and maximum",
                  unfolded())};
    const char* scratch = has_equal ? ", but for its scratch" : ", by the total of its scratch";
    return {Answer::same,
            fmt::format("on {}{}{}", counted(inputs_, "input"),
                        has_lists_ ? ", but for the order within lists" : "",
                        folds_.empty() ? "" : scratch),
            Blame::neither, !has_equal, deviation_};
  }

 private:
  // The first scratch that agrees under no fold.
  std::string unfolded() const {
    for (const auto& [name, lanes] : folds_) {
      if (!std::ranges::all_of(lanes, &Folds::agree)) return name;
    }
    return "";
  }

  size_t inputs_ = 0;
  bool has_lists_ = false;
  Deviation deviation_;
  std::map<std::string, std::set<Match::Outcome>> seen_;
  std::map<std::string, std::vector<Folds>> folds_;
};

}  // namespace

ReferenceFacts EqualityCheck::take_reference(const JobLaunch& launch) {
  known_ = {launch, worker_.take_reference(launch)};
  return known_.facts;
}

std::optional<KernelError> EqualityCheck::error_of(JobLaunch launch, bool is_thorough) try {
  if (!known_.is_probed) return std::nullopt;
  const Job& job = worker_.version(launch.version);
  if (launch.size.by_driver())
    launch.size = named_size(job, launch.size, worker_.describe(launch), device_, launch.defines);
  const Probed probed = prober_.run(launch, is_thorough ? thorough_probes : brief_probes);
  return probed.errors.empty() ? std::nullopt : std::optional(probed.errors.front());
} catch (const Cancelled&) {
  throw;
} catch (const Error&) {
  known_.is_probed = false;
  return std::nullopt;
}

// The probes go first, since a wild index may fault the device.
bool EqualityCheck::takes(const JobLaunch& reference) try {
  if (const auto error = error_of(reference, false); error && error->id == "out-of-range")
    return false;
  worker_.ask("try", reference);
  return true;
} catch (const Loss&) {
  return false;
}

// An argument is spared if the reference cannot take what the input has for it, as with indices.
std::optional<JobLaunch> EqualityCheck::admit(Input::Kind kind) {
  JobLaunch launch = known_.launch;
  if (kind == Input::Kind::given) return launch;
  const bool is_poison = kind == Input::Kind::poisoned;
  const bool is_extreme = kind > Input::Kind::fresh && kind != Input::Kind::zeros;
  if (!is_poison) reference_on(Input::Kind::poisoned);
  std::set<size_t> own_spared;
  std::set<size_t>& spared =
      is_poison ? known_.spared_poison : (is_extreme ? known_.spared_extremes : own_spared);
  std::set<size_t> varied = known_.facts.varied.at(static_cast<size_t>(kind));
  const auto sparing = [&](const std::set<size_t>& more) {
    launch.input = {kind, known_.spared_poison};
    launch.input.spared.insert(more.begin(), more.end());
    return launch;
  };
  const auto take_spared = [&] {
    std::erase_if(varied, [&](size_t place) { return spared.contains(place); });
    return !varied.empty() && takes(sparing(spared));
  };
  if (is_extreme && !known_.is_probed) {
    for (const size_t place : varied) {
      if (known_.facts.with_wholes.contains(place)) spared.insert(place);
    }
  }
  // A number that bounds a loop may make it all but endless.
  launch.limit_s = std::min(1 + known_.facts.ms / 20, worker_.version(0).time_limit_s());
  if (take_spared()) return launch;
  const std::set<size_t> all = known_.facts.varied.at(static_cast<size_t>(kind));
  std::set<size_t> culprits;
  for (const size_t place : varied) {
    std::set<size_t> others = all;
    others.erase(place);
    if (varied.size() == 1 || !takes(sparing(others))) culprits.insert(place);
  }
  spared.merge(culprits);
  if (take_spared()) return launch;
  spared.merge(varied);
  return std::nullopt;
}

const std::optional<JobLaunch>& EqualityCheck::reference_on(Input::Kind kind) {
  if (!known_.inputs.contains(kind)) known_.inputs[kind] = admit(kind);
  return known_.inputs.at(kind);
}

double EqualityCheck::screen(const JobLaunch& candidate, WorkerLink& worker) {
  double ms = 0;
  for (const Input::Kind kind : {Input::Kind::given, Input::Kind::poisoned}) {
    const std::optional<JobLaunch>& reference = reference_on(kind);
    if (!reference || (kind != Input::Kind::given && !known_.facts.variation.empty())) continue;
    const Match match = worker.compare(*reference, candidate);
    if (!match.difference.empty())
      throw Loss(Failure::differs, match.difference + std::string(words_for(kind)));
    if (kind == Input::Kind::given) ms = match.ms;
  }
  return ms;
}

std::optional<Equality> EqualityCheck::find_fault(const JobLaunch& candidate) {
  if (!known_.facts.variation.empty())
    return {
        {Answer::not_compared,
         fmt::format("the reference's output varies from run to run ({})", known_.facts.variation),
         Blame::reference}};
  if (!known_.error) known_.error = error_of(known_.launch, true);
  const bool is_own_source = candidate.version == known_.launch.version;
  if (const std::optional<KernelError>& error = *known_.error)
    return {{Answer::not_compared,
             error_text(is_own_source ? "the kernel" : "the original", *error), Blame::reference}};
  if (const auto error =
          candidate.is_like(known_.launch) ? std::nullopt : error_of(candidate, true))
    return {{Answer::not_compared, error_text("it", *error), Blame::candidate}};
  if (!known_.is_probed && may_lack_barrier(candidate))
    return {{Answer::not_compared,
             "it shares local memory, and only probes could tell whether its barriers are enough. "
             "Those need Clang, a kernel that Clang can read, and a driver that can run them"}};
  return std::nullopt;
}

// A GPU runs neighbouring work-items in step, so there a lost barrier may never show in the output.
bool EqualityCheck::may_lack_barrier(const JobLaunch& candidate) {
  return worker_.version(candidate.version).kernel->code !=
             worker_.version(known_.launch.version).kernel->code &&
         worker_.describe(candidate).has_local_memory;
}

// This reaches the work-groups that are not traced. A kernel may rightly wait for an
// earlier group, though, and then never ends.
std::string EqualityCheck::change_with_order(JobLaunch candidate) try {
  candidate.order = 1;
  candidate.limit_s =
      std::min(2 + worker_.run({candidate.version, candidate.size, candidate.defines}) / 20,
               worker_.version(0).time_limit_s());
  const Match match =
      worker_.compare(reference_on(Input::Kind::poisoned).value_or(known_.launch), candidate);
  for (const auto& [name, outcome] : match.outputs) {
    if (outcome == Match::Outcome::follows_order) return fmt::format("'{}' differs", name);
  }
  return match.difference;
} catch (const InputError&) {
  return "";
} catch (const Loss& loss) {
  return loss.failure == Failure::crash || loss.failure == Failure::overrun
             ? without_stop(loss.what())
             : "";
}

Equality EqualityCheck::compare_once(const JobLaunch& candidate) try {
  if (const auto error = error_of(candidate, true))
    return {Answer::not_compared, error_text("it", *error), Blame::candidate};
  const Match match = worker_.compare(known_.launch, candidate, false);
  if (!match.difference.empty()) return {Answer::differs, match.difference};
  Agreement agreement;
  agreement.add(match);
  return agreement.answer();
} catch (const Loss& loss) {
  return {Answer::not_compared, without_stop(loss.what()), Blame::candidate};
}

Equality EqualityCheck::compare(const JobLaunch& candidate) {
  Agreement agreement;
  for (size_t number = 0; number < Input::kinds && !agreement.is_hopeless(); ++number) {
    const auto kind = static_cast<Input::Kind>(number);
    if (kind == Input::Kind::fresh) {
      if (const std::optional<Equality> fault = find_fault(candidate)) return *fault;
    }
    if (kind >= Input::Kind::fresh && candidate.is_like(known_.launch) &&
        agreement.answer().is_same())
      break;
    const std::optional<JobLaunch>& reference = reference_on(kind);
    if (!reference) continue;
    try {
      const Match match = worker_.compare(*reference, candidate, false);
      if (!match.difference.empty())
        return {Answer::differs, match.difference + std::string(words_for(kind))};
      agreement.add(match);
    } catch (const Loss& loss) {
      const bool is_wrong = loss.failure == Failure::crash || loss.failure == Failure::overrun;
      return {is_wrong ? Answer::differs : Answer::not_compared,
              without_stop(loss.what()) + std::string(words_for(kind))};
    }
  }
  Equality found = agreement.answer();
  if (!found.is_same()) return found;
  if (const std::string change = change_with_order(candidate); !change.empty())
    return {Answer::not_compared,
            fmt::format("its output changes when its work-items run in another order ({}). Look "
                        "for a race, such as a missing barrier",
                        change),
            candidate.is_like(known_.launch) || !change_with_order(known_.launch).empty()
                ? Blame::reference
                : Blame::candidate};
  if (!known_.is_probed) found.text += ", without a check for races and accesses out of range";
  return found;
}

}  // namespace embers
