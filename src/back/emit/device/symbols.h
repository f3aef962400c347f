// The names and numbers that a module's functions share.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "back/emit/device/type_table.h"
#include "back/emit/device_code.h"
#include "back/emit/namer.h"
#include "base/ir/effects.h"
#include "base/ir/module.h"
#include "base/support/source.h"

namespace polyc::emit {

/// A table of constant data: a `Global`, or what a reference inside one points to.
struct Table {
  std::string name;
  std::string type;
  std::string initializer;
};

/// A scalar `const` that the code mentions.
struct NamedConstant {
  std::string name;
  Type type = nullptr;
  std::uint64_t bits = 0;
};

class Symbols {
 public:
  Symbols(const ir::Module& module, const Sources& sources);

  const Sources& sources() const { return sources_; }
  /// Whether a fault returns to the caller, as in an export.
  bool faults_return() const { return faults_return_; }
  const TypeTable& types() const { return types_; }
  const ir::CallEffects& effects() const { return effects_; }
  Namer& names() { return names_; }
  const Namer& names() const { return names_; }

  const Callee& callee(const ir::Function& function) const { return callees_.at(&function); }
  const std::string& global_name(const ir::Global& global) const { return globals_.at(&global); }
  /// A `Constant` of any type.
  std::string constant(const ir::Expr& constant, TypeCarried carried) const;
  std::string variant_constant(const std::string& variant) const;
  /// `context`, told that it is at `span`. In the library it stays at the user's line that called.
  std::string context_at(std::string_view context, Span span) const;

  /// The `Text` that starts a fault about the offsets of a row parameter.
  std::string offsets_text(const ir::KernelParam& param) const;

  /// Whether the program can tell one NaN from another, by its bits or its sign.
  bool tells_nans_apart() const { return tells_nans_apart_; }

  const MessageTables& message_tables() const { return messages_; }
  /// In the order of `MessageTables::variants`.
  const std::vector<std::string>& variant_identifiers() const { return variant_identifiers_; }
  const std::vector<NamedConstant>& named_constants() const { return named_constants_; }
  /// Each after those that it points to.
  const std::vector<Table>& tables() const { return tables_; }

 private:
  using ConstantKey = std::tuple<std::string, std::uint32_t, std::uint64_t>;

  void add_callee(const ir::Function& function, bool is_overloaded);
  void add_constants(const ir::Function& function);
  void add_constant(const ir::Expr& constant);
  void add_text(const std::string& text);
  std::string text_constant(const std::string& text) const;
  void add_variant(const std::string& variant);
  std::string add_table(const std::string& wanted, Type type, const Value& value);
  std::string initializer(const std::string& owner, Type type, const Value& value);

  const Sources& sources_;
  bool faults_return_;
  bool tells_nans_apart_ = false;
  ir::CallEffects effects_;
  Namer names_;
  TypeTable types_;
  MessageTables messages_;
  std::unordered_map<const ir::Function*, Callee> callees_;
  std::unordered_map<const ir::Global*, std::string> globals_;
  std::vector<Table> tables_;
  std::unordered_map<std::string, std::size_t> text_ids_;
  std::unordered_map<FileId, std::size_t> file_ids_;
  std::unordered_map<std::string, std::size_t> variant_ids_;
  std::vector<std::string> variant_identifiers_;
  Namer variant_names_{Namer::Kind::Member};
  std::map<ConstantKey, std::size_t> constant_ids_;
  std::vector<NamedConstant> named_constants_;
};

bool is_library(const ir::Function& function);

}  // namespace polyc::emit
