#include "layer/suspects.hpp"

#include <algorithm>

namespace embers::layer {
namespace {

constexpr size_t most_checked_bytes = size_t{1} << 30;
constexpr size_t most_regions = 64;
constexpr size_t most_read_backs = 8;

// Round trips often go through new buffers each time, so they are told apart by size.
uint32_t round_trip_subject(size_t bytes) { return static_cast<uint32_t>(mixed(bytes, 0) % 4096); }

void add_hash(Comparison& comparison, const void* data, size_t bytes) {
  const Nanoseconds begin = now();
  const uint64_t hash = hash_of(data, bytes);
  const Locked own;
  own->journal.write(Worked{{begin, now()}});
  const std::optional<uint64_t> other = std::exchange(comparison.first, hash);
  comparison.result.is_same = other == hash;
  if (other) own->journal.write(comparison.result);
}

std::shared_ptr<Comparison> start_check(Submission& submission, const Region& region,
                                        Compared about) {
  const auto check = std::make_shared<Comparison>(Comparison{about});
  const auto add = [check](const Snapshot& held) { add_hash(*check, held.data.get(), held.bytes); };
  return region.bytes <= most_checked_bytes && submission.snapshot(region, add) ? check : nullptr;
}

}  // namespace

void before_write(Submission& submission, Memory& memory, const Region& region, const void* host) {
  const uint64_t fingerprint = fingerprint_of(host, region.bytes);
  Command& command = submission.command;
  std::shared_ptr<Comparison> check;
  bool is_due = false;
  {
    const Locked own;
    if (memory.uploads.size() > most_regions) memory.uploads.erase(std::prev(memory.uploads.end()));
    const bool repeats =
        std::exchange(memory.uploads[hash_of(region.origin.data(), sizeof region.origin)],
                      fingerprint) == fingerprint;
    const auto read = std::ranges::find_if(own->read_backs, [&](const ReadBack& back) {
      return back.bytes == region.bytes &&
             (back.fingerprint ? back.fingerprint == fingerprint : back.destination == host);
    });
    if (read != own->read_backs.end()) {
      command.suspicion = Suspicion::round_trip;
      command.subject = round_trip_subject(region.bytes);
      Checks& checks = own->round_trips[command.subject];
      // With no wait between the two, the host cannot have touched the data.
      const bool is_certain =
          !read->fingerprint && read->waits == own->waits && !own->has_user_events;
      if (is_certain) own->journal.write(Compared{command.suspicion, command.subject, true});
      if (!is_certain) check = read->check;
      if (read->check || !checks.is_due()) checks.take_chance();
      checks.is_wanted = checks.is_due();
      own->read_backs.erase(read);
    } else if (repeats) {
      command.suspicion = Suspicion::repeated_upload;
      command.subject = memory.number;
      is_due = memory.checks.take_chance();
    }
  }
  if (is_due) check = start_check(submission, region, {command.suspicion, command.subject});
  if (check) add_hash(*check, host, region.bytes);
}

ReadBack before_read(Submission& submission, const Region& region, const void* host) {
  const uint32_t subject = round_trip_subject(region.bytes);
  const bool is_wanted = std::exchange(Locked()->round_trips[subject].is_wanted, false);
  return {.destination = host,
          .bytes = region.bytes,
          .check = is_wanted ? start_check(submission, region, {Suspicion::round_trip, subject})
                             : nullptr};
}

void after_read(ReadBack read, bool has_arrived) {
  if (has_arrived) read.fingerprint = fingerprint_of(read.destination, read.bytes);
  const Locked own;
  read.waits = own->waits;
  std::erase_if(own->read_backs,
                [&](const ReadBack& older) { return older.destination == read.destination; });
  own->read_backs.push_front(std::move(read));
  if (own->read_backs.size() > most_read_backs) own->read_backs.pop_back();
}

}  // namespace embers::layer
