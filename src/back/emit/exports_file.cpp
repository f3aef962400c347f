#include "back/emit/exports_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <unordered_set>
#include <vector>

#include "back/emit/foreign/functions.h"
#include "back/emit/namer.h"
#include "back/emit/writer.h"
#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/effects.h"
#include "base/ir/queries.h"

namespace polyc::emit {
namespace {

/// A Poly module's exports, and its inner modules.
struct ExportScope {
  std::vector<std::string> kernels;  ///< STEM.poly.h has given out their names.
  std::map<std::string, ExportScope> modules;
  std::vector<const ir::Export*> exports;

  ExportScope& holder_of(const std::vector<std::string>& path) {
    ExportScope* scope = this;
    for (std::size_t i = 0; i + 1 < path.size(); ++i) scope = &scope->modules[path[i]];
    return *scope;
  }
};

/// Whether nvcc's `--use_fast_math` could change what `root` computes.
bool computes_with_floats(const ir::Function& root) {
  bool found = false;
  std::unordered_set<const ir::Function*> visited;
  for (const ir::Function* function : ir::callees_first(root, visited)) {
    ir::for_each_expr_in(function->body, [&](const ir::Expr& expr) {
      using enum ir::Op;
      const bool only_moves =
          expr.op == Call || expr.op == Aggregate || expr.op == Repeat || expr.op == Ref || expr.op == Select;
      const auto is_float = [](const ir::Expr& operand) { return operand.type->is_float(); };
      found |= !only_moves && std::ranges::any_of(expr.operands, is_float);
    });
  }
  return found;
}

class ExportsFile {
 public:
  ExportsFile(const CompilationUnit& kernels, const ir::Module& exports, DeviceCode& code, const HostTypes& types)
      : unit_(kernels),
        module_(exports),
        code_(code),
        types_(types),
        out_(kernels.options.stem + ".poly.cuh"),
        inner_("poly::device::exported::" + kernels.build) {}

  std::string print() {
    unit_.print_notice(out_, "The exported functions");
    out_.directive("#pragma once\n\n#include <poly/device/exported.h>\n#include <poly/host/status.h>");
    out_.directive(fmt::format("\n#include \"{}.poly.h\"\n\nPOLY_BEGIN_EXPORTS", unit_.options.stem));
    const CodeScope scope = {fmt::format("namespace {} {{", inner_), "}  // namespace " + inner_};
    out_.blank();
    out_.line(scope.open);
    code_.print(out_, Target::Cuda);
    out_.line(scope.close);

    out_.blank();
    out_.line(fmt::format("namespace {} {{\ninline namespace {} {{", unit_.options.name_space, unit_.build));
    ExportScope root;
    for (const ir::Kernel& kernel : unit_.module.kernels)
      root.holder_of(kernel.path).kernels.push_back(kernel.path.back());
    for (const ir::Export& exported : module_.exports) root.holder_of(exported.path).exports.push_back(&exported);
    Namer names(Namer::Kind::Member, &types_.names());
    print_scope(root, names);
    print_fault_of(names.claim("fault_of"));
    out_.blank();
    out_.line(fmt::format("}}  // namespace {}\n}}  // namespace {}", unit_.build, unit_.options.name_space));

    print_foreign_functions(out_, module_, code_, Target::Cuda, scope);
    out_.directive("\nPOLY_END_EXPORTS");
    return out_.take();
  }

 private:
  /// For `Status::file`, where zero means no fault.
  std::string file_number() const { return fmt::format("0x{}U | 1U", unit_.build.substr(unit_.build.find('_') + 1)); }

  void print_scope(const ExportScope& scope, Namer& names) {
    for (const std::string& kernel : scope.kernels) {
      if (!names.is_taken(kernel)) names.claim(kernel);
    }
    for (const auto& [wanted, inner] : scope.modules) {
      const std::string name = names.claim(wanted);
      Namer inner_names(Namer::Kind::Member, &types_.names());
      out_.blank();
      out_.line(fmt::format("namespace {} {{", name));
      print_scope(inner, inner_names);
      out_.blank();
      out_.line("}  // namespace " + name);
    }
    for (const ir::Export* exported : scope.exports) {
      const std::string name = names.claim(exported->path.back());
      print_export(*exported, name, true);
      if (!effects_.of(*exported->function).has(ir::Effect::FaultsOnValidTags)) print_export(*exported, name, false);
    }
  }

  struct Call {
    Namer names;
    std::vector<std::string> params;
    std::vector<std::string> arguments;
  };

  void add_parameter(Call& call, const ir::Local& local, Type host, bool is_passed) const {
    const std::string name = call.names.claim(local.name.empty() ? "argument" : local.name);
    const std::string_view unused = is_passed ? "" : "[[maybe_unused]] ";
    const Type type = local.type;
    std::string argument = name;
    if (type->is(TypeKind::Ref)) {
      const bool is_slice = type->is_slice_ref();
      const std::string_view access = type->is_mutable ? "" : "const ";
      call.params.push_back(fmt::format("{}{}{}{} {}", unused, access,
                                        types_.qualified_name(is_slice ? host->pointee()->element() : host->pointee()),
                                        is_slice ? '*' : '&', name));
      argument = fmt::format("poly::device::exported::address({}{})", is_slice ? "" : "&", name);
      if (is_slice) {
        const std::string length = call.names.claim(name + "_length");
        call.params.push_back("std::size_t " + length);
        argument = fmt::format("{{{}, {}}}", argument, length);
      }
    } else {
      call.params.push_back(fmt::format("{}{} {}", unused, types_.qualified_name(host), name));
      if (!is_native(type)) argument = fmt::format("poly::device::exported::bits({})", name);
    }
    if (is_passed) call.arguments.push_back(argument);
  }

  static bool is_native(Type type) { return type->is_scalar() && !(type->is_float() && type->bits() == 16); }

  void print_export(const ir::Export& exported, const std::string& name, bool takes_status) {
    const ir::Function& function = *exported.function;
    const Callee& callee = code_.callee(function);
    Call call = {Namer(Namer::Kind::Member, &types_.names())};
    for (ir::LocalId id = 1; id <= function.param_count; ++id) {
      add_parameter(call, function.locals[id], exported.host_types[id], callee.is_passed[id - 1]);
    }
    const std::string status = call.names.claim("status");
    const std::string faulted = call.names.claim("faulted");
    if (takes_status) call.params.push_back(fmt::format("poly::Status&{}", callee.takes_context ? " " + status : ""));

    const Type result = function.result_type();
    const std::string given = ir::is_unit_like(result) ? "void" : types_.qualified_name(exported.host_types[0]);
    out_.blank();
    out_.comment(function.doc, "///");
    out_.open(wrap_list(out_, fmt::format("__device__ __forceinline__ {} {}(", given, name), call.params, ")"));
    if (exported.fp != FloatMode::Fast && computes_with_floats(function))
      out_.line("poly::device::refuse_fast_math();");
    if (callee.takes_context) {
      out_.line(fmt::format("bool {} = false;", faulted));
      call.arguments.insert(
          call.arguments.begin(),
          fmt::format("{{{}, &{}, {}}}", takes_status ? "&" + status : "nullptr", faulted, file_number()));
    }
    const bool is_copied = !ir::is_unit_like(result) && !is_native(result);
    const std::string head =
        fmt::format("return {}{}::{}(", is_copied ? "poly::device::exported::bits(" : "", inner_, callee.name);
    out_.line(wrap_list(out_, head, call.arguments, is_copied ? "));" : ");"));
    out_.close();
  }

  void print_fault_of(const std::string& name) {
    out_.blank();
    out_.comment(
        "The fault that a status holds once it is copied to the host. Its cell is the thread's place in the grid.",
        "///");
    out_.open(fmt::format("inline std::optional<poly::Fault> {}(const poly::Status& status)", name));
    const MessageTables& tables = code_.tables();
    for (const auto& [table, strings] : {std::pair("texts", &tables.texts), std::pair("files", &tables.files),
                                         std::pair("variants", &tables.variants)}) {
      std::vector<std::string> rows;
      for (const std::string& text : *strings)
        rows.push_back(fmt::format("{{{}, {}}}", string_literal(text), text.size()));
      if (rows.empty()) rows.emplace_back("{}");
      out_.line(
          wrap_list(out_, fmt::format("static constexpr poly::device::Tables::String {}[] = {{", table), rows, "};"));
    }
    out_.line(fmt::format("return poly::detail::fault_of(status, {}, {{texts, files, variants}});", file_number()));
    out_.close();
  }

  const CompilationUnit& unit_;
  const ir::Module& module_;
  ir::CallEffects effects_;
  DeviceCode& code_;
  const HostTypes& types_;
  Writer out_;
  std::string inner_;  ///< The namespace of the device code.
};

}  // namespace

std::string print_exports_file(const CompilationUnit& kernels, const ir::Module& exports, const Sources& sources,
                               const HostTypes& types) {
  DeviceCode code(exports, sources);
  return ExportsFile(kernels, exports, code, types).print();
}

}  // namespace polyc::emit
