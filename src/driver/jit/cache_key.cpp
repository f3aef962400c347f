#include "driver/jit/cache_key.h"

#include <elf.h>
#include <link.h>
#include <sys/stat.h>

#include <cstring>
#include <span>

#include "base/model/settings.h"
#include "base/support/internal_error.h"
#include "base/support/rounding.h"

namespace polyc::jit {
namespace {

std::string_view find_build_id(std::string_view notes, std::size_t align) {
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t start = round_up(sizeof note + note.n_namesz, align);
    if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note).starts_with(ELF_NOTE_GNU)) {
      return notes.substr(start, note.n_descsz);
    }
    notes.remove_prefix(std::min(notes.size(), round_up(start + note.n_descsz, align)));
  }
  return {};
}

int read_own_build_id(dl_phdr_info* object, std::size_t /*size*/, void* result) {
  const auto here = reinterpret_cast<ElfW(Addr)>(&read_own_build_id);
  bool is_here = false;
  std::string_view id;
  for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const ElfW(Addr) start = object->dlpi_addr + segment.p_vaddr;
    is_here = is_here || (segment.p_type == PT_LOAD && here >= start && here - start < segment.p_memsz);
    if (segment.p_type == PT_NOTE && id.empty()) {
      const auto* notes = reinterpret_cast<const char*>(start);  // NOLINT(performance-no-int-to-ptr): the loader's way.
      id = find_build_id({notes, segment.p_memsz}, segment.p_align == 8 ? 8 : 4);
    }
  }
  if (is_here) *static_cast<std::string_view*>(result) = id;
  return is_here ? 1 : 0;
}

/// The linker's hash of the program or library that holds this code.
std::string_view own_build_id() {
  std::string_view id;
  dl_iterate_phdr(read_own_build_id, &id);
  ensure(!id.empty(), "polyc was linked without --build-id");
  return id;
}

template <typename Enum>
std::uint64_t number_of(Enum value) {
  return static_cast<std::uint64_t>(value);
}

void add_defaults(Key& key, const KernelOptions& defaults) {
  for (const Setting& setting : kernel_options()) {
    const std::optional<std::uint32_t> value = setting.option.get(defaults);
    key.add(value ? setting.text_of(*value) : "");
  }
}

void add_plan(Key& key, const Plan& plan) {
  for (const Setting& setting : plan_parts()) key.add(setting.part.get(plan));
}

}  // namespace

Key key_for(std::string_view kind) {
  static const std::string_view build = own_build_id();
  return Key().add(build).add(kind);
}

void add_options(Key& key, const CompileOptions& options) {
  // This names each field, so that a new one can't be left out of the key.
  [[maybe_unused]] const auto& [goal, with_tests, defaults, plans, tuning, card, overflow_checks, warnings_are_errors,
                                check_library, counts_lanes, variant, output] = options;
  key.add(with_tests).add(overflow_checks).add(warnings_are_errors).add(check_library).add(counts_lanes);
  add_defaults(key, defaults);
  key.add(tuning ? to_text(*tuning) : std::string()).add(card);
  key.add(plans.size());
  for (const auto& [overload, plan] : plans) add_plan(key.add(overload), plan);
}

void add_tool(Key& key, const std::filesystem::path& file) {
  std::error_code ignored;
  struct stat status = {};
  stat(file.c_str(), &status);
  key.add(std::filesystem::canonical(file, ignored).string());
  key.add(number_of(status.st_size)).add(number_of(status.st_mtim.tv_sec)).add(number_of(status.st_mtim.tv_nsec));
}

}  // namespace polyc::jit
