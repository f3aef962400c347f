#include "front/syntax/archive.h"

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "front/syntax/fields.h"

namespace polyc::syntax {
namespace {

template <typename Part>
concept Scalar = std::integral<Part> || std::is_enum_v<Part>;

template <typename Part>
concept HasId = requires(Part part) { part.id; };

constexpr unsigned kDigitBits = 7;
constexpr unsigned kMoreDigits = 1U << kDigitBits;

/// What a node has besides its id, which comes first.
void node_fields(auto& node, auto& visit) {
  visit(node.span);
  visit(node.form);
  if constexpr (requires { node.visibility; }) {
    visit(node.name);
    visit(node.visibility);
    visit(node.attributes);
    visit(node.doc);
  }
}

class ArchiveWriter {
 public:
  std::string take() { return std::move(bytes_); }

  void operator()(Scalar auto scalar) {
    auto value = static_cast<std::uint64_t>(scalar);
    for (; value >= kMoreDigits; value >>= kDigitBits) bytes_ += static_cast<char>(value | kMoreDigits);
    bytes_ += static_cast<char>(value);
  }
  void operator()(const std::string& text) {
    (*this)(text.size());
    bytes_ += text;
  }
  void operator()(Span span) {
    (*this)(span.file);
    (*this)(span.begin);
    (*this)(span.end - span.begin);
  }
  template <typename Part>
  void operator()(const std::vector<Part>& parts) {
    (*this)(parts.size());
    for (const Part& part : parts) (*this)(part);
  }
  template <typename Part>
  void operator()(const std::optional<Part>& part) {
    (*this)(part.has_value());
    if (part) (*this)(*part);
  }
  template <typename... Forms>
  void operator()(const std::variant<Forms...>& form) {
    (*this)(form.index());
    std::visit(*this, form);
  }
  template <ast::HasFields Part>
  void operator()(const Part& part) {
    ast::for_each_field(part, *this);
  }
  template <ast::IsNode Node>
  void operator()(const Node* node) {
    (*this)(node != nullptr ? node->id : 0);
    if (node != nullptr) node_fields(*node, *this);
  }

 private:
  std::string bytes_;
};

class ArchiveReader {
 public:
  ArchiveReader(std::string_view bytes, ast::Program& program, FileId first_file)
      : next_(bytes.data()), program_(program), id_offset_(program.next_id - 1), first_file_(first_file) {}

  template <typename Part>
  Part read() {
    Part part{};
    (*this)(part);
    return part;
  }

  template <Scalar Part>
  void operator()(Part& scalar) {
    scalar = static_cast<Part>(number());
  }
  void operator()(std::string& text) {
    const std::size_t size = number();
    text.assign(next_, size);
    next_ += size;
  }
  void operator()(Span& span) {
    span.file = first_file_ + static_cast<FileId>(number());
    span.begin = static_cast<std::uint32_t>(number());
    span.end = span.begin + static_cast<std::uint32_t>(number());
  }
  template <typename Part>
  void operator()(std::vector<Part>& parts) {
    parts.resize(number());
    for (Part& part : parts) (*this)(part);
  }
  template <typename Part>
  void operator()(std::optional<Part>& part) {
    if (number() != 0) (*this)(part.emplace());
  }
  template <typename... Forms>
  void operator()(std::variant<Forms...>& form) {
    using Read = void (*)(ArchiveReader&, std::variant<Forms...>&);
    static constexpr std::array<Read, sizeof...(Forms)> kReads = {&read_form<Forms, std::variant<Forms...>>...};
    kReads[number()](*this, form);
  }
  template <ast::HasFields Part>
  void operator()(Part& part) {
    ast::for_each_field(part, *this);
    if constexpr (HasId<Part>) part.id = renumber(part.id);
  }
  template <ast::IsNode Node>
  void operator()(const Node*& pointer) {
    const auto id = read<NodeId>();
    if (id == 0) return;
    Node& node =
        std::get<std::deque<Node>&>(std::tie(program_.types, program_.patterns, program_.exprs, program_.items))
            .emplace_back();
    node.id = renumber(id);
    node_fields(node, *this);
    pointer = &node;
  }

 private:
  template <typename Form, typename Variant>
  static void read_form(ArchiveReader& reader, Variant& form) {
    reader(form.template emplace<Form>());
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += kDigitBits) {
      const std::uint64_t byte = static_cast<unsigned char>(*next_++);
      value |= (byte & (kMoreDigits - 1)) << shift;
      if (byte < kMoreDigits) return value;
    }
  }

  NodeId renumber(NodeId id) {
    id += id_offset_;
    if (id >= program_.next_id) program_.next_id = id + 1;
    return id;
  }

  const char* next_;
  ast::Program& program_;
  NodeId id_offset_;
  FileId first_file_;
};

}  // namespace

std::string write_archive(const ast::Item& root, const Sources& sources) {
  ArchiveWriter write;
  write(sources.files().size());
  for (const SourceFile& file : sources.files()) {
    write(file.path);
    write(file.text);
  }
  write(&root);
  return write.take();
}

const ast::Item* read_archive(std::string_view bytes, ast::Program& program, Sources& sources) {
  ArchiveReader reader(bytes, program, static_cast<FileId>(sources.files().size()));
  for (auto files = reader.read<std::size_t>(); files > 0; --files) {
    auto path = reader.read<std::string>();
    sources.add(std::move(path), reader.read<std::string>(), true);
  }
  return reader.read<const ast::Item*>();
}

}  // namespace polyc::syntax
