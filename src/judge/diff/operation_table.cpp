#include "judge/diff/operation_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/diff/hlo/graph.h"
#include "judge/diff/hlo/opcodes.h"
#include "judge/diff/hlo/pair_by_key.h"

namespace shakedown::judge {
namespace {

using evidence::hlo::digest_of;

TimeCategory category_of(std::string_view opcode) {
  const hlo::OpcodeTraits traits = hlo::traits_of(opcode);
  if (traits.is_collective || opcode == "nccl" || opcode.starts_with("all-")) return TimeCategory::collectives;
  const bool moves = traits.form == hlo::Form::copy || traits.form == hlo::Form::copy_start ||
                     traits.form == hlo::Form::copy_done || traits.form == hlo::Form::transpose ||
                     traits.form == hlo::Form::reshape || traits.form == hlo::Form::bitcast;
  return moves ? TimeCategory::copies : TimeCategory::compute;
}

// A fusion or an asynchronous call is what it holds.
TimeCategory category_of(const hlo::Module& module, const hlo::Instruction& instruction) {
  const hlo::Instruction* start = &instruction;
  if (module.opcode(*start) == "async-done" && start->operand_count == 1)
    start = &module.instructions[module.operands(*start)[0]];
  if (start->callee_count != 1 || (module.opcode(*start) != "fusion" && module.opcode(*start) != "async-start")) {
    return category_of(module.opcode(*start));
  }
  const auto& inside = module.computations[module.callees(*start)[0]];
  TimeCategory category = TimeCategory::copies;
  for (hlo::Id id = inside.first; id < inside.end; ++id) {
    const std::string& opcode = module.opcode(module.instructions[id]);
    if (opcode == "parameter" || opcode == "tuple") continue;
    const TimeCategory its = category_of(opcode);
    if (its == TimeCategory::collectives) return its;
    if (its == TimeCategory::compute) category = its;
  }
  return category;
}

HloSource source_of(const hlo::Module& module, const hlo::Instruction& instruction) {
  HloSource source = module.source(instruction);
  if (!source.scope.empty() || instruction.callee_count == 0) return source;
  const auto& inside = module.computations[module.callees(instruction)[0]];
  for (hlo::Id id = inside.end; id-- > inside.first && source.scope.empty();)
    source = module.source(module.instructions[id]);
  return source;
}

}  // namespace

OperationTable::Known OperationTable::look_up(const evidence::programs::Host& host, const Operation& operation) {
  const Module* module = nullptr;
  for (const auto& program : host.programs) {
    if (program.module() == nullptr || program.module()->name != operation.module) continue;
    if (module == nullptr || program.id == operation.module_id) module = program.module();
  }
  if (module == nullptr) return {};
  const auto [names, is_new] = instructions_.try_emplace(module);
  if (is_new) {
    for (const auto& instruction : module->instructions) names->second.emplace(instruction.name(), &instruction);
  }
  const auto found = names->second.find(operation.name);
  return found == names->second.end() ? Known() : Known{module, found->second};
}

std::vector<size_t> OperationTable::match(const HostPair& hosts, const std::array<std::vector<Known>, 2>& known) {
  std::map<const Module*, const Module*> partners;
  for (const auto& [before, after] : pairer_.pair(*hosts[0], *hosts[1]).pairs) {
    if (before && after && before->module() && after->module()) partners[before->module()] = after->module();
  }
  const auto name = [&](size_t side, size_t index) -> const std::string& {
    return hosts[side]->profile->operations[index].name;
  };
  const auto by_graph = [&](size_t side, size_t index) -> hlo::Digest {
    const Module* module = known[side][index].module;
    if (side == 1)
      return module == nullptr ? 0 : hlo::mix(reinterpret_cast<uintptr_t>(module), digest_of(name(1, index)));
    const auto partner = partners.find(module);
    if (partner == partners.end()) return 0;
    const auto key = [&](const std::string& after) {
      return hlo::mix(reinterpret_cast<uintptr_t>(partner->second), digest_of(after));
    };
    if (partner->second == module) return key(name(0, index));
    const auto [names, is_new] = matches_.try_emplace({module, partner->second});
    if (is_new) names->second = hlo::match_operations(*module, *partner->second);
    const auto found = names->second.find(name(0, index));
    return found == names->second.end() ? 0 : key(found->second);
  };
  const auto by_scope = [&](size_t side, size_t index) -> hlo::Digest {
    const auto& [module, instruction] = known[side][index];
    const std::string scope = module == nullptr ? "" : source_of(*module, *instruction).scope;
    return scope.empty()
               ? 0
               : hlo::mix(digest_of(scope.substr(scope.find('/') + 1)), digest_of(module->opcode(*instruction)));
  };
  const auto lacks_hlo = [&](size_t side) {
    return std::ranges::count(known[side], nullptr, &Known::module) == std::ssize(known[side]);
  };
  const bool only_names = lacks_hlo(0) || lacks_hlo(1);
  matched_by_graph_ &= !only_names;
  const auto by_name = [&](size_t side, size_t index) {
    return only_names || !known[side][index].module ? digest_of(name(side, index)) : 0;
  };

  std::array<std::vector<size_t>, 2> left;
  for (size_t side = 0; side < 2; ++side) {
    for (size_t index = 0; index < known[side].size(); ++index) left[side].push_back(index);
  }
  std::vector<size_t> matched(known[0].size(), kNoRow);
  for (const auto& [before, after] : hlo::pair_by_key(left, by_graph)) matched[before] = after;
  for (const auto& [before, after] : hlo::pair_by_key(left, by_scope)) matched[before] = after;
  for (const auto& [before, after] : hlo::pair_by_key(left, by_name)) matched[before] = after;
  return matched;
}

size_t OperationTable::row_for(const std::array<const Operation*, 2>& operations, const Known& known) {
  const Operation& shown = *operations[operations[1] ? 1 : 0];
  if (evidence::profile::is_container(known.module ? known.module->opcode(*known.instruction) : shown.opcode))
    return kNoRow;
  OperationChange row{.names = {operations[0] ? operations[0]->name : "", operations[1] ? operations[1]->name : ""},
                      .module = shown.module};
  const auto [found, is_new] =
      row_numbers_.try_emplace(fmt::format("{}\n{}\n{}", row.module, row.names[0], row.names[1]), rows_.size());
  if (!is_new) return found->second;
  row.category = known.module ? category_of(*known.module, *known.instruction) : category_of(shown.opcode);
  if (category_of(shown.opcode) == TimeCategory::collectives) row.category = TimeCategory::collectives;
  if (known.module) row.source = source_of(*known.module, *known.instruction);
  rows_.push_back(std::move(row));
  return found->second;
}

std::array<std::vector<size_t>, 2> OperationTable::add(const HostPair& hosts) {
  const std::array operations = {&hosts[0]->profile->operations, &hosts[1]->profile->operations};
  std::array<std::vector<Known>, 2> known;
  for (size_t side = 0; side < 2; ++side) {
    for (const Operation& operation : *operations[side]) known[side].push_back(look_up(*hosts[side], operation));
  }
  const std::vector<size_t> partners = match(hosts, known);
  std::array rows = {std::vector<size_t>(known[0].size()), std::vector<size_t>(known[1].size())};
  std::vector<bool> has_partner(known[1].size());
  for (size_t before = 0; before < partners.size(); ++before) {
    const size_t after = partners[before];
    if (after == kNoRow) {
      rows[0][before] = row_for({&(*operations[0])[before], nullptr}, known[0][before]);
    } else {
      rows[0][before] = rows[1][after] =
          row_for({&(*operations[0])[before], &(*operations[1])[after]}, known[1][after]);
      has_partner[after] = true;
    }
  }
  for (size_t after = 0; after < has_partner.size(); ++after) {
    if (!has_partner[after]) rows[1][after] = row_for({nullptr, &(*operations[1])[after]}, known[1][after]);
  }
  return rows;
}

}  // namespace shakedown::judge
