#include <gmock/gmock.h>
#include <protozero/pbf_writer.hpp>

#include "base/text.h"
#include "evidence/hlo/canonical.h"
#include "evidence/hlo/damage.h"
#include "evidence/hlo/proto.h"
#include "evidence/hlo/text.h"

namespace shakedown::evidence::hlo {
namespace {

using ::testing::HasSubstr;

const std::string kAccelerator =
    R"hlo(HloModule jit_step, is_scheduled=true, entry_computation_layout={(bf16[8,128]{1,0:T(8,128)(2,1)})->bf16[8,128]{1,0:T(8,128)(2,1)}}

FileNames
1 "train.py"
2 "/venv/lib/site-packages/flax/linear.py"

FunctionNames
1 "step"
2 "Dense.__call__"

FileLocations
1 {file_name_id=1 function_name_id=1 line=30 end_line=30 column=1 end_column=9}
2 {file_name_id=2 function_name_id=2 line=250 end_line=250 column=1 end_column=9}

StackFrames
1 {file_location_id=1 parent_frame_id=1}
2 {file_location_id=2 parent_frame_id=2}

%side (a: s32[<=4]) -> s32[<=4] {
  ROOT %a = s32[<=4]{0} parameter(0)
}, execution_thread="sparsecore"

ENTRY %main (x: bf16[8,128]) -> bf16[8,128] {
  %x = bf16[8,128]{1,0:T(8,128)(2,1)} parameter(0), sharding={devices=[2,1]<=[2] metadata={op_name="s"}}
  %k = (bf16[8,128]{1,0:T(8,128)(2,1)S(1)}, /*index=1*/u8[0]{0}) custom-call(bf16[8,128]{1,0} %x), custom_call_target="a,\"}b", backend_config={heads = 2 : i64}, metadata={op_name="jit(step)/dense" stack_frame_id=2}
  ROOT %y = bf16[8,128]{1,0:T(8,128)(2,1)} get-tuple-element(%k), index=0, control-predecessors={%x}
}
)hlo";

std::string damage_in(const std::string& text) {
  try {
    parse_text(text, nullptr);
  } catch (const Damage& damage) {
    return damage.describe("f", text, true);
  }
  return "";
}

TEST(HloText, ReadsAcceleratorSyntax) {
  const Module module = parse_text(kAccelerator);
  const Instruction& call = module.instructions.at(2);
  EXPECT_EQ(module.attributes_of(call).find("custom_call_target"), R"("a,\"}b")");
  EXPECT_EQ(module.attributes_of(call).find("backend_config"), "{heads = 2 : i64}");
  EXPECT_EQ(module.shapes[module.shape(call).leaves.at(0)].tiling, ":T(8,128)(2,1)");
  EXPECT_EQ(module.attributes_of(module.instructions[1]).find("sharding"), "{devices=[2,1]<=[2]}");
  EXPECT_EQ(module.instructions.at(3).predecessor_count, 1);
  EXPECT_NE(module.computations[0].thread, 0);
}

TEST(HloText, PointsAtTheUsersLineRatherThanTheLibrarys) {
  const Module module = parse_text(replace_all(kAccelerator, "\n", "\r\n"));
  const HloSource source = module.source(module.instructions.at(2));
  EXPECT_EQ(source.file, "train.py");
  EXPECT_EQ(source.line, 30);
  EXPECT_EQ(source.scope, "jit(step)/dense");
}

TEST(HloText, IsDamagedWhereverItIsCutOff) {
  for (size_t size = 0; size <= kAccelerator.rfind('}'); ++size) {
    ASSERT_THAT(damage_in(kAccelerator.substr(0, size)), HasSubstr("f: offset ")) << size;
  }
}

TEST(HloText, SaysWhatIsWrongAndWhere) {
  const auto damage = [](const std::string& body) { return damage_in("HloModule m\nENTRY e {\n" + body + "\n}"); };
  EXPECT_EQ(damage("a = f32[] negate(b)"), "f: offset 39 (line 3): \"b\" is no instruction here");
  EXPECT_THAT(damage("a = f32[] negate(b)\nb = f32[] negate(a)"), HasSubstr("depends on itself"));
  EXPECT_THAT(damage("a = f32[8,4]{1,0/*} parameter(0)"), HasSubstr("a comment hides the end of a layout"));
  EXPECT_THAT(damage("a = f32[8,4]{1,0//} parameter(0)"), HasSubstr("a comment hides the end of a layout"));
  EXPECT_THAT(damage("a = f32[] call(), to_apply=e"), HasSubstr("depends on itself"));
  EXPECT_THAT(damage("a = f32[] parameter(1)"), HasSubstr("parameter number"));
  EXPECT_THAT(damage("a = f32[] parameter(0)\nb = f32[] negate(s32[] a)"), HasSubstr("not the shape of this operand"));
  EXPECT_THAT(damage("a = " + std::string(500, '(') + std::string(500, ')') + " tuple()"),
              HasSubstr("nested too deeply"));
}

TEST(ReplicaGroups, AreListedWhateverTheirNotation) {
  EXPECT_EQ(canonical_replica_groups("[2,2]<=[2,2]T(1,0)"), "{{0,2},{1,3}}");
  EXPECT_EQ(canonical_replica_groups("mesh['a'=2,'b'=2] {'a'}"), "{{0,2},{1,3}}");
  EXPECT_EQ(canonical_replica_groups("mesh['a'=2,'b'=2], device_ids=(3,2,1,0) {'b'}"), "{{3,2},{1,0}}");
  EXPECT_EQ(canonical_replica_groups("mesh['a'=4] {'a':(1)2}"), "mesh['a'=4] {'a':(1)2}");
}

// An HloModuleProto whose one instruction is the f32[2,2] constant {{1,2},{3,4}}, stored by columns.
std::string constant_proto(int64_t unknown_field) {
  std::string shape;
  protozero::pbf_writer shape_writer(shape);
  shape_writer.add_enum(2, 11);
  const std::array<int64_t, 2> sizes = {2, 2};
  const std::array<int64_t, 2> order = {0, 1};
  shape_writer.add_packed_int64(3, sizes.begin(), sizes.end());
  protozero::pbf_writer(shape_writer, 5).add_packed_int64(1, order.begin(), order.end());
  std::string bytes;
  protozero::pbf_writer module(bytes);
  module.add_string(1, "m");
  module.add_string(2, "main");
  {
    protozero::pbf_writer computation(module, 3);
    computation.add_string(1, "main");
    protozero::pbf_writer instruction(computation, 2);
    instruction.add_string(1, "c");
    instruction.add_string(2, "constant");
    instruction.add_message(3, shape);
    if (unknown_field != 0) instruction.add_int64(500, unknown_field);
    protozero::pbf_writer literal(instruction, 8);
    literal.add_message(1, shape);
    const std::array<float, 4> values = {1, 3, 2, 4};
    literal.add_packed_float(8, values.begin(), values.end());
  }
  return bytes;
}

TEST(HloProto, ReadsConstantsInLogicalOrderAndKeepsUnknownFields) {
  const Module plain = parse_proto(constant_proto(0));
  EXPECT_EQ(plain.attributes_of(plain.instructions.at(0)).find("literal"), "{1, 2, 3, 4}");
  EXPECT_FALSE(plain.has_unknown_fields);
  const Module newer = parse_proto(constant_proto(7));
  EXPECT_EQ(newer.attributes_of(newer.instructions.at(0)).find("field_500"), "7");
  EXPECT_TRUE(newer.has_unknown_fields);
}

TEST(HloProto, ListsInstructionsAsTheyAreScheduled) {
  std::string bytes;
  {
    protozero::pbf_writer module(bytes);
    module.add_string(2, "main");
    {
      protozero::pbf_writer computation(module, 3);
      computation.add_string(1, "main");
      for (const int id : {0, 1, 2}) {
        protozero::pbf_writer instruction(computation, 2);
        instruction.add_string(1, "i" + std::to_string(id));
        instruction.add_string(2, "partition-id");
        protozero::pbf_writer(instruction, 3).add_enum(2, 11);
        instruction.add_int64(35, id);
      }
    }
    protozero::pbf_writer schedule(module, 7);
    protozero::pbf_writer entry(schedule, 1);
    const std::array<int64_t, 3> order = {2, 0, 1};
    protozero::pbf_writer(entry, 2).add_packed_int64(1, order.begin(), order.end());
  }
  std::string names;
  const Module module = parse_proto(bytes);
  for (const Instruction& instruction : module.instructions) names += instruction.name();
  EXPECT_EQ(names, "i2i0i1");
}

TEST(HloProto, IsDamagedWhereverItIsCutOff) {
  const std::string bytes = constant_proto(0);
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(parse_proto(bytes.substr(0, size)), Damage) << size;
}

}  // namespace
}  // namespace shakedown::evidence::hlo
