#include "profile/ledger.hpp"

#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "jobs/signature.hpp"
#include "profile/captured_job.hpp"

namespace embers {
namespace {

constexpr size_t most_samples = 4096;

// Half of the kernel's time goes on launches that are at least this long.
double typical_ms(std::vector<double> samples) {
  std::ranges::sort(samples);
  double rest = std::accumulate(samples.begin(), samples.end(), 0.0) / 2;
  for (const double ms : samples) {
    if ((rest -= ms) <= 0) return ms;
  }
  return 0;
}

bool has_same_code_and_sizes(const Capture& one, const Capture& other) {
  return std::equal(one.texts.begin(), one.texts.begin() + layer::first_argument,
                    other.texts.begin());
}

}  // namespace

std::string_view kind_name(layer::Kind kind) {
  return name_list("kernel", "snapshot", "write", "read", "write-image", "read-image", "copy",
                   "fill", "map", "unmap", "migrate", "gl-acquire", "gl-release", "create")
      .at(static_cast<size_t>(kind));
}

size_t Ledger::device_called(const ProfiledDevice& device) {
  std::vector<ProfiledDevice>& known = profile.devices;
  const auto place = static_cast<size_t>(
      std::ranges::find_if(known,
                           [&](const ProfiledDevice& other) {
                             return other.name == device.name && other.platform == device.platform;
                           }) -
      known.begin());
  if (place == known.size()) known.push_back(device);
  return place;
}

size_t Ledger::kernel_called(const std::string& name, size_t device) {
  const auto [row, is_new] = rows_.try_emplace({name, device}, rows_.size());
  if (is_new) {
    profile.kernels.push_back({std::string(as_written(one_line(name, 1000))), device});
    samples_.emplace_back();
  }
  return row->second;
}

void Ledger::add_launch(size_t kernel, const PlacedCommand& launch) {
  const Amount one{1, 0, in_ms(launch.length)};
  profile.kernels[kernel].launches.add(one);
  if (launch.is_debug) profile.kernels[kernel].unoptimised.add(one);
  if (!launch.is_timed) return;
  Samples& samples = samples_[kernel];
  if (++samples.seen <= most_samples) return samples.ms.push_back(one.ms);
  if (const size_t place = random_() % samples.seen; place < most_samples)
    samples.ms[place] = one.ms;
}

void Ledger::add_transfer(layer::Kind kind, uint64_t bytes, layer::Nanoseconds length) {
  transfers_[kind].add({1, bytes, in_ms(length)});
}

void Ledger::add_capture(size_t kernel, Capture capture) {
  choose_capture(kernel);
  samples_[kernel].newest = std::move(capture);
}

// The later one wins unless it is clearly less typical. A first launch often sees data that is all
// zeros, and cold memory or a busy device can make its time look typical all the same. So against a
// repeat of itself, it needs a far wider lead.
void Ledger::choose_capture(size_t kernel) {
  std::optional<Capture> other = std::exchange(samples_[kernel].newest, std::nullopt);
  std::optional<Capture>& kept = profile.kernels[kernel].capture;
  const double typical = typical_ms(samples_[kernel].ms);
  const auto distance = [&](const Capture& capture) {
    return std::abs(std::log((capture.ms + 1e-6) / (typical + 1e-6)));
  };
  if (!other) return;
  const bool repeats_first = kept && kept->is_first && has_same_code_and_sizes(*kept, *other);
  if (!kept || distance(*other) < distance(*kept) + (repeats_first ? std::log(4.0) : 0.2))
    std::swap(kept, other);
  if (other) remove_files(*other);
}

void Ledger::close(layer::Nanoseconds end) {
  profile.wall_ms = in_ms(end - start_);
  profile.split = timeline.finish(end);
  for (size_t kernel = 0; kernel < samples_.size(); ++kernel) {
    choose_capture(kernel);
    ProfiledKernel& row = profile.kernels[kernel];
    row.ms = summarise(samples_[kernel].ms);
    row.ms.count = samples_[kernel].seen;
    if (row.capture) row.not_replayed.clear();
  }
  std::erase_if(profile.kernels,
                [](const ProfiledKernel& kernel) { return kernel.launches.count == 0; });
  std::ranges::stable_sort(profile.kernels, std::greater(),
                           [](const ProfiledKernel& kernel) { return kernel.launches.ms; });
  for (const auto& [kind, amount] : transfers_)
    profile.transfers.push_back({kind_name(kind), amount});
  std::ranges::stable_sort(profile.transfers, std::greater(),
                           [](const ProfiledTransfer& row) { return row.amount.ms; });
  try {
    trace_.commit();
  } catch (const Error& error) {
    profile.warnings.push_back({"not-written", fmt::format("There is no trace: {}", error.what())});
  }
  if (slices_ >= most_slices)
    profile.warnings.push_back(
        {"trace-cut",
         fmt::format("The trace holds only the first {} events. The profile counts them all.",
                     format_whole(most_slices))});
}

}  // namespace embers
