#include "program/records/ledger.hpp"

#include "base/text.hpp"
#include "kernel/job/signature.hpp"
#include "program/replay/replay.hpp"

namespace embers {
namespace {

constexpr size_t most_samples = 4096;

constexpr size_t most_captures = 3;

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
  if (launch.is_swapped) ++profile.kernels[kernel].swapped;
  if (launch.is_debug) profile.kernels[kernel].unoptimised.add(one);
  Samples& samples = samples_[kernel];
  samples.times.add(static_cast<double>(launch.length), launch.items_step);
  if (!launch.is_timed) return;
  if (++samples.seen <= most_samples) return samples.ms.push_back(one.ms);
  if (const size_t place = random_() % samples.seen; place < most_samples)
    samples.ms[place] = one.ms;
}

void Ledger::add_transfer(layer::Kind kind, uint64_t bytes, layer::Nanoseconds length) {
  transfers_[kind].add({1, bytes, in_ms(length)});
}

void Ledger::add_capture(size_t kernel, Capture capture, layer::Specimen specimen) {
  capture.ms = specimen.ns / 1e6;
  profile.kernels[kernel].captures.push_back(std::move(capture));
  samples_[kernel].specimens.push_back(specimen);
  thin_captures(kernel, most_captures + 1, true);
}

void Ledger::thin_captures(size_t kernel, size_t most, bool is_running) {
  std::vector<Capture>& captures = profile.kernels[kernel].captures;
  std::vector<layer::Specimen>& specimens = samples_[kernel].specimens;
  while (const auto spare = samples_[kernel].times.spare(specimens, most, is_running)) {
    remove_files(captures[*spare]);
    captures.erase(captures.begin() + static_cast<ptrdiff_t>(*spare));
    specimens.erase(specimens.begin() + static_cast<ptrdiff_t>(*spare));
  }
}

void Ledger::rank_captures(size_t kernel) {
  thin_captures(kernel, most_captures, false);
  std::vector<Capture>& captures = profile.kernels[kernel].captures;
  if (captures.size() < 2) return;
  const std::vector<double> shares = samples_[kernel].times.shares(samples_[kernel].specimens);
  for (size_t i = 0; i < captures.size(); ++i) captures[i].share = shares[i];
  std::ranges::stable_sort(captures, std::greater(), &Capture::share);
}

void Ledger::close(layer::Nanoseconds end) {
  profile.wall_ms = in_ms(end - start_);
  profile.split = timeline.finish(end);
  for (size_t kernel = 0; kernel < samples_.size(); ++kernel) {
    rank_captures(kernel);
    ProfiledKernel& row = profile.kernels[kernel];
    row.ms = summarise(samples_[kernel].ms);
    row.ms.count = samples_[kernel].seen;
    if (!row.captures.empty()) row.not_replayed.clear();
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
