// What polyc reads and edits of LLVM's text. A form that it doesn't know must be an error, never a guess.
#include <gtest/gtest.h>

#include <string>

#include "back/rust/instructions.h"
#include "back/rust/ptx_text.h"
#include "back/rust/signatures.h"
#include "base/system/error.h"

namespace polyc::rust {
namespace {

TEST(LlvmText, ARemainderBecomesACallWhateverSurroundsItsOperands) {
  for (const char* line : {"  %r = frem double %a, 2.0", "  %r = frem nnan ninf double %a, 2.0, !fpmath !3"}) {
    EXPECT_EQ(with_gpu_instructions(line),
              "  %r = call double @__nv_fmod(double %a, double 2.0)\ndeclare double @__nv_fmod(double, double)\n");
  }
}

TEST(LlvmText, AnX86RootBecomesTheIntrinsic) {
  EXPECT_EQ(with_gpu_instructions(
                R"(  %2 = tail call float asm inteldialect "sqrtss ${0:x}, ${0:x}", "=&x,0"(float %0) #9, !srcloc !6)"),
            "  %2 = call float @llvm.sqrt.f32(float %0)\ndeclare float @llvm.sqrt.f32(float)\n");
}

TEST(LlvmText, InstructionsOfOtherTypesAreRefused) {
  for (const char* line : {"  %r = frem half %a, %b", "  %r = frem <2 x float> %a, %b",
                           R"(  %r = call <4 x float> asm "sqrtss ${0:x}, ${0:x}", "=&x,0"(<4 x float> %0))"}) {
    EXPECT_THROW(with_gpu_instructions(line), SystemError) << line;
  }
}

TEST(LlvmText, TheContextComesFromTheEntry) {
  EXPECT_EQ(reading_entry_context("  %c = tail call noundef ptr @poly_rust_context() #20"),
            "  %c = getelementptr i8, ptr %context, i64 0");
  EXPECT_EQ(reading_entry_context("  call ptr @poly_rust_context()"), "");
  EXPECT_THROW(reading_entry_context("  %c = invoke ptr @poly_rust_context()"), SystemError);
}

CrateSignature signature_of(const std::string& head, const std::string& count = "3") {
  const std::string module = head + R"( {
!1 = distinct !DISubprogram(name: "f", type: !2)
!2 = !DISubroutineType(types: !3)
!3 = !{null, !4}
!4 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, elements: !6)
!5 = !DIBasicType(name: "u64", size: 64)
!6 = !{!7}
!7 = !DISubrange(count: )" + count +
                             ")\n";
  return Signatures(module).find("f").value();
}

TEST(LlvmText, ASignatureKeepsWhatACallMustRepeat) {
  const CrateSignature found =
      signature_of("define void @f(ptr noundef byval([24 x i8]) align 8 %0) #1 !dbg !1 !prof !7");
  EXPECT_EQ(found.param_shapes, std::vector<std::string>{"[u64; 3]"});
  EXPECT_EQ(found.params.at(0).attributes, "byval([24 x i8]) align 8 ");
  EXPECT_EQ(found.convention, "");
  EXPECT_EQ(signature_of("define win64cc void @f(ptr %0) !dbg !1").convention, "win64cc");
}

TEST(LlvmText, SignaturesOfOtherFormsAreRefused) {
  EXPECT_THROW(signature_of("define void @f(ptr inreg %0) !dbg !1"), SystemError);
  EXPECT_THROW(signature_of("define void @f(ptr %0, ...) !dbg !1"), SystemError);
  EXPECT_THROW(signature_of("define void @f(ptr %0) !dbg !8"), SystemError);
  EXPECT_THROW(signature_of("define void @f(ptr %0) !dbg !1", "!5"), SystemError);
}

TEST(PtxText, FaultyInstructionsAreRespelled) {
  EXPECT_EQ(finished_ptx("\tneg.s16 \t%rs2, %rs1;\n\tmin.s32 \t%r3, %r1, 7;\n").text,
            "mul.lo.s16 %rs2, %rs1, -1;\n{ .reg .pred p; setp.lt.s32 p, %r1, 7; selp.b32 %r3, %r1, 7, p; }\n");
  const std::string others = "\tabs.s16x2 \t%r2, %r1;\n\tatom.global.max.s32 \t%r2, [%rd1], %r1;\n";
  EXPECT_EQ(finished_ptx(others).text, others);
}

TEST(PtxText, OnlyInlineAssemblyMayHaveThemInAnotherForm) {
  for (const std::string line :
       {"\t@%p1 neg.s16 %rs2, %rs1;\n", "\tmax.s32 %r3, %r1;\n", "\tabs.s32 %r2, %r1; ret;\n"}) {
    EXPECT_THROW(finished_ptx(line), SystemError) << line;
    EXPECT_EQ(finished_ptx("\t// begin inline asm\n" + line + "\t// end inline asm\n").text, line);
  }
}

TEST(PtxText, TheTableOfEntriesIsTakenOut) {
  const Ptx ptx = finished_ptx(".visible .global .align 8 .u64 poly_entries[2] = {first, second};\n");
  EXPECT_EQ(ptx.entries, (std::vector<std::string>{"first", "second"}));
  EXPECT_EQ(ptx.text, "\n");
  EXPECT_THROW(finished_ptx(".visible .global .align 8 .u64 poly_entries[2];\n"), SystemError);
}

}  // namespace
}  // namespace polyc::rust
