// A program in a few numbers.
#include <utility>

#include "base/text.h"
#include "evidence/hlo/scanner.h"
#include "judge/diff/hlo/compare.h"
#include "judge/diff/hlo/graph.h"
#include "judge/diff/hlo/opcodes.h"

namespace shakedown::judge::hlo {
namespace {

// The numbers after `key` in a JSON text, up to `close`.
std::vector<int64_t> numbers_after(std::string_view json, std::string_view key, char close) {
  const size_t at = json.find(key);
  return at == std::string_view::npos ? std::vector<int64_t>()
                                      : evidence::hlo::integers_in(json.substr(at, json.find(close, at) - at));
}

double product_flops(const Module& module, const Instruction& product, const std::vector<int64_t>& contracted) {
  const Shape& left = module.shape(module.instructions[module.operands(product)[0]]);
  double flops = 2 * module.shapes[module.shape(product).leaves[0]].element_count();
  for (const int64_t dimension : contracted) {
    if (std::cmp_less(dimension, left.dimensions.size())) flops *= static_cast<double>(left.dimensions[dimension]);
  }
  return flops;
}

double convolution_flops(const Module& module, const Instruction& convolution, std::string_view labels) {
  const Shape& kernel = module.shape(module.instructions[module.operands(convolution)[1]]);
  const size_t features = labels.substr(labels.find('_') + 1).find('o');
  if (features >= kernel.dimensions.size() || kernel.dimensions[features] == 0) return 0;
  return product_flops(module, convolution, {}) * kernel.element_count() /
         static_cast<double>(kernel.dimensions[features]);
}

double other_flops(const Module& module, const Instruction& instruction) {
  if (instruction.operand_count < 2) return 0;
  const std::string& opcode = module.opcode(instruction);
  const auto& attributes = module.attributes_of(instruction);
  if (opcode == "reduce") return module.shape(module.instructions[module.operands(instruction)[0]]).element_count();
  if (opcode.ends_with("dot")) {
    return product_flops(module, instruction, evidence::hlo::integers_in(attributes.find("lhs_contracting_dims")));
  }
  if (opcode == "convolution") return convolution_flops(module, instruction, attributes.find("dim_labels"));
  if (opcode != "custom-call" || !contains(attributes.find("custom_call_target"), "cublas")) return 0;
  return product_flops(module, instruction,
                       numbers_after(attributes.find("backend_config"), "lhs_contracting_dimensions", ']'));
}

double trip_count(const Module& module, const Instruction& loop) {
  const auto numbers = numbers_after(module.attributes_of(loop).find("backend_config"), "known_trip_count", '}');
  return numbers.empty() ? 1 : static_cast<double>(numbers[0]);
}

}  // namespace

HloTotals totals_of(const Module& module) {
  const std::vector<OpcodeTraits> traits = traits_of(module);
  std::vector<double> executions(module.computations.size());
  std::vector<double> counts(module.opcodes.size());
  executions[module.entry] = 1;
  HloTotals totals{.instructions = module.instructions.size()};
  for (auto id = module.callees_first.rbegin(); id != module.callees_first.rend(); ++id) {
    const double times = executions[*id];
    for (Id i = module.computations[*id].first; times > 0 && i < module.computations[*id].end; ++i) {
      const Instruction& instruction = module.instructions[i];
      const OpcodeTraits& its = traits[instruction.opcode];
      counts[instruction.opcode] += times;
      if (its.elementwise) {
        totals.flops += times * module.shape(instruction).element_count();
      } else if (its.form == Form::other) {
        totals.flops += times * other_flops(module, instruction);
      }
      const bool runs_callees =
          its.form == Form::call || its.form == Form::loop || its.form == Form::branch ||
          (instruction.callee_count > 0 && module.opcode(instruction).ends_with("-start") && !its.is_collective);
      if (!runs_callees) continue;
      for (const Id callee : module.callees(instruction)) {
        executions[callee] += times * (its.form == Form::loop ? trip_count(module, instruction) : 1);
      }
    }
  }
  for (size_t i = 0; i < counts.size(); ++i) {
    const std::string& name = module.opcodes[i].name;
    if (name == "fusion") totals.fusions += counts[i];
    if (traits[i].form == Form::copy || traits[i].form == Form::copy_start) totals.copies += counts[i];
    if (traits[i].form == Form::bitcast) totals.bitcasts += counts[i];
    if (traits[i].is_collective && counts[i] > 0 && !name.ends_with("-done") && !name.ends_with("-update")) {
      totals.collectives[replace_all(name, "-start", "")] += counts[i];
    }
  }
  return totals;
}

}  // namespace shakedown::judge::hlo
