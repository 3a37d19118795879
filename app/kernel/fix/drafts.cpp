#include "kernel/fix/drafts.hpp"

#include <fmt/ranges.h>

#include "base/numbers.hpp"
#include "kernel/fix/fix_outcome.hpp"

namespace embers {
namespace {

// A rewrite may not move or repeat these, as it has not seen what they leave out.
std::vector<std::string_view> directives_of(std::string_view text) {
  std::vector<std::string_view> directives;
  for (const SourceLine& line : source_lines(text)) {
    if (trim(line.text).starts_with('#') && !trim(line.text).starts_with("#pragma"))
      directives.push_back(line.text);
  }
  return directives;
}

}  // namespace

std::vector<const Draft*> Draft::steps() const {
  std::vector<const Draft*> list;
  for (const Draft* step = this; step->parent != nullptr; step = step->parent)
    list.insert(list.begin(), step);
  return list;
}

SymbolValues launch_values(const Job& job, const KernelFacts& facts) {
  SymbolValues values = facts.wholes;
  for (const auto& [name, buffer] : facts.buffers) values[bytes_symbol(name)] = buffer.bytes;
  const LocalSize size = job.local_size().value_or(LocalSize());
  for (size_t d = 0; d < 3; ++d)
    values[old_size_symbol(d)] = static_cast<int64_t>(round_up(
        job.global_size().sides().at(d), size.by_driver() ? 1 : size.range().sides().at(d)));
  return values;
}

std::optional<Job> planned_job(Job job, const SymbolValues& values, std::string text,
                               const LaunchPlan& plan) {
  const std::optional<LaunchPlan::Sizes> sizes = plan.sizes(values);
  if (!sizes) return std::nullopt;
  job.kernel = std::make_shared<KernelFile>(kernel_file_of(job.kernel->path, std::move(text)));
  if (plan.keeps_launch()) return job;
  job.global = Range{sizes->global[0], sizes->global[1], sizes->global[2]}.name();
  job.local = Range{sizes->local[0], sizes->local[1], sizes->local[2]}.name();
  job.pad = job.offset = "";
  return job;
}

Drafts::Drafts(Job job, const KernelFacts& facts, DeviceFacts device, const Preprocessed& read,
               DraftRules rules)
    : job_(std::move(job)),
      facts_(facts),
      device_(std::move(device)),
      rules_(std::move(rules)),
      macros_(read.macros),
      options_(read.options) {
  for (const auto& [name, value] : job_.fixed_defines())
    macros_ += fmt::format("#define {} {}\n", name, value);

  rules_.may_change_launch &=
      job_.global_offset() == std::array<size_t, 3>{} && facts.required.by_driver();
  Draft& own = all_.emplace_back(Draft{.text = job_.kernel->source});
  own.plan.old_dimensions = job_.global_size().dimensions();
  for (size_t d = 0; d < own.plan.old_dimensions; ++d)
    own.plan.sides.push_back({Polynomial::symbol(old_size_symbol(d))});
  set_others_aside(own);
}

// Each draft is read and built, which takes far longer in a file of many kernels.
void Drafts::set_others_aside(Draft& own) {
  const Nest& nest = nest_of(own);
  const std::string& text = nest.source->text();
  Edits edits;
  for (const Node* other : nest.source->file().children) {
    if (other == &nest.kernel || other->first(Node::Kind::kernel_mark) == nullptr ||
        other->body() == nullptr || !other->uses.empty() || other->ends_in_macro ||
        text[other->body()->span.begin] != '{' || mentions(*other, nest.kernel))
      continue;
    const std::string whole = text.substr(other->span.begin, other->span.end - other->span.begin);
    if (nest.source->text_of(*other).find('#') != std::string::npos) continue;
    // It keeps the number of lines.
    const std::string stand_in =
        fmt::format("/* set aside {}{}*/", set_aside_.size(),
                    std::string(static_cast<size_t>(std::ranges::count(whole, '\n')), '\n') + " ");
    edits.replace(other->span, {stand_in});
    set_aside_.emplace_back(stand_in, whole);
  }
  if (edits.empty()) return;
  own.text = edits.apply(text).substr(macros_.size());
  nests_.clear();
  nest_of(own);
}

std::string Drafts::with_others(std::string text) const {
  size_t at = 0;
  for (const auto& [stand_in, whole] : set_aside_) {
    text.replace(at = text.find(stand_in, at), stand_in.size(), whole);
    at += whole.size();
  }
  return text;
}

const Nest& Drafts::nest_of(const Draft& draft) {
  if (!nests_.contains(&draft)) {
    std::set<std::string> shared;
    for (const auto& [part, whole] : facts_.parents) shared.insert({part, whole});
    auto nest = std::make_unique<Nest>(
        std::make_shared<Source>(Preprocessed{macros_ + draft.text, options_}), facts_.entry,
        draft.plan, launch_values(job_, facts_), shared);
    nests_[&draft] = std::move(nest);
  }
  return *nests_.at(&draft);
}

const std::vector<const Draft*>& Drafts::children(const Draft& parent, const Rewrite& rewrite) {
  const auto [entry, is_new] = children_.try_emplace({&parent, &rewrite});
  if (!is_new) return entry->second;
  const Nest* nest = nullptr;
  try {
    nest = &nest_of(parent);
  } catch (const Error&) {
    return entry->second;  // the driver will not build it either
  }
  const Source& source = *nest->source;
  const auto may_edit = [&](const Node& node) {
    return rules_.files.empty() || rules_.files.contains(source.place_of(node).file);
  };
  for (Offer& offer : rewrite.offers({*nest, device_, rules_.may_change_launch, may_edit})) {
    if (offer.precision > rules_.loosest) continue;
    offer.plan.constants.merge(nest->plan().constants);
    Draft draft{&parent,
                parent.picks,
                &rewrite,
                std::move(offer.text),
                0,
                offer.edits.apply(source.text()).substr(macros_.size()),
                std::move(offer.plan),
                std::max(parent.precision, offer.precision)};
    if (directives_of(draft.text) != directives_of(parent.text)) continue;
    draft.picks.at(static_cast<size_t>(rewrite.stage)) = {&rewrite, offer.variant};
    draft.step_line = static_cast<size_t>(std::ranges::count(
        std::string_view(parent.text).substr(0, offer.at->span.begin - macros_.size()), '\n'));
    entry->second.push_back(&all_.emplace_back(std::move(draft)));
  }
  return entry->second;
}

const Draft* Drafts::derive(const Picks& picks) {
  const Draft* draft = &original();
  for (size_t stage = 0; stage < picks.size(); ++stage) {
    const auto& [rewrite, variant] = picks.at(stage);
    if (rewrite == nullptr) continue;
    const Draft* next = nullptr;
    for (const Draft* child : children(*draft, *rewrite)) {
      if (child->picks.at(stage).variant == variant && !banned.contains(rewrite)) next = child;
    }
    if (next == nullptr && !rewrite->seldom_harms) return nullptr;
    if (next != nullptr) draft = next;
  }
  return draft;
}

std::vector<Pick> Drafts::options(Picks picks, Rewrite::Stage stage) {
  const auto place = static_cast<size_t>(stage);
  std::fill(picks.begin() + static_cast<ptrdiff_t>(place), picks.end(), Pick());
  const Draft* parent = derive(picks);
  std::vector<Pick> found;
  for (const Rewrite* rewrite : built_in_rewrites()) {
    if (parent == nullptr || rewrite->stage != stage || banned.contains(rewrite)) continue;
    for (const Draft* child : children(*parent, *rewrite)) found.push_back(child->picks.at(place));
  }
  return found;
}

std::vector<std::string> Drafts::assumptions(const Draft& draft) {
  std::vector<std::string> clauses = assumptions_of(draft.plan);
  std::set<std::string> macros;
  bool has_branches = false;
  for (const Draft* step : draft.steps()) {
    if (!step->rewrite->rests_on_proof()) continue;
    const Nest& nest = nest_of(*step->parent);
    macros.insert(nest.opened_macros().begin(), nest.opened_macros().end());
    for (const Node* function : reached_from(nest.kernel))
      has_branches |= !directives_of(nest.source->text_of(*function)).empty();
  }
  for (const std::string& macro : macros)
    clauses.push_back(macro + " expands as it did in the build that was measured");
  if (has_branches)
    clauses.emplace_back("each #if takes the branch that it took in the build that was measured");
  return clauses;
}

std::string Drafts::commented(const Draft& draft) {
  const Nest& nest = nest_of(draft);
  const std::string margin = indentation_at(*nest.source, nest.kernel.span.begin);
  std::string comment;
  if (!draft.plan.keeps_launch())
    comment += fmt::format("{}// Launch with {}.\n", margin, launch_formula(draft.plan));
  if (const auto clauses = assumptions(draft); !clauses.empty())
    comment += fmt::format("{}// Assumes that {}.\n", margin, fmt::join(clauses, "; "));
  const size_t start = nest.kernel.span.begin - macros_.size();
  const size_t line = draft.text.rfind('\n', start) + 1;
  return with_others(line + margin.size() == start || comment.empty()
                         ? std::string(draft.text).insert(line, comment)
                         : std::string(draft.text).insert(start, "\n" + comment));
}

}  // namespace embers
