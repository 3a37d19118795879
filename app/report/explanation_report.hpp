#pragma once

#include <span>

#include "demo/settings/settings_fields.hpp"
#include "kernel/explain/explanation.hpp"

namespace embers {

Json explanation_entry(const Explanation& explanation, const std::optional<Ceilings>& ceilings);
std::string kernel_markdown(const DeviceFacts& device, const Explanation& explanation);

// The first kernel's keys stand at the top, and the others follow in `kernels`.
Json explanation_report(const DeviceFacts& device, std::span<const Explanation> explanations,
                        const std::optional<Ceilings>& ceilings);

std::string explanation_markdown(const DeviceFacts& device,
                                 std::span<const Explanation> explanations);

// One page that needs no network: the findings, and the source with each line's cost.
std::string annotated_source(const DeviceFacts& device, std::span<const Explanation> explanations);

// `source` is that of its line.
Json finding_entry(const Finding& finding, std::string_view source = "");
std::string finding_markdown(size_t number, const Finding& finding, std::string_view source = "");

}  // namespace embers
