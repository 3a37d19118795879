
#include "base/text.hpp"
#include "kernel/explain/explain.hpp"
#include "kernel/job/job_file.hpp"
#include "measure/verdict/warnings.hpp"
#include "program/mistakes/alternatives.hpp"
#include "program/replay/fix_folder.hpp"
#include "program/replay/replay.hpp"
#include "program/replay/savings.hpp"

namespace embers {
namespace {

constexpr size_t most_explained = 3;
constexpr double least_kernel_share = 0.1;  // of all the kernels' time
constexpr double least_fixed_share = 0.05;
constexpr double least_saving_ms = 0.01;     // a first launch on a GPU varies by about as much
constexpr double least_gain_over_run = 1.1;  // as the launches that stand for the others are few
constexpr size_t most_kept = 16;
constexpr double longest_replay_ms = 5000;

// Returns the reason if it fails.
std::string attempt(const std::function<void()>& work) {
  try {
    work();
    return "";
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    return one_line(describe(error), 400);
  }
}

// Launches with the same sizes and values may differ in time by the machine's noise alone.
bool is_worth_replaying(const Capture& other, const ProfiledKernel& kernel) {
  const Capture& own = kernel.captures.front();
  const bool is_alike = other.global == own.global && other.values == own.values &&
                        std::max(own.ms, other.ms) < 3 * std::min(own.ms, other.ms);
  return !is_alike && other.ms <= longest_replay_ms;
}

class Replays {
 public:
  Replays(const FollowUp& plan, Profile& profile, Monitor& monitor)
      : plan_(plan), profile_(profile), monitor_(monitor), devices_(list_devices()) {
    for (const ProfiledKernel& kernel : profile.kernels) kernels_ms_ += kernel.launches.ms;
  }

  void run() {
    const auto busiest = std::ranges::max_element(
        profile_.devices, {},
        [](const ProfiledDevice& device) { return std::pair(device.ms, device.commands); });
    main_device_ = static_cast<size_t>(busiest - profile_.devices.begin());
    profile_.device = device_of(main_device_).facts;
    for (size_t rank = 0;
         rank < std::min(profile_.kernels.size(), most_kept) && !plan_.capture_folder.empty();
         ++rank)
      keep(rank);
    if (!plan_.measures) return;

    const ClContext& context = context_of(main_device_);
    profile_.device = context.device.facts;
    if (context.device.facts.clock_scale != 1)
      profile_.warnings.push_back({"device-clock",
                                   "The device's clock does not count nanoseconds, so the times of "
                                   "the program's kernels and transfers are wrong."});
    warn_if_failed("Some costs were not measured",
                   attempt([&] { measure_alternatives(context, profile_, monitor_); }));
    for (const auto step : {&Replays::replay_without_mistakes, &Replays::explain}) {
      for (size_t rank = 0;
           rank < std::min(profile_.kernels.size(), most_explained) && is_costly(rank); ++rank)
        (this->*step)(rank);
    }
    if (plan_.fix_folder.empty()) return;
    for (size_t rank = 0; rank < profile_.kernels.size() && is_costly(rank, least_fixed_share);
         ++rank)
      fix(rank);
    warn_if_failed("The joint patch was not kept", attempt([&] {
                     profile_.joint_patch = keep_joint_patch(profile_, plan_.fix_folder).string();
                   }),
                   "not-written");
  }

 private:
  bool is_costly(size_t rank, double share = least_kernel_share) const {
    return rank == 0 || profile_.kernels[rank].launches.ms >= share * kernels_ms_;
  }

  void warn_if_failed(std::string_view what, const std::string& reason,
                      const char* id = "not-measured") {
    if (!reason.empty()) profile_.warnings.push_back({id, fmt::format("{}: {}", what, reason)});
  }

  const Device& device_of(size_t used) const {
    const ProfiledDevice& wanted = profile_.devices[used];
    for (const Device& device : devices_) {
      if (device.facts.platform == wanted.platform && device.facts.name == wanted.name)
        return device;
    }
    throw Error(
        "'embers devices' does not list {}. Set any variables that choose the driver for Embers "
        "too, and not only for the program.",
        wanted.name);
  }

  const ClContext& context_of(size_t used) {
    return contexts_.try_emplace(used, device_of(used)).first->second;
  }

  // Throws Error if it computes something else than the program's launch did.
  Job checked_job(const ProfiledKernel& kernel, const Capture& capture) {
    const Replay replay = replay_of(capture, kernel.name, context_of(kernel.device));
    Equality check{.text =
                       plan_.measures ? "one launch takes too long." : "Embers was told to end."};
    if (plan_.measures && capture.ms <= longest_replay_ms) {
      monitor_.begin_stage("Checking the replay of " + kernel.name);
      check = check_replay(device_of(kernel.device), replay);
    }
    if (check.differs())
      throw Error(
          "it then writes something else than it did in the program: {} It may use memory that is "
          "not among its arguments, or two of them may overlap.",
          check.text);
    if (!check.is_same() && &capture == &kernel.captures.front())
      warn_if_failed(
          fmt::format("The replay of {} could not be checked against the program's launch",
                      kernel.name),
          check.text, "replay-unchecked");
    return replay.job;
  }

  // Null if the kernel cannot be replayed, which its row then says.
  const Job* job_of(size_t rank) {
    ProfiledKernel& kernel = profile_.kernels[rank];
    if (const auto found = jobs_.find(rank); found != jobs_.end()) return &found->second;
    if (!kernel.not_replayed.empty()) return nullptr;
    monitor_.checkpoint();
    kernel.not_replayed = attempt([&] {
      if (kernel.captures.empty())
        throw Error("the program ended before any of its launches had been saved.");
      jobs_[rank] = checked_job(kernel, kernel.captures.front());
    });
    return kernel.not_replayed.empty() ? &jobs_[rank] : nullptr;
  }

  // The same, if it is also brief enough to run many times.
  const Job* brief_job_of(size_t rank) {
    ProfiledKernel& kernel = profile_.kernels[rank];
    if (kernel.captures.empty() || kernel.captures.front().ms <= longest_replay_ms)
      return job_of(rank);
    kernel.not_replayed = fmt::format(
        "one launch takes {}. Keep it with --capture, and give that to 'embers explain --job'.",
        format_duration(kernel.captures.front().ms));
    return nullptr;
  }

  void keep(size_t rank) {
    ProfiledKernel& kernel = profile_.kernels[rank];
    if (const Job* job = job_of(rank))
      warn_if_failed(kernel.name + " was not kept",
                     attempt([&] { kernel.job = keep_job(*job, plan_.capture_folder).string(); }),
                     "not-written");
  }

  const Device* best_gpu() const {
    const Device* best = nullptr;
    const auto merit = [](const Device& device) {
      return std::pair(!device.facts.integrated, device.facts.standard_units());
    };
    for (const Device& device : devices_) {
      if (device.facts.type == DeviceType::gpu && (best == nullptr || merit(device) > merit(*best)))
        best = &device;
    }
    return best;
  }

  void replay_without_mistakes(size_t rank) {
    ProfiledKernel& kernel = profile_.kernels[rank];
    const Device* gpu = profile_.devices[kernel.device].passes_over_gpu ? best_gpu() : nullptr;
    if (gpu != nullptr) profile_.alternatives.gpu = gpu->facts.name;
    const Job* job = gpu != nullptr || kernel.unoptimised.count > 0 ? brief_job_of(rank) : nullptr;
    if (job == nullptr) return;
    const Device& device = device_of(kernel.device);
    warn_if_failed(
        kernel.name + " was not replayed", attempt([&] {
          if (const Job optimised = without_debug_options(*job);
              kernel.unoptimised.count > 0 && to_json(optimised) != to_json(*job)) {
            monitor_.begin_stage(
                fmt::format("Replaying {} without the debug options", kernel.name));
            kernel.optimised_share = time_share(*job, device, optimised, device, monitor_);
          }
          if (gpu == nullptr) return;
          monitor_.begin_stage(fmt::format("Replaying {} on {}", kernel.name, gpu->facts.name));
          kernel.gpu_share = time_share(*job, device, *job, *gpu, monitor_);
          if (rank == 0)
            profile_.alternatives.gpu_transfers_ms =
                extra_transfer_ms(ClContext(*gpu), profile_, monitor_);
        }));
  }

  std::vector<OtherLaunch> retry_on_others(const ProfiledKernel& kernel, const Ceilings& ceilings,
                                           const Changes& changes) {
    std::vector<OtherLaunch> others;
    for (const Capture& other : std::span(kernel.captures).subspan(1)) {
      if (changes.empty() || !is_worth_replaying(other, kernel)) continue;
      warn_if_failed(
          fmt::format("The gains of {} are assumed, and not measured, for {:.0f}% of its time",
                      kernel.name, 100 * other.share),
          attempt([&] {
            const Job job = without_debug_options(checked_job(kernel, other));
            monitor_.begin_stage(
                fmt::format("Timing the changes on another launch of {}", kernel.name));
            others.push_back({other.share, retry_changes(device_of(kernel.device), job, ceilings,
                                                         changes, monitor_)});
          }));
    }
    return others;
  }

  void explain(size_t rank) {
    ProfiledKernel& kernel = profile_.kernels[rank];
    const Job* job = plan_.explains ? brief_job_of(rank) : nullptr;
    if (job == nullptr) return;
    std::optional<Ceilings> of_other_device;
    std::optional<Ceilings>& ceilings =
        kernel.device == main_device_ ? profile_.ceilings : of_other_device;
    Explanation explanation{kernel.name};
    std::vector<OtherLaunch> others;
    try {
      kernel.not_replayed = attempt([&] {
        explain_job(device_of(kernel.device), without_debug_options(*job), ceilings, monitor_,
                    explanation);
      });
      if (ceilings) others = retry_on_others(kernel, *ceilings, changes_of(explanation));
    } catch (const Cancelled&) {
      if (explanation.counted != Counted::none || explanation.evidence)
        kernel.explanation = std::move(explanation);
      throw;
    }
    weigh_gains(explanation, kernel, others);
    // A late launch often writes what the one before it wrote. Its time tells if it does the work.
    std::erase_if(explanation.warnings,
                  [](const Warning& warning) { return warning.id == "no-output"; });
    if (explanation.evidence && kernel.unoptimised.count == 0 && !explanation.is_brief) {
      const double replay_ms = explanation.evidence->whole.median;
      if (std::max(replay_ms, kernel.captures.front().ms) >
          3 * std::min(replay_ms, kernel.captures.front().ms) + 0.1)
        explanation.warnings.push_back(
            {"replay-differs",
             fmt::format("It takes {}, and took {} in the program. The device may have been busy, "
                         "or the kernel may use memory that is not among its arguments.",
                         format_duration(replay_ms), format_duration(kernel.captures.front().ms))});
    }
    for (const Warning& warning : explanation.warnings)
      profile_.warnings.push_back(
          {warning.id, fmt::format("In the replay of {}: {}", kernel.name, warning.text)});
    if (kernel.not_replayed.empty() || !explanation.errors.empty())
      kernel.explanation = std::move(explanation);
  }

  // What helps a large launch may slow the many small ones.
  void withdraw_unless_it_pays(const ProfiledKernel& kernel, const Job& job, FixOutcome& outcome) {
    const Device& device = device_of(kernel.device);
    const Fix& fix = outcome.fix.value();
    double left = 1 / fix.gain.factor();  // of the kernel's time in the whole run
    for (const Capture& other : std::span(kernel.captures).subspan(1)) {
      if (!is_worth_replaying(other, kernel)) continue;
      monitor_.begin_stage("Timing the fix on another launch of " + kernel.name);
      const Job own =
          without_debug_options(replay_of(other, kernel.name, context_of(kernel.device)).job);
      const std::optional<Job> fixed =
          own.kernel->code == job.kernel->code && own.build_options == job.build_options
              ? with_fix(device, own, fix)
              : std::nullopt;
      left += other.share *
              ((fixed ? time_share(own, device, *fixed, device, monitor_).value_or(1) : 1) -
               1 / fix.gain.factor());
    }
    const bool pays_elsewhere = left * least_gain_over_run <= 1 || left * fix.gain.factor() < 1.001;
    if (pays_elsewhere && (1 - left) * kernel.launches.ms > least_saving_ms) return;
    outcome.obstacle = fmt::format(
        "the one that made its typical launch {} faster {}", format_factor(fix.gain.factor()),
        pays_elsewhere ? "would save less in the whole run than a first launch varies"
                       : "gains too little, or loses, in its other launches");
    outcome.fix.reset();
  }

  void fix(size_t rank) {
    ProfiledKernel& kernel = profile_.kernels[rank];
    const Job* replayed = brief_job_of(rank);
    if (replayed == nullptr) return;
    const Job job =
        with_users_file(without_debug_options(*replayed), kernel.captures.front().working_folder);
    const Device& device = device_of(kernel.device);
    FixOutcome& outcome = kernel.fix.emplace(
        FixOutcome{.kernel = kernel.name, .obstacle = "the search was interrupted"});
    const auto keep_it = [&] {
      for (const Warning& warning : outcome.warnings)
        profile_.warnings.push_back(
            {warning.id, fmt::format("In the fix of {}: {}", kernel.name, warning.text)});
      if (outcome.fix)
        warn_if_failed(fmt::format("The fix of {} was not kept", kernel.name), attempt([&] {
                         kernel.patch =
                             keep_fix(kernel, job, device.facts.name, plan_.fix_folder).string();
                       }),
                       "not-written");
    };
    try {
      if (const std::string failure =
              attempt([&] { fix_job(device, job, plan_.fixing, monitor_, outcome); });
          !failure.empty())
        outcome.obstacle = failure.substr(0, failure.find_last_not_of('.') + 1);
      if (outcome.fix)
        warn_if_failed(
            fmt::format("The fix of {} was not timed on its other launches", kernel.name),
            attempt([&] { withdraw_unless_it_pays(kernel, job, outcome); }));
    } catch (const Cancelled&) {
      keep_it();
      throw;
    }
    keep_it();
  }

  const FollowUp& plan_;
  Profile& profile_;
  Monitor& monitor_;
  std::vector<Device> devices_;
  size_t main_device_ = 0;
  double kernels_ms_ = 0;
  std::map<size_t, ClContext> contexts_;
  std::map<size_t, Job> jobs_;
};

}  // namespace

void follow_up(const FollowUp& plan, Profile& profile, Monitor& monitor) {
  if (profile.devices.empty()) return;
  const std::string failure = attempt([&] { Replays(plan, profile, monitor).run(); });
  if (!failure.empty())
    profile.warnings.push_back({"not-measured", "Nothing more could be measured: " + failure});
}

}  // namespace embers
