#include "back/emit/header_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <string_view>
#include <vector>

#include "back/emit/host_types.h"
#include "back/emit/namer.h"
#include "back/emit/writer.h"

namespace polyc::emit {
namespace {

/// A Poly module's kernels, each with its overloads, and its inner modules.
struct KernelTree {
  std::map<std::string, std::vector<const KernelEntry*>> kernels;
  std::map<std::string, KernelTree> modules;
};

KernelTree arrange(const std::vector<KernelEntry>& entries) {
  KernelTree root;
  for (const KernelEntry& entry : entries) {
    const std::vector<std::string>& path = entry.kernel->path;
    KernelTree* tree = &root;
    for (std::size_t i = 0; i + 1 < path.size(); ++i) tree = &tree->modules[path[i]];
    tree->kernels[path.back()].push_back(&entry);
  }
  return root;
}

class HeaderPrinter {
 public:
  HeaderPrinter(const CompilationUnit& unit, const HostTypes& types) : unit_(unit), types_(types) {}

  std::string print() {
    unit_.print_notice(out_, "The types and kernels");
    out_.directive(
        "#pragma once\n\n#include <poly/poly.h>\n\n#include <array>\n#include <cstddef>\n#include <cstdint>");
    out_.directive("#include <cstring>\n#include <optional>");
    if (!unit_.kernels.empty()) declare_tables();
    out_.blank();
    out_.line(fmt::format("namespace {} {{", unit_.options.name_space));
    types_.print(out_);
    if (!unit_.kernels.empty()) {
      out_.blank();
      out_.comment("Keeps these apart from any other file's kernels of the same names.");
      out_.line(fmt::format("inline namespace {} {{", unit_.build));
      print_tree(arrange(unit_.kernels));
      out_.blank();
      out_.line("}  // namespace " + unit_.build);
    }
    out_.blank();
    out_.line("}  // namespace " + unit_.options.name_space);
    return out_.take();
  }

 private:
  void declare_tables() {
    out_.blank();
    out_.line(fmt::format("namespace {} {{", unit_.linked_namespace("tables")));
    for (const KernelEntry& entry : unit_.kernels) {
      out_.line(fmt::format("POLY_EXPORT extern const poly::Kernel kernel_{};", entry.name));
    }
    out_.line("}  // namespace " + unit_.linked_namespace("tables"));
  }

  void print_tree(const KernelTree& tree) {
    // The user's names come first, so that they stay as they are.
    Namer names(Namer::Kind::Member, &types_.names());
    std::vector<std::string> claimed;
    claimed.reserve(tree.kernels.size() + tree.modules.size());
    for (const auto& [name, overloads] : tree.kernels) claimed.push_back(names.claim(name));
    for (const auto& [name, inner] : tree.modules) claimed.push_back(names.claim(name));

    auto name = claimed.begin();
    for (const auto& [wanted, overloads] : tree.kernels)
      print_kernel(*name++, names.claim(wanted + "_kernel"), overloads);
    for (const auto& [wanted, inner] : tree.modules) {
      out_.blank();
      out_.line(fmt::format("namespace {} {{", *name));
      print_tree(inner);
      out_.blank();
      out_.line("}  // namespace " + *name++);
    }
  }

  void print_kernel(const std::string& name, const std::string& type,
                    const std::vector<const KernelEntry*>& overloads) {
    std::map<std::string, int> uses;
    for (const KernelEntry* entry : overloads) ++uses[signature(*entry->kernel)];

    out_.blank();
    out_.open("struct " + type);
    Namer methods(Namer::Kind::Member, &types_.names());
    for (const KernelEntry* entry : overloads) {
      const ir::Kernel& kernel = *entry->kernel;
      const std::string method = kernel.is_unchecked ? "run_unchecked" : "run";
      // Overloads that C++ can't tell apart are named for their types.
      const bool is_ambiguous = uses[signature(kernel)] > 1;
      print_stub(*entry, is_ambiguous ? methods.claim(identifier_for(method, kernel.type_args)) : method);
    }
    out_.close(";");
    out_.blank();
    out_.comment(overloads.front()->kernel->doc, "///");
    out_.line(fmt::format("inline constexpr {} {}{{}};", type, name));
  }

  std::string signature(const ir::Kernel& kernel) const {
    std::string text;
    for (const ir::KernelParam& param : kernel.params) {
      if (param.kind != ParamKind::Space) text += types_.identity(param.host_element) + ",";
    }
    return text;
  }

  std::string param_type(const ir::KernelParam& param) const {
    const std::string type = types_.passed_for(param);
    const bool is_small = param.host_element->is_scalar() && param.kind == ParamKind::Value;
    return is_small || type.starts_with("poly::Span<") ? type : fmt::format("const {}&", type);
  }

  void add_arguments(const ir::KernelParam& param, const std::string& given, std::vector<std::string>& arguments) {
    const poly::ParamProperties& kind = properties_of(param.kind);
    if (kind.is_buffer()) out_.comment(fmt::format("\\param {} {}", given, kind.requirement), "///");
    if (kind.takes_argument()) {
      arguments.push_back(kind.is_value() ? fmt::format("poly::Argument::value(&{})", given) : given);
      return;
    }
    const std::vector<std::string> members = types_.member_names(param);
    for (std::size_t i = 0; i < members.size(); ++i)
      add_arguments(param.fields[i], given + "." + members[i], arguments);
  }

  void print_stub(const KernelEntry& entry, const std::string& method) {
    out_.blank();
    out_.comment(entry.kernel->doc, "///");
    Namer names(Namer::Kind::Member, &types_.names());
    const std::string stream = names.claim("stream");
    const std::string space = names.claim("space");
    std::vector<std::string> params = {"const poly::Stream& " + stream, "const poly::Cells& " + space};
    std::vector<std::string> arguments = {stream, space,
                                          fmt::format("{}::kernel_{}", unit_.linked_namespace("tables"), entry.name)};
    for (const ir::KernelParam& param : entry.kernel->params) {
      if (param.kind == ParamKind::Space) continue;
      const std::string name = names.claim(param.name);
      params.push_back(fmt::format("{} {}", param_type(param), name));
      add_arguments(param, name, arguments);
    }
    out_.open(wrap_list(out_, fmt::format("void {}(", method), params, ") const"));
    out_.line(wrap_list(out_, "poly::detail::run(", arguments, ");"));
    out_.close();
  }

  const CompilationUnit& unit_;
  const HostTypes& types_;
  Writer out_;
};

}  // namespace

std::string print_header(const CompilationUnit& unit, const HostTypes& types) {
  return HeaderPrinter(unit, types).print();
}

}  // namespace polyc::emit
