#include "program/records/process_reader.hpp"

#include <numeric>

#include "base/text.hpp"
#include "measure/device/opencl.hpp"

namespace embers {
namespace {

// In the trace, threads have the tracks below this, and each queue has a few above it.
constexpr int first_queue_track = 65536;
constexpr int most_lanes = 16;

}  // namespace

ProcessReader::ProcessReader(const std::filesystem::path& path, Ledger& ledger)
    : process(std::stoll(path.stem().string())), ledger_(ledger), habits_(ledger.profile.habits) {
  file_.map(path.string(), sizeof(layer::Ring));
  ring_ = static_cast<layer::Ring*>(file_.data());
  if (ring_ == nullptr) throw Error("cannot read the records of process {}.", process);
}

ProcessReader::~ProcessReader() { ring_->is_abandoned = true; }

void ProcessReader::read() {
  const uint64_t written = ring_->written.load(std::memory_order_acquire);
  for (uint64_t place = ring_->read; place < written; ++place) {
    const layer::Record record = ring_->records[place % layer::Ring::capacity];
    if (place % 256 == 0) ring_->read.store(place, std::memory_order_release);
    // A program that writes where it should not may hit the ring too.
    if (record.index() >= std::variant_size_v<layer::Record>)
      throw Error("the program overwrote its own records.");
    std::visit([&](const auto& each) { take(each); }, record);
    if (texts_.size() > 1 && !std::holds_alternative<layer::TextPiece>(record))
      texts_.assign(1, "");
  }
  ring_->read.store(written, std::memory_order_release);
}

void ProcessReader::close(layer::Nanoseconds end) {
  if (ring_->is_abandoned.exchange(true))
    ledger_.profile.warnings.push_back(
        {"incomplete", "Embers fell too far behind the program, so the later calls are missing."});
  read();
  for (auto& [handle, known] : queues_) known.history.close(end);
  habits_.close();
  ledger_.profile.calls += ring_->calls;
  ++ledger_.profile.processes;
}

void ProcessReader::take(const layer::TextPiece& piece) {
  texts_.back() +=
      std::string_view(piece.letters.data(), piece.letters.size()).substr(0, piece.count);
  if (piece.is_last) texts_.emplace_back();
}

void ProcessReader::take(const layer::DeviceSeen& seen) {
  devices_.push_back(ledger_.device_called(
      {one_line(texts_.at(0)), one_line(texts_.at(1)), seen.passes_over_gpu}));
}

void ProcessReader::take(const layer::KernelSeen& /*seen*/) {
  kernel_names_.push_back(texts_.at(0));
}

void ProcessReader::take(const layer::Called& called) {
  ledger_.timeline.add(Activity::other_calls, called.period);
  habits_.add(called);
  trace(layer::function_name(called.function), called.thread, called.period,
        called.status == CL_SUCCESS ? "" : fmt::format(R"("status":{})", called.status));
}

void ProcessReader::take(const layer::Worked& worked) {
  ledger_.timeline.add(Activity::embers, worked.period);
}

void ProcessReader::take(const layer::Built& built) {
  ledger_.timeline.add(Activity::builds, built.period);
  habits_.add(built);
}

void ProcessReader::take(const layer::Filled& filled) {
  ledger_.timeline.add(Activity::transfers, filled.period);
  ledger_.add_transfer(layer::Kind::create, filled.bytes, filled.period.length());
}

void ProcessReader::take(const layer::Command& command) {
  const Activity activity = command.blocks ? Activity::waiting : Activity::other_calls;
  ledger_.timeline.add(command.kind == layer::Kind::snapshot ? Activity::embers : activity,
                       command.call);
  if (ledger_.traces())
    trace(fmt::format("enqueue {}", name_of_command(command)), command.thread, command.call);
  queue(command.queue).history.add(command);
}

void ProcessReader::take(const layer::Finished& finished) {
  if (finished.status < 0)
    ledger_.profile.habits.failures["A command ended in " + cl_error_name(finished.status)].add(
        {1});
  queue(finished.queue).history.add(finished);
}

void ProcessReader::take(const layer::Waited& waited) {
  ledger_.timeline.add(Activity::waiting, waited.period);
  queue(waited.queue).history.add(waited);
}

void ProcessReader::take(const layer::Captured& captured) {
  size_t read = 0;
  const auto text = [&] { return std::move(texts_.at(read++)); };
  Capture capture{0, text(), text(), text(), text()};
  std::tie(capture.has_results, capture.values) = std::tie(captured.has_results, captured.values);
  while (capture.arguments.size() < captured.arguments)
    capture.arguments.push_back({text(), text()});
  while (read + 1 < texts_.size()) {
    Capture::Unit& unit = capture.units.emplace_back(Capture::Unit{text(), text()});
    for (size_t headers = std::stoul(text()); headers > 0; --headers)
      unit.headers.insert({text(), text()});
  }
  ledger_.add_capture(kernel_row(captured.kernel, captured.device), std::move(capture),
                      captured.specimen);
}

void ProcessReader::take(const layer::Ranges& ranges) {
  std::array<uint64_t, 3>& divisors =
      ledger_.profile.kernels[kernel_row(ranges.kernel, ranges.device)].range_divisors;
  for (size_t d = 0; d < 3; ++d) divisors.at(d) = std::gcd(divisors.at(d), ranges.divisors.at(d));
}

void ProcessReader::take(const layer::NotCaptured& refusal) {
  ledger_.profile.kernels[kernel_row(refusal.kernel, refusal.device)].not_replayed = texts_.at(0);
}

void ProcessReader::take_placed(const PlacedCommand& command) {
  habits_.add(command);
  if (ledger_.traces()) trace_on_device(command);
  if (command.kind == layer::Kind::snapshot)
    return ledger_.timeline.add(Activity::embers, command.run);
  ProfiledDevice& device = ledger_.profile.devices[devices_.at(command.device)];
  ++device.commands;
  device.ms += in_ms(command.length);
  const bool is_launch = command.kind == layer::Kind::kernel;
  ledger_.timeline.add(is_launch ? Activity::kernels : Activity::transfers, command.run);
  if (is_launch) ledger_.add_launch(kernel_row(command.subject, command.device), command);
  if (!is_launch) ledger_.add_transfer(command.kind, command.bytes, command.length);
}

ProcessReader::Queue& ProcessReader::queue(uint64_t handle) {
  if (const auto found = queues_.find(handle); found != queues_.end()) return found->second;
  const QueueHistory history([this](const PlacedCommand& command) { take_placed(command); });
  return queues_.emplace(handle, Queue{history, static_cast<int>(queues_.size())}).first->second;
}

size_t ProcessReader::kernel_row(uint32_t kernel, uint8_t device) {
  const auto [row, is_new] = kernel_rows_.try_emplace({kernel, device});
  if (is_new) row->second = ledger_.kernel_called(kernel_names_.at(kernel), devices_.at(device));
  return row->second;
}

std::string_view ProcessReader::name_of_command(const layer::Command& command) {
  if (command.kind == layer::Kind::snapshot) return "Embers' own copy";
  return command.kind == layer::Kind::kernel
             ? ledger_.profile.kernels[kernel_row(command.subject, command.device)].name
             : kind_name(command.kind);
}

void ProcessReader::trace(std::string_view name, int track, layer::Period period,
                          std::string_view arguments) {
  if (!ledger_.traces()) return;
  ledger_.write_trace([&](Trace& file) {
    if (named_tracks_.empty()) file.name_process(process, ledger_.profile.program);
    if (named_tracks_.insert(track).second)
      file.name_track({process, track},
                      track < first_queue_track
                          ? fmt::format("Thread {}", track)
                          : fmt::format("Queue {}", (track - first_queue_track) / most_lanes + 1));
    file.add_slice(name, {process, track}, ledger_.trace_ms(period.begin), in_ms(period.length()),
                   arguments);
  });
}

// Slices on one track may not overlap.
void ProcessReader::trace_on_device(const PlacedCommand& command) {
  Queue& own = queue(command.queue);
  size_t lane = 0;
  while (lane < own.lanes.size() && lane + 1 < most_lanes && own.lanes[lane] > command.run.begin)
    ++lane;
  own.lanes.resize(std::max(own.lanes.size(), lane + 1));
  own.lanes[lane] = command.run.end;
  trace(name_of_command(command),
        first_queue_track + own.number * most_lanes + static_cast<int>(lane), command.run,
        fmt::format(R"({}"estimated":{})",
                    command.bytes > 0 ? fmt::format(R"("bytes":{},)", command.bytes) : "",
                    !command.is_timed));
}

}  // namespace embers
