#include "middle/tuning/fingerprint.h"

#include <fmt/core.h>

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "base/ir/calls.h"
#include "base/support/hash.h"

namespace polyc::tuning {
namespace {

/// Starts each fingerprint. Raise it with any change to the compiler or the library that gives a kernel another digest.
constexpr std::string_view kEdition = "2-";

/// It has nothing that depends on addresses or on the C++ library, since users keep it in files.
class Digest {
 public:
  std::uint64_t value() const { return value_; }

  void add(const ir::Kernel& kernel) {
    number(kernel.fp);
    for (const ir::KernelParam& param : kernel.params) number(param.kind);
    std::unordered_set<const ir::Function*> visited;
    for (const ir::Function* function : ir::callees_first(*kernel.function, visited)) {
      // The library counts by name, so that a newer polyc seldom outdates a file.
      if (function->source.def->is_library) continue;
      for (const ir::Local& local : function->locals) type(local.type);
      block(function->body);
    }
  }

 private:
  template <typename Number>
  void number(Number next) {
    value_ = combine_hashes(value_, static_cast<std::uint64_t>(next));
  }

  void text(std::string_view characters) {
    number(characters.size());
    for (const char character : characters) number(static_cast<unsigned char>(character));
  }

  void type(Type of) {
    if (!is_new(types_, of)) return;
    text(to_string(of));
    for (const Type part : of->args) type(part);
    if (!of->is(TypeKind::Record)) return;
    number(of->record->size);
    for (const RecordCase& each : of->record->cases) {
      for (const RecordField& field : each.fields) type(field.type);
    }
  }

  /// What has been seen before stands for itself by its number.
  template <typename Key>
  bool is_new(std::unordered_map<Key, std::size_t>& seen, Key key) {
    const auto [entry, is_added] = seen.try_emplace(key, seen.size());
    number(entry->second);
    return is_added;
  }

  void constant(const Value& value) {
    number(value.bits);
    number(value.parts.size());
    for (const Value& part : value.parts) constant(part);
  }

  void expression(const ir::Expr& expr) {
    number(expr.op);
    value_ = expr.payload.hash(value_);
    if (expr.op == ir::Op::Constant && !expr.type->is_scalar()) text(expr.text);
    if (expr.function != nullptr) {
      text(expr.function->name);
      number(expr.function->source.variant);
    }
    if (expr.global != nullptr && is_new(globals_, expr.global)) constant(expr.global->value);
    number(expr.operands.size());
    for (const ir::Expr& operand : expr.operands) expression(operand);
  }

  void block(const ir::Block& stmts) {
    number(stmts.size());
    for (const ir::Stmt& stmt : stmts) {
      number(stmt.kind);
      number(stmt.label);
      number(stmt.check);
      number(stmt.is_inclusive);
      number(stmt.is_unrolled);
      for (const ir::Expr& operand : stmt.operands) expression(operand);
      for (const ir::Arm& arm : stmt.arms) {
        for (const ir::Expr& value : arm.values) expression(value);
        block(arm.body);
      }
    }
  }

  std::uint64_t value_ = 1;
  std::unordered_map<Type, std::size_t> types_;
  std::unordered_map<const ir::Global*, std::size_t> globals_;
};

}  // namespace

std::string fingerprint_of(const ir::Kernel& kernel) {
  Digest digest;
  digest.add(kernel);
  return fmt::format("{}{:016x}", kEdition, digest.value());
}

Likeness compare_fingerprints(std::string_view stored, std::string_view current) {
  if (stored.ends_with(current.substr(kEdition.size()))) return Likeness::Same;
  return stored.starts_with(kEdition) ? Likeness::Changed : Likeness::Unknown;
}

}  // namespace polyc::tuning
