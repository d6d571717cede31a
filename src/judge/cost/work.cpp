#include "judge/cost/work.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "judge/cost/collectives.h"
#include "judge/cost/flops.h"
#include "judge/cost/traffic.h"
#include "judge/cost/trip_counts.h"
#include "judge/diff/hlo/compare.h"
#include "judge/diff/hlo/opcodes.h"
#include "judge/first_few.h"

namespace shakedown::judge::cost {
namespace {

using hlo::Form;

class WorkTally {
 public:
  explicit WorkTally(const Module& module)
      : module_(&module),
        traits_(hlo::traits_of(module)),
        trips_(module),
        executions_(module.computations.size()),
        counts_(module.opcodes.size()) {
    for (size_t i = 0; i < traits_.size(); ++i) {
      const std::string& name = module.opcodes[i].name;
      const Form form = traits_[i].form;
      const bool runs_callees = form == Form::call || form == Form::loop || form == Form::branch ||
                                name == "async-start" || name == "call-start" || name == "fusion-start";
      roles_.push_back(runs_callees                                            ? Role::caller
                       : traits_[i].elementwise                                ? Role::elementwise
                       : has_arithmetic(name)                                  ? Role::arithmetic
                       : traits_[i].is_collective && starts_a_collective(name) ? Role::collective
                                                                               : Role::none);
    }
    executions_[module.entry] = 1;
    for (auto id = module.callees_first.rbegin(); id != module.callees_first.rend(); ++id) {
      for (Id i = module.computations[*id].first; executions_[*id] > 0 && i < module.computations[*id].end; ++i)
        add(i, *id);
    }
    if (!loops_.empty())
      work_.unknowns.push_back("a loop whose trips depend on data counts once: " + first_few(loops_));
    if (skips_collectives_) work_.unknowns.emplace_back("a conditional's cheaper branch has collectives");
    if (!kernels_.empty())
      work_.unknowns.push_back("a kernel with no cost estimate counts as 0: " + first_few(kernels_));
    work_.has_open_loops = !loops_.empty() || skips_collectives_;
    work_.is_compiled = !module.attributes.find("is_scheduled").empty();
  }

  Work work() && {
    work_.traffic_bytes = traffic_of(*module_, executions_);
    return std::move(work_);
  }

  HloTotals totals() const {
    HloTotals totals{.instructions = module_->instructions.size(), .flops = work_.flops};
    for (size_t i = 0; i < counts_.size(); ++i) {
      if (module_->opcodes[i].name == "fusion") totals.fusions += counts_[i];
      if (traits_[i].form == Form::copy || traits_[i].form == Form::copy_start) totals.copies += counts_[i];
      if (traits_[i].form == Form::bitcast) totals.bitcasts += counts_[i];
    }
    for (const auto& [kind, load] : work_.collectives) totals.collectives[kind] = load.count;
    return totals;
  }

 private:
  enum class Role { none, elementwise, arithmetic, collective, caller };

  void add(Id id, Id computation) {
    const Instruction& instruction = module_->instructions[id];
    const double times = executions_[computation];
    counts_[instruction.opcode] += times;
    const Role role = roles_[instruction.opcode];
    if (role == Role::elementwise) {
      work_.flops += times * module_->shape(instruction).element_count();
    } else if (role == Role::arithmetic) {
      const Arithmetic arithmetic = arithmetic_of(*module_, instruction);
      work_.flops += times * arithmetic.flops;
      if (!arithmetic.type.empty()) work_.flops_by_type[std::string(arithmetic.type)] += times * arithmetic.flops;
      if (!arithmetic.unknown.empty()) kernels_.insert(arithmetic.unknown);
    } else if (role == Role::collective && !continues_a_collective(*module_, module_->computations[computation])) {
      add_collective(*module_, instruction, times, work_.collectives);
    } else if (role == Role::caller) {
      add_callees(id, times);
    }
  }

  void add_callees(Id id, double times) {
    const Instruction& caller = module_->instructions[id];
    const auto callees = module_->callees(caller);
    if (callees.empty()) return;
    if (traits_[caller.opcode].form == Form::branch) {
      if (weights_.empty()) weigh_computations();
      const Id taken = std::ranges::max(callees, {}, [&](Id callee) { return weights_[callee]; });
      executions_[taken] += times;
      for (const Id callee : callees) skips_collectives_ |= callee != taken && communicates_[callee];
      return;
    }
    if (traits_[caller.opcode].form == Form::loop) {
      const auto trips = trips_.trips_of(id);
      const std::string place = trips ? "" : source_text({.file = source(id).file, .line = source(id).line});
      if (!trips) loops_.insert(place.empty() ? std::string(caller.name()) : place);
      times *= trips.value_or(1);
    }
    for (const Id callee : callees) executions_[callee] += times;
  }

  HloSource source(Id id) const { return module_->source(module_->instructions[id]); }

  // Roughly what one execution of each costs, to choose among branches.
  void weigh_computations() {
    weights_.resize(module_->computations.size());
    communicates_.resize(module_->computations.size());
    for (const Id computation : module_->callees_first) {
      for (Id id = module_->computations[computation].first; id < module_->computations[computation].end; ++id) {
        weights_[computation] += weight_of(id);
        const Instruction& instruction = module_->instructions[id];
        if (roles_[instruction.opcode] == Role::collective ||
            std::ranges::any_of(module_->callees(instruction),
                                [&](Id callee) -> bool { return communicates_[callee]; }))
          communicates_[computation] = true;
      }
    }
  }

  double weight_of(Id id) {
    const Instruction& instruction = module_->instructions[id];
    const Role role = roles_[instruction.opcode];
    if (role == Role::none) return 0;
    if (role != Role::caller) {
      const double flops = role == Role::arithmetic ? arithmetic_of(*module_, instruction).flops : 0;
      return std::max(flops, first_array(*module_, module_->shape(instruction)).element_count());
    }
    double most = 0;
    for (const Id callee : module_->callees(instruction)) most = std::max(most, weights_[callee]);
    return most * (traits_[instruction.opcode].form == Form::loop ? trips_.trips_of(id).value_or(1) : 1);
  }

  const Module* module_;
  std::vector<hlo::OpcodeTraits> traits_;
  std::vector<Role> roles_;
  TripCounter trips_;
  std::vector<double> executions_;  // of each computation
  std::vector<double> weights_;
  std::vector<bool> communicates_;
  bool skips_collectives_ = false;
  std::vector<double> counts_;  // of each opcode
  std::set<std::string> loops_;
  std::set<std::string> kernels_;
  Work work_;
};

}  // namespace

Work work_of(const Module& module) { return WorkTally(module).work(); }

}  // namespace shakedown::judge::cost

namespace shakedown::judge::hlo {

HloTotals totals_of(const evidence::hlo::Module& module) { return cost::WorkTally(module).totals(); }

}  // namespace shakedown::judge::hlo
