#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "evidence/hlo/proto_printer.h"

namespace shakedown::evidence::hlo {

// The numbers here are those of the fields of HloInstructionProto and of the messages in it.
class AttributePrinter {
 public:
  AttributePrinter(ProtoPrinter& printer, const Message& instruction, std::string_view opcode)
      : printer_(printer), proto_(instruction), opcode_(opcode) {}

  std::string print(int64_t first_operand_type) {
    print_plain_fields();
    print_dimensions();
    print_comparison(type_name(first_operand_type));
    print_slices();
    print_window();
    print_dimension_numbers();
    print_precision();
    print_collective();
    print_custom_call();
    print_aliasing();
    print_backend_config();
    if (proto_.has(40)) add("sharding", printer_.sharding(proto_.bytes(40)));
    text_ += printer_.frontend_attributes(proto_.bytes(68));
    return text_ + printer_.unknown(proto_, ", field_");
  }

 private:
  using Names = std::initializer_list<std::string_view>;

  template <typename Value>
  void add(std::string_view key, const Value& value) {
    text_ += fmt::format(", {}={}", key, value);
  }
  void add_flag(std::string_view key, uint32_t field) {
    if (proto_.integer(field) != 0) add(key, "true");
  }
  void add_list(std::string_view key, const Message& message, uint32_t field, bool even_if_empty = true) {
    const std::vector<int64_t> numbers = message.integers(field);
    if (even_if_empty || !numbers.empty()) add(key, braced(numbers));
  }
  void add_unknown(const Message& message, uint32_t field) {
    text_ += printer_.unknown(message, fmt::format(", field_{}_", field));
  }
  bool is(Names opcodes) const { return std::ranges::count(opcodes, opcode_) > 0; }

  static std::string named(int64_t value, Names names) {
    return value >= 0 && std::cmp_less(value, names.size()) ? std::string(names.begin()[value]) : std::to_string(value);
  }

  // Prints each message of a repeated field; what `print` does not ask for is kept too.
  template <typename Print>
  std::string each(const Message& message, uint32_t field, std::string_view separator, Print print) {
    return joined(message.all(field), separator, [&](std::string_view bytes) {
      const Message item(bytes);
      const std::string known = print(item);
      return known + printer_.unknown(item, " field_");
    });
  }

  void print_plain_fields() {
    if (proto_.has(11)) add("kind", proto_.bytes(11));
    if (is({"get-tuple-element"})) add("index", proto_.integer(13));
    if (is({"reduce-precision"})) {
      add("exponent_bits", proto_.integer(18));
      add("mantissa_bits", proto_.integer(19));
    }
    if (is({"fft"})) {
      add("fft_type", named(proto_.integer(31), {"FFT", "IFFT", "RFFT", "IRFFT"}));
      add_list("fft_length", proto_, 32);
    }
    if (is({"topk"})) {
      add("k", proto_.integer(81));
      add("largest", proto_.integer(85) != 0);
    }
    if (is({"rng"})) add("distribution", named(proto_.integer(23), {"rng_invalid", "rng_uniform", "rng_normal"}));
    if (is({"rng-bit-generator"})) {
      add("algorithm", named(proto_.integer(70), {"rng_default", "rng_three_fry", "rng_philox"}));
    }
    if (is({"rng-get-and-update-state"})) add("delta", proto_.integer(66));
    if (proto_.has(80)) add("cross_program_prefetch_index", proto_.integer(80));
    if (const auto thread = proto_.bytes(79); !thread.empty() && thread != "main") {
      add("async_execution_thread", quote(thread));
    }
    if (proto_.integer(50) > 1) add("feature_group_count", proto_.integer(50));
    if (proto_.integer(58) > 1) add("batch_group_count", proto_.integer(58));
    add_flag("is_stable", 60);
    add_flag("is_host_transfer", 47);
    add_flag("indices_are_sorted", 67);
    add_flag("unique_indices", 69);
    add_flag("is_composite", 89);
    // An empty message is XLA's default for these: sparsity, replication and accuracy.
    for (const uint32_t field : {98, 61, 91}) add_unknown(proto_.message(field), field);
  }

  void print_dimensions() {
    const std::vector<int64_t> dimensions = proto_.integers(14);
    if (is({"iota"})) return add("iota_dimension", fmt::format("{}", fmt::join(dimensions, ",")));
    if (is({"reshape"})) {
      if (dimensions.size() == 1 && dimensions[0] >= 0) add("inferred_dimension", dimensions[0]);
      return;
    }
    const bool always = is({"broadcast", "reduce", "transpose", "reverse", "map"});
    if (always || !dimensions.empty()) add("dimensions", braced(dimensions));
  }

  void print_comparison(std::string_view operand_type) {
    if (proto_.has(63)) add("direction", proto_.bytes(63));
    const char kind = operand_type[0];
    const std::string_view usual = kind == 's' ? "SIGNED" : kind == 'u' || kind == 'p' ? "UNSIGNED" : "FLOAT";
    if (proto_.has(72) && proto_.bytes(72) != usual) add("type", proto_.bytes(72));
  }

  static bool any(const Message& message, uint32_t field, uint32_t inner, int64_t usual) {
    return std::ranges::any_of(message.all(field),
                               [&](std::string_view bytes) { return Message(bytes).integer(inner) != usual; });
  }

  void print_slices() {
    if (is({"slice"})) {
      const bool strided = any(proto_, 17, 3, 1);
      const auto range = [&](const Message& slice) {
        const std::string stride = fmt::format(":{}", slice.integer(3));
        return fmt::format("[{}:{}{}]", slice.integer(1), slice.integer(2), strided ? stride : "");
      };
      add("slice", '{' + each(proto_, 17, ", ", range) + '}');
    }
    add_list("dynamic_slice_sizes", proto_, 20, is({"dynamic-slice"}));
    if (!proto_.has(21)) return;
    const Message padding = proto_.message(21);
    const bool interior = any(padding, 1, 3, 0);
    add("padding", each(padding, 1, "x", [&](const Message& edge) {
          const std::string between = fmt::format("_{}", edge.integer(3));
          return fmt::format("{}_{}{}", edge.integer(1), edge.integer(2), interior ? between : "");
        }));
  }

  void print_window() {
    const Message window = proto_.message(15);
    if (!window.has(1)) return;
    const auto part = [&](std::string_view key, uint32_t field, uint32_t second = 0) {
      std::vector<std::string> values;
      for (const std::string_view bytes : window.all(1)) {
        const Message dimension(bytes);
        values.push_back(std::to_string(dimension.integer(field)));
        if (second != 0) values.back() += fmt::format("_{}", dimension.integer(second));
      }
      return fmt::format("{}={}", key, join(values, "x"));
    };
    std::string text = part("size", 1);
    if (any(window, 1, 2, 1)) text += part(" stride", 2);
    if (any(window, 1, 3, 0) || any(window, 1, 4, 0)) text += part(" pad", 3, 4);
    if (any(window, 1, 6, 1)) text += part(" lhs_dilate", 6);
    if (any(window, 1, 5, 1)) text += part(" rhs_dilate", 5);
    if (any(window, 1, 7, 0)) text += part(" rhs_reversal", 7);
    text += each(window, 1, "", [](const Message& dimension) {
      dimension.ignore({1, 2, 3, 4, 5, 6, 7});
      return std::string();
    });
    add("window", '{' + text + '}');
  }

  // Such as "b01f": the letters stand at the dimensions in the fields `first` and `second`.
  static std::string dimension_labels(const Message& numbers, std::string_view letters, uint32_t first, uint32_t second,
                                      uint32_t spatial) {
    std::vector<std::pair<int64_t, std::string>> labels = {{numbers.integer(first), {letters[0]}},
                                                           {numbers.integer(second), {letters[1]}}};
    for (const int64_t dimension : numbers.integers(spatial)) {
      labels.emplace_back(dimension, std::to_string(labels.size() - 2));
    }
    std::ranges::sort(labels);
    return joined(labels, "", [](const auto& label) { return label.second; });
  }

  void print_dot_numbers(const Message& numbers) {
    add_list("lhs_batch_dims", numbers, 3, false);
    add_list("lhs_contracting_dims", numbers, 1);
    add_list("rhs_batch_dims", numbers, 4, false);
    add_list("rhs_contracting_dims", numbers, 2);
    add_unknown(numbers, 30);
  }

  void print_index_numbers(uint32_t field, Names keys) {
    if (!proto_.has(field)) return;
    const Message numbers = proto_.message(field);
    for (uint32_t inner = 1; inner <= 3; ++inner) add_list(keys.begin()[inner - 1], numbers, inner);
    add_list(keys.begin()[3], numbers, 5, false);
    add_list(keys.begin()[4], numbers, 6, false);
    add("index_vector_dim", numbers.integer(4));
    add_unknown(numbers, field);
  }

  void print_dimension_numbers() {
    if (proto_.has(30)) print_dot_numbers(proto_.message(30));
    if (proto_.has(90)) {
      const Message ragged = proto_.message(90);
      print_dot_numbers(ragged.message(1));
      add_list("lhs_ragged_dims", ragged, 2);
      add_list("rhs_group_dims", ragged, 3, false);
      add_unknown(ragged, 90);
    }
    if (proto_.has(16)) {
      const Message numbers = proto_.message(16);
      add("dim_labels", dimension_labels(numbers, "bf", 7, 8, 11) + '_' + dimension_labels(numbers, "io", 3, 4, 6) +
                            "->" + dimension_labels(numbers, "bf", 9, 10, 12));
      add_unknown(numbers, 16);
    }
    print_index_numbers(33, {"offset_dims", "collapsed_slice_dims", "start_index_map", "operand_batching_dims",
                             "start_indices_batching_dims"});
    add_list("slice_sizes", proto_, 34, is({"gather"}));
    print_index_numbers(48, {"update_window_dims", "inserted_window_dims", "scatter_dims_to_operand_dims",
                             "input_batching_dims", "scatter_indices_batching_dims"});
  }

  void print_precision() {
    const Message precision = proto_.message(51);
    std::vector<std::string> levels;
    for (const int64_t level : precision.integers(1)) levels.push_back(named(level, {"default", "high", "highest"}));
    if (std::ranges::count(levels, "default") != std::ssize(levels)) {
      add("operand_precision", '{' + join(levels, ",") + '}');
    }
    if (const int64_t algorithm = precision.integer(2); algorithm != 0) {
      add("algorithm",
          named(algorithm, {"unset", "dot_any_f8_any_f8_f32", "dot_any_f8_any_f8_f32_fast_accum", "dot_f16_f16_f16",
                            "dot_f16_f16_f32", "dot_bf16_bf16_bf16", "dot_bf16_bf16_f32", "dot_bf16_bf16_f32_x3",
                            "dot_bf16_bf16_f32_x6", "dot_tf32_tf32_f32", "dot_tf32_tf32_f32_x3", "dot_f32_f32_f32",
                            "dot_f64_f64_f64", "dot_bf16_bf16_f32_x9"}));
    }
    add_unknown(precision, 51);
  }

  static std::string iota_groups(const Message& groups) {
    return fmt::format("[{},{}]<={}", groups.integer(1), groups.integer(2), iota_form(groups, 3, 4));
  }

  std::string mesh_groups(const Message& groups) {
    const Message mesh = groups.message(1);
    std::vector<std::string> names;
    std::string text = "mesh[" +
                       each(mesh, 1, ",",
                            [&](const Message& axis) {
                              names.push_back(fmt::format("'{}'", axis.bytes(1)));
                              return fmt::format("{}={}", names.back(), axis.integer(2));
                            }) +
                       ']';
    if (mesh.has(2)) text += fmt::format(", device_ids=({})", fmt::join(mesh.integers(2), ","));
    if (mesh.has(3) && !mesh.has(2)) text += fmt::format(", device_ids=({})", iota_form(mesh.message(3), 1, 2));
    return text + " {" +
           each(groups, 2, ",",
                [&](const Message& axis) {
                  const auto index = static_cast<size_t>(axis.integer(1));
                  const Message part = axis.message(2);
                  return (index < names.size() ? names[index] : std::to_string(index)) +
                         (axis.has(2) ? fmt::format(":({}){}", part.integer(1), part.integer(2)) : "");
                }) +
           '}';
  }

  std::string listed_groups(const Message& message, uint32_t field) {
    return '{' + each(message, field, ",", [](const Message& group) { return braced(group.integers(1)); }) + '}';
  }

  void print_collective() {
    if (proto_.integer(26) > 0) add("channel_id", proto_.integer(26));
    const Message listed = proto_.message(87);
    if (proto_.has(93)) {
      add("replica_groups", mesh_groups(proto_.message(93)));
    } else if (proto_.has(92) || listed.has(2)) {
      add("replica_groups", iota_groups(proto_.has(92) ? proto_.message(92) : listed.message(2)));
    } else if (proto_.has(87) || proto_.has(49)) {
      add("replica_groups", listed.has(1) ? listed_groups(listed, 1) : listed_groups(proto_, 49));
    }
    add_flag("use_global_device_ids", 71);
    if (proto_.has(52) || is({"collective-permute", "collective-permute-start"})) {
      const auto pair = [](const Message& ends) { return braced({ends.integer(1), ends.integer(2)}); };
      add("source_target_pairs", '{' + each(proto_, 52, ",", pair) + '}');
    }
  }

  void print_custom_call() {
    if (!is({"custom-call"})) return add_flag("constrain_layout", 56);
    add("custom_call_target", quote(proto_.bytes(28)));
    if (proto_.integer(56) != 0) {
      const auto print = [&](std::string_view shape) { return printer_.shape(shape); };
      add("operand_layout_constraints", '{' + joined(proto_.all(57), ", ", print) + '}');
    }
    add_flag("custom_call_has_side_effect", 65);
    if (proto_.has(8)) {
      add("literal", printer_.shape(proto_.message(8).bytes(1)) + ' ' + printer_.literal(proto_.bytes(8)));
    }
    if (proto_.integer(76) != 0)
      add("schedule", named(proto_.integer(76), {"", "SCHEDULE_LATEST", "SCHEDULE_EARLIEST"}));
    if (proto_.integer(77) != 1) {
      add("api_version", "API_VERSION_" + named(proto_.integer(77), {"UNSPECIFIED", "ORIGINAL", "STATUS_RETURNING",
                                                                     "STATUS_RETURNING_UNIFIED", "TYPED_FFI"}));
    }
  }

  void print_aliasing() {
    if (!proto_.has(74)) return;
    const auto alias = [](const Message& pair) {
      return fmt::format("{}: ({}, {})", braced(pair.integers(1)), pair.integer(2), braced(pair.integers(3)));
    };
    add("output_to_operand_aliasing", '{' + each(proto_, 74, ", ", alias) + '}');
  }

  void print_backend_config() {
    std::string_view config = proto_.bytes(43);
    const Message payload = proto_.message(99);
    if (payload.has(1)) config = payload.bytes(1);
    if (payload.has(2)) {
      const auto id = static_cast<size_t>(payload.integer(2));
      // Without its payload the instruction is as little known as a constant that was left out.
      if (id >= printer_.payloads_.size()) return add("literal", "{...}");
      config = printer_.payloads_[id];
    }
    if (!config.empty()) add("backend_config", dictionary_or_string(config));
  }

  ProtoPrinter& printer_;
  const Message& proto_;
  std::string_view opcode_;
  std::string text_;
};

std::string ProtoPrinter::attributes(const Message& instruction, std::string_view opcode, int64_t first_operand_type) {
  return AttributePrinter(*this, instruction, opcode).print(first_operand_type);
}

}  // namespace shakedown::evidence::hlo
