#include "back/emit/foreign/rust_calls.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/ir/queries.h"

namespace polyc::emit {
namespace {

std::string shape_of(Type type) {
  if (ir::is_unit_like(type)) return "()";
  if (type->is(TypeKind::Ref)) return (type->is_mutable ? "&mut " : "&") + shape_of(type->pointee());
  if (type->is(TypeKind::Slice)) return fmt::format("[{}]", shape_of(type->element()));
  if (type->is(TypeKind::Array)) return fmt::format("[{}; {}]", shape_of(type->element()), type->length()->number);
  if (!type->is(TypeKind::Record)) return to_string(type);

  const Record& record = *type->record;
  std::vector<std::string> members;
  for (const RecordCase& each : record.cases) {
    if (record.is_enum()) members.push_back(fmt::format("{} = {}", each.name, each.tag));
    for (const RecordField& field : each.fields) {
      members.push_back(fmt::format("{}: {} at {}", field.name, shape_of(field.type), field.offset));
    }
  }
  return fmt::format("{{{}}} (size {}, align {})", fmt::join(members, ", "), record.size, record.align);
}

RustValue value_of(const ir::Local& local) { return {local.name, shape_of(local.type), size_of(local.type)}; }

}  // namespace

void declare_rust_entries(Writer& out, std::size_t count) {
  out.directive("#include <poly/device/rust.h>");
  out.blank();
  for (std::size_t i = 0; i < count; ++i) out.line(fmt::format("POLY_DECLARE_RUST_ENTRY({});", i));
}

void print_rust_calls(Writer& out, std::span<const ForeignFunction> functions, DeviceCode& code, Target target) {
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const Type result = functions[i].function->result_type();
    out.blank();
    std::vector<std::string> arguments = open_definition(out, *functions[i].function, code, target);
    arguments.insert(arguments.begin(), "cx");
    out.line(fmt::format("return foreign::call_rust<poly_rust_entry_{}, {}>({});", i,
                         ir::is_unit_like(result) ? "void" : code.type_name(result), fmt::join(arguments, ", ")));
    out.close();
  }
}

RustProgram describe_rust(const CompilationUnit& unit, const std::string& kernels) {
  RustProgram program;
  for (const auto& [function, def] : foreign_functions(unit.module, Language::Rust)) {
    if (std::ranges::count(program.crates, def->linked->path) == 0) program.crates.push_back(def->linked->path);
    RustFunction& described = program.functions.emplace_back(RustFunction{def->symbol, def->span});
    described.result = value_of(function->locals[0]);
    for (ir::LocalId id = 1; id <= function->param_count; ++id) {
      described.params.push_back(value_of(function->locals[id]));
    }
  }
  if (program.functions.empty()) return program;

  program.kernels = kernels + "\nextern \"C\" {\n__device__ void* poly_entries[] = {\n";
  const auto add = [&](const std::string& entry) {
    program.kernels += fmt::format("    reinterpret_cast<void*>({}),\n", entry);
  };
  for (const KernelEntry& entry : unit.gpu_entries) {
    for (const char* layout : {"Compact", "General"}) add(unit.qualified(entry.name, layout));
  }
  for (const TestEntry& entry : unit.tests) add(unit.qualified(entry.name));
  program.kernels += "};\n}\n";
  return program;
}

std::string with_rust_library(const std::string& cpu, const std::string& prefix) {
  return fmt::format("#define POLY_RUST_LIBRARY {}\n#line 1\n{}", string_literal(prefix), cpu);
}

std::string with_ptx(const std::string& launchers, const std::string& ptx, const std::vector<std::string>& entries) {
  Writer out;
  out.line(launchers);
  out.line("namespace poly::entry {");
  out.line("namespace {");
  out.blank();
  out.line("const char kPtx[] =");
  for (std::size_t start = 0; start < ptx.size();) {
    const std::size_t end = std::min(ptx.find('\n', start), ptx.size() - 1) + 1;
    std::string line = ptx.substr(start, end - start);
    std::ranges::replace(line, '\t', ' ');
    out.line("    " + string_literal(line));
    start = end;
  }
  out.line("    ;");
  out.blank();
  out.open("const char* const kPtxEntries[] =");
  for (const std::string& entry : entries) out.line(string_literal(entry) + ",");
  out.line("nullptr,");
  out.close(";");
  out.blank();
  out.line("}  // namespace");
  out.line("}  // namespace poly::entry");
  return out.take();
}

std::string without_ptx(const std::string& reason) { return fmt::format("#error {}\n", string_literal(reason)); }

}  // namespace polyc::emit
