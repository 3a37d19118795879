#include "program/layer/suspects.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace embers::layer {
namespace {

constexpr size_t most_checked_bytes = size_t{1} << 30;
constexpr size_t most_regions = 64;
constexpr size_t most_read_backs = 8;

// Round trips often go through new buffers each time, so they are told apart by size.
// Those whose read did not block have subjects of their own.
constexpr uint32_t unseen_trips = 4096;
uint32_t round_trip_subject(size_t bytes) {
  return static_cast<uint32_t>(mixed(bytes, 0) % unseen_trips);
}

uint64_t hash_meanwhile(const void* data, size_t bytes) {
  const Nanoseconds begin = now();
  const uint64_t hash = whole_hash(data, bytes);
  if (const Period period{begin, now()}; period.length() > 5000)
    Locked()->journal.write(Worked{period});
  return hash;
}

void add_hash(Comparison& comparison, uint64_t hash) {
  const Locked own;
  const std::optional<uint64_t> other = std::exchange(comparison.first, hash);
  comparison.result.is_same = other == hash;
  if (other) own->journal.write(comparison.result);
}

std::shared_ptr<Comparison> start_check(Submission& submission, const Region& region,
                                        Compared about) {
  const auto check = std::make_shared<Comparison>(Comparison{about});
  const auto hash_later = [check](const std::shared_ptr<Snapshot>& held) {
    Chores& chores = state().chores;
    chores.add(chores.new_number(), held->bytes, [check, held] {
      if (const auto data = held->read()) add_hash(*check, whole_hash(data.get(), held->bytes));
    });
  };
  return region.bytes <= most_checked_bytes && submission.snapshot(region, hash_later) ? check
                                                                                       : nullptr;
}

// Returns whether it is the data of a read, whatever the host may have done to it since.
bool follows_read(Command& command, size_t bytes, const void* host, uint64_t fingerprint) {
  const uint32_t subject = round_trip_subject(bytes);
  ReadBack read;
  bool is_same = false;
  {
    const Locked own;
    const auto found = std::ranges::find_if(own->read_backs, [&](const ReadBack& back) {
      return back.bytes == bytes &&
             (back.fingerprint ? back.fingerprint == fingerprint : back.destination == host);
    });
    if (found == own->read_backs.end()) return false;
    read = std::move(*found);
    own->read_backs.erase(found);
    auto& [checks, watch] = own->round_trips[subject];
    watch.is_suspect = true;
    // With no wait between the two, the host cannot have touched the data.
    is_same = read.fingerprint ? !read.hash && watch.takes_on_trust()
                               : read.waits == own->waits && !own->has_user_events;
    if (!read.fingerprint && !is_same) {  // only the device can tell what arrived, now and then
      if (read.check || !checks.is_due()) checks.take_chance();
      checks.is_wanted = checks.is_due();
      command.suspicion = Suspicion::round_trip;
      command.subject = subject + unseen_trips;
    }
  }
  if (read.check && !is_same) add_hash(*read.check, hash_meanwhile(host, bytes));
  if (read.hash) is_same = read.hash == hash_meanwhile(host, bytes);
  const Locked own;
  if (read.hash || is_same) own->round_trips[subject].second.add(is_same);
  if (!is_same) return true;
  command.suspicion = Suspicion::round_trip;
  command.subject = subject;
  own->journal.write(Compared{command.suspicion, subject, true});
  return true;
}

}  // namespace

uint64_t whole_hash(const void* data, size_t bytes) {
  constexpr size_t piece = 2 << 20;
  if (bytes <= piece) return hash_of(data, bytes);
  std::atomic<size_t> taken = 0;
  std::atomic<uint64_t> sum = 0;
  const auto work = [&] {
    for (size_t at = 0; (at = taken.fetch_add(piece)) < bytes;)
      sum += mixed(hash_of(static_cast<const char*>(data) + at, std::min(piece, bytes - at)), at);
  };
  std::vector<std::future<void>> helpers(
      std::clamp<size_t>(std::min<size_t>(std::thread::hardware_concurrency(), bytes / piece / 2),
                         1, 16) -
      1);
  for (std::future<void>& helper : helpers) helper = std::async(work);
  work();
  for (const std::future<void>& helper : helpers) helper.wait();
  return sum;
}

uint64_t fingerprint_of(const void* data, size_t bytes) {
  constexpr size_t samples = 12;
  constexpr size_t each = 32;
  if (bytes <= samples * each) return hash_of(data, bytes);
  std::array<char, samples * each> taken{};
  for (size_t i = 0; i < samples; ++i)
    std::copy_n(static_cast<const char*>(data) + (bytes - each) * i / (samples - 1), each,
                &taken.at(i * each));
  return mixed(hash_of(taken.data(), taken.size()), bytes);
}

// The hash shows that the host sends what it sent before. Whether the device still held that
// depends on what has used the memory since, so each set of users is checked by itself.
void before_write(Submission& submission, Memory& memory, const Region& region, const void* host) {
  const uint64_t fingerprint = fingerprint_of(host, region.bytes);
  const uint64_t place = mixed(hash_of(region.origin.data(), sizeof region.origin), region.bytes);
  Command& command = submission.command;
  const bool is_trip = follows_read(command, region.bytes, host, fingerprint);
  Upload last;
  {
    const Locked own;
    if (memory.uploads.size() > most_regions) memory.uploads.erase(std::prev(memory.uploads.end()));
    for (auto& [other, upload] : memory.uploads) upload.users |= user_bit(0, place);
    last = std::exchange(memory.uploads[place], {fingerprint});
  }
  const bool looks_same = !is_trip && last.fingerprint == fingerprint;
  last.watch.is_suspect |= looks_same;
  std::optional<uint64_t> hash;
  if (looks_same && last.watch.takes_on_trust()) hash = last.hash;
  if (!hash && !is_trip && last.watch.is_open()) hash = hash_meanwhile(host, region.bytes);
  const bool is_same = looks_same && hash && last.hash.value_or(*hash) == hash;
  if (hash) last.watch.add(is_same);
  bool is_due = false;
  {
    const Locked own;
    Upload& upload = memory.uploads[place];
    std::tie(upload.hash, upload.watch) = std::tie(hash, last.watch);
    if (!is_same || !hash) return;
    command.suspicion = Suspicion::repeated_upload;
    command.subject =
        static_cast<uint32_t>(mixed(mixed(memory.number, last.users), last.hash ? 1 : 2));
    is_due = (memory.checks.size() < most_regions || memory.checks.contains(command.subject)) &&
             memory.checks[command.subject].take_chance();
  }
  if (const auto check =
          is_due ? start_check(submission, region, {command.suspicion, command.subject}) : nullptr)
    add_hash(*check, *hash);
}

ReadBack before_read(Submission& submission, const Region& region, const void* host) {
  const uint32_t subject = round_trip_subject(region.bytes);
  const bool is_wanted = !submission.command.blocks &&
                         std::exchange(Locked()->round_trips[subject].first.is_wanted, false);
  return {.destination = host,
          .bytes = region.bytes,
          .check = is_wanted ? start_check(submission, region,
                                           {Suspicion::round_trip, subject + unseen_trips})
                             : nullptr};
}

void after_read(ReadBack read, bool has_arrived) {
  if (has_arrived) {
    read.fingerprint = fingerprint_of(read.destination, read.bytes);
    const Watch watch = Locked()->round_trips[round_trip_subject(read.bytes)].second;
    if (watch.is_open() && !watch.takes_on_trust())
      read.hash = hash_meanwhile(read.destination, read.bytes);
  }
  const Locked own;
  read.waits = own->waits;
  const auto is_outdated = [&](const ReadBack& older) {
    return older.destination == read.destination;
  };
  // A hash that no write has come for was wasted.
  if (const auto older = std::ranges::find_if(own->read_backs, is_outdated);
      older != own->read_backs.end() && older->hash)
    ++own->round_trips[round_trip_subject(older->bytes)].second.changed;
  std::erase_if(own->read_backs, is_outdated);
  own->read_backs.push_front(std::move(read));
  if (own->read_backs.size() > most_read_backs) own->read_backs.pop_back();
}

}  // namespace embers::layer
