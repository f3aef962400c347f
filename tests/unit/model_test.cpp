#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>

#include "base/model/defs.h"
#include "base/model/record.h"
#include "base/model/type.h"
#include "base/model/value.h"

namespace polyc {
namespace {

class Model : public testing::Test {
 protected:
  Type named(const char* name) const { return types.scalar_named(name); }

  Types types;
};

TEST_F(Model, EqualTypesAreOneObject) {
  EXPECT_EQ(types.tuple({named("u8"), types.unit()}), types.tuple({named("u8"), types.tuple({})}));
  EXPECT_NE(types.ref(named("u8"), true), types.ref(named("u8"), false));
  EXPECT_EQ(named("u128"), nullptr);
}

TEST_F(Model, ErasingDropsRegionsAtEveryDepth) {
  const Type forever =
      types.intern({.kind = TypeKind::Ref, .args = {named("u8")}, .regions = {{Region::Kind::Static}}});
  EXPECT_EQ(types.slice(forever)->erased, types.slice(types.ref(named("u8"), false)));
}

TEST_F(Model, PrintsAsSource) {
  const Type infer = types.intern({.kind = TypeKind::Infer, .number = 7});
  const Type array = types.array(named("bf16"), types.value(4, types.usize()));
  EXPECT_EQ(to_string(types.tuple({types.ref(array, true), types.tuple({infer}), types.unit()})),
            "(&mut [bf16; 4], (_,), ())");
  EXPECT_EQ(to_string(types.value(0xFF, named("i8"))), "-1");
}

TEST_F(Model, TypesThatDoubleStayCheap) {
  ParamDef param;
  param.name = "T";
  Type generic = types.intern({.kind = TypeKind::Param, .def = &param});
  Type concrete = named("u8");
  for (int i = 0; i < 100; ++i) {
    generic = types.tuple({generic, generic});
    concrete = types.tuple({concrete, concrete});
  }
  EXPECT_EQ(types.substitute(generic, TypeList{named("u8")}), concrete);
  EXPECT_LT(to_string(generic).size(), 1000U);
}

TEST_F(Model, SizesSaturate) {
  const Type length = types.value(std::uint64_t{1} << 40U, types.usize());
  EXPECT_GE(size_of(types.array(types.array(named("u16"), length), length)), std::uint64_t{1} << 60U);
  EXPECT_EQ(size_of(types.ref(types.slice(named("u8")), false)), 16U);
}

TEST_F(Model, IntegerLimits) {
  EXPECT_EQ(extend(min_bits(named("i16")), named("i16")), -32768);
  EXPECT_EQ(max_bits(named("i64")), std::uint64_t{INT64_MAX});
  EXPECT_EQ(max_bits(named("u8")), 255U);
}

TEST_F(Model, EveryHalfSurvivesARoundTrip) {
  for (const Type type : {named("f16"), named("bf16")}) {
    for (std::uint64_t bits = 0; bits <= 0xFFFF; ++bits) {
      const double value = float_from_bits(bits, type);
      if (std::isnan(value)) continue;
      ASSERT_EQ(float_to_bits(value, type), bits);
    }
  }
  EXPECT_EQ(float_from_bits(0x7BFF, named("f16")), 65504.0);
  EXPECT_EQ(float_from_bits(0x3FC0, named("bf16")), 1.5);
}

TEST_F(Model, HalvesRoundToEven) {
  EXPECT_EQ(float_to_bits(2049.0, named("f16")), 0x6800U);
  EXPECT_EQ(float_to_bits(2051.0, named("f16")), 0x6802U);
  EXPECT_EQ(float_to_bits(65520.0, named("f16")), 0x7C00U);
  EXPECT_EQ(float_to_bits(std::ldexp(1.0, -25), named("f16")), 0U);
}

TEST_F(Model, LiteralsRoundOnce) {
  // As an `f64`, each would first round down to a tie.
  EXPECT_EQ(parse_float("2049.00000000000000000001", named("f16")), 0x6801U);
  EXPECT_EQ(parse_float("16_777_217.000000000000000001", named("f32")), 0x4B800001U);
  EXPECT_EQ(parse_float("1e-999", named("f32")), 0U);
  EXPECT_EQ(parse_float("3.5e38", named("f32")), std::nullopt);
  EXPECT_EQ(parse_float("1e999", named("f64")), std::nullopt);
}

}  // namespace
}  // namespace polyc
