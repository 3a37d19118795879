#include "report/measurements_report.hpp"

#include <nlohmann/json.hpp>
#include <string>

#include "report/report.hpp"

namespace embers {

namespace {

Json with_spread(const Stats& ms) {
  Json stats = to_json(ms);
  stats.update({{"p25", ms.p25},
                {"p75", ms.p75},
                {"median_low", ms.median_low},
                {"median_high", ms.median_high}});
  return stats;
}

Json defines_report(const Defines& defines) {
  Json object = Json::object();
  for (const auto& [name, text] : defines) {
    const Json number = Json::parse(text, nullptr, false);
    object[name] = number.is_number() ? number : Json(text);
  }
  return object;
}

Json slowdown_report(const std::optional<Slowdown>& slowdown) {
  return slowdown ? Json(name_of(slowdown->handicap)) : Json();
}

}  // namespace

Json to_json(LocalSize size) {
  return size.by_driver() || size.y != 0 ? Json(size.name()) : Json(size.x);
}

Json to_json(const Ceilings& ceilings) {
  return {{"bandwidth_gb_s", ceilings.bandwidth_gb_s()},
          {"copy_gb_s", ceilings.copy_gb_s},
          {"read_gb_s", ceilings.read_gb_s},
          {"gflops", ceilings.gflops},
          {"launch_us", ceilings.launch_us},
          {"cache_bytes", ceilings.cache_bytes},
          {"cache_gb_s", ceilings.bandwidth_gb_s(ceilings.cache_bytes)},
          {"clock_ratio", ceilings.clock_ratio}};
}

Json to_json(const std::optional<Resources>& resources) {
  const auto or_null = [](const std::optional<uint64_t>& count) {
    return count ? Json(*count) : Json();
  };
  const Resources known = resources.value_or(Resources());
  const std::optional<Occupancy> room = known.occupancy();
  return {{"registers", or_null(known.registers)},
          {"spill_bytes", or_null(known.spill_bytes)},
          {"local_bytes", resources ? Json(known.local_bytes) : Json()},
          {"groups_per_unit", room ? Json(room->groups) : Json()},
          {"occupancy", room ? Json(room->share()) : Json()},
          {"limited_by", room ? Json(name_of(room->limited_by)) : Json()}};
}

Json to_json(const Evidence& evidence) {
  Json entry = {{"kernel", evidence.kernel},
                {"local_size", to_json(evidence.local_size)},
                {"preferred_multiple", evidence.preferred_multiple}};
  entry["slowed_by"] = slowdown_report(evidence.slowed_by);
  if (evidence.rival.count > 0) entry["rival_local_size"] = to_json(evidence.rival_size);
  if (evidence.model_particles > 0) entry["model_particles"] = evidence.model_particles;
  for (const EvidenceRow& row : evidence_rows) {
    if (const Stats& ms = evidence.*row.ms; ms.count > 0)
      entry["ms"][std::string(row.key)] = with_spread(ms);
  }
  return entry;
}

Json to_json(const Verdict& verdict) {
  const Remedy& advice = verdict.advice;
  return {{"bound", name_of(verdict.bound)},
          {"text", verdict.text()},
          {"frame_bound", name_of(verdict.frame)},
          {"kernel_bound", name_of(verdict.kernel)},
          {"try", advice.key.empty() ? Json() : Json::object({{advice.key, advice.value}})}};
}

Json to_json(const std::optional<RooflinePoint>& point) {
  if (!point) return nullptr;
  return {{"gb_s", point->gb_s},
          {"gflops", point->gflops},
          {"flops_per_byte", point->flops_per_byte},
          {"share_of_bandwidth", point->share_of_bandwidth},
          {"share_of_gflops", point->share_of_gflops},
          {"fits_cache", point->fits_cache},
          {"passes_ceiling", point->passes_ceiling}};
}

Json with_result(Json entry, const Result& result) {
  entry["status"] = name_of(result.status);
  entry["reason"] = result.reason;
  entry["ms"] = with_spread(result.ms);
  return entry;
}

Json same_output_report(const Equality& equality) {
  const std::optional<bool> same = equality.same_output();
  return same ? Json(*same) : Json();
}

Json to_json(const KernelSweep& sweep) {
  const Candidate* best = sweep.best();
  Json entry = {{"name", sweep.kernel},
                {"best", best != nullptr ? to_json(best->size) : Json()},
                {"ties", Json::array()},
                {"candidates", Json::array()},
                {"preferred_multiple", sweep.preferred_multiple},
                {"resources", to_json(best != nullptr ? best->resources : std::nullopt)},
                {"ms", to_json(best != nullptr ? best->result.ms : Stats{})}};
  for (const Candidate& candidate : sweep.candidates) {
    if (candidate.ties && !candidate.size.by_driver() && candidate.defines == best->defines)
      entry["ties"].push_back(to_json(candidate.size));
    Json row = {{"local_size", to_json(candidate.size)},
                {"occupancy", to_json(candidate.resources)["occupancy"]},
                {"slowed_by", slowdown_report(candidate.slowed_by)},
                {"empty_ms", candidate.empty.count > 0 ? Json(candidate.empty.median) : Json()}};
    if (sweep.is_tuned())
      row.update({{"defines", defines_report(candidate.defines)}, {"ties", candidate.ties}});
    entry["candidates"].push_back(with_result(row, candidate.result));
  }
  if (sweep.is_tuned())
    entry.update({{"best_defines", best != nullptr ? defines_report(best->defines) : Json()},
                  {"untried", sweep.untried}});
  return entry;
}

void add_measurements(Json& report, const Measurements& measured) {
  report["ceilings"] = measured.ceilings ? to_json(*measured.ceilings) : Json();
  report["verdict"] = to_json(measured.verdict);
  report["evidence"] = measured.evidence.empty() ? Json() : to_json(measured.evidence.front());
  report["other_evidence"] = measured.evidence.size() < 2 ? Json() : to_json(measured.evidence[1]);
  Json& remedies = report["remedies"];
  if (!measured.remedies) return;
  remedies = with_result({{"tried", Json::array()}}, measured.remedies->as_it_is);
  for (const auto& [remedy, result] : measured.remedies->tried) {
    remedies["tried"].push_back(with_result(
        {{"what", remedy.what}, {"try", Json::object({{remedy.key, remedy.value}})}}, result));
  }
}

}  // namespace embers
