// Copies of the runtime find each other by an ELF note. Symbols would not do: RTLD_LOCAL,
// -Bsymbolic and version scripts all hide them.

#include "link/Entries.h"

#pragma GCC visibility push(default)
#include "hmpp/calls.h"
#include "hmpp/directives.h"
#include "hmpp/fortran.h"
#include "hmpp/hmpp.h"
#pragma GCC visibility pop

#include <atomic>
#include <cstdint>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <mutex>
#include <span>
#include <unordered_set>

/// The note's type. Raise it when anything in `include/hmpp` changes: copies that differ stay
/// apart.
#define HMPPRT_INTERFACE_VERSION 3

#define HMPPRT_QUOTE(token) #token
#define HMPPRT_TEXT_OF(macro) HMPPRT_QUOTE(macro)

namespace hmpprt {

struct Entries {
#define HMPPRT_MEMBER(result, name, ...) decltype(::name) *name;
  HMPPRT_ENTRIES(HMPPRT_MEMBER)
};

#define HMPPRT_DECLARE(result, name, ...) extern "C" decltype(::name) own_##name;
HMPPRT_ENTRIES(HMPPRT_DECLARE)

#define HMPPRT_ADDRESS(result, name, ...) own_##name,
extern "C" [[gnu::used]] const Entries hmpprt_own_entries = {HMPPRT_ENTRIES(HMPPRT_ADDRESS)};

// Its content is the distance to the table, which the linker settles.
asm(".pushsection .note.hmpp, \"a\", %note\n"
    ".balign 4\n"
    ".long 5, 4, " HMPPRT_TEXT_OF(HMPPRT_INTERFACE_VERSION) "\n"
                                                            ".asciz \"HMPP\"\n"
                                                            ".balign 4\n"
                                                            ".long hmpprt_own_entries - .\n"
                                                            ".popsection");

namespace {

constexpr char NoteName[] = "HMPP";

const Entries *findInNotes(const char *notes, std::size_t bytes, std::size_t alignment) {
  auto aligned = [&](std::size_t offset) {
    return (offset + alignment - 1) / alignment * alignment;
  };
  for (std::size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= bytes;) {
    const auto &note = *reinterpret_cast<const ElfW(Nhdr) *>(notes + offset);
    std::size_t name = offset + sizeof note;
    std::size_t content = aligned(name + note.n_namesz);
    offset = aligned(content + note.n_descsz);
    if (offset <= bytes && note.n_type == HMPPRT_INTERFACE_VERSION &&
        note.n_namesz == sizeof NoteName &&
        std::memcmp(notes + name, NoteName, sizeof NoteName) == 0) {
      std::int32_t distance = *reinterpret_cast<const std::int32_t *>(notes + content);
      return reinterpret_cast<const Entries *>(notes + content + distance);
    }
  }
  return nullptr;
}

int findInObject(dl_phdr_info *object, std::size_t, void *result) {
  for (const ElfW(Phdr) &segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE)
      continue;
    const auto *notes = reinterpret_cast<const char *>(object->dlpi_addr + segment.p_vaddr);
    if (const Entries *found = findInNotes(notes, segment.p_memsz, segment.p_align == 8 ? 8 : 4)) {
      *static_cast<const Entries **>(result) = found;
      return 1;
    }
  }
  return 0;
}

bool isNew(const void *address) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  static auto *seen = new std::unordered_set<const void *>;
  return seen->insert(address).second;
}

/// Makes `dlclose` leave alone the library that holds this address.
void keepLoaded(const void *address) {
  if (!isNew(address))
    return;
  Dl_info symbol;
  link_map *object = nullptr;
  if (dladdr1(address, &symbol, reinterpret_cast<void **>(&object), RTLD_DL_LINKMAP) &&
      object->l_name[0] != '\0')
    dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/// Libraries that come later are listed later, and the first never leaves, so every copy gets the
/// same answer. No lock is held over the search: a constructor calls this with the loader's held.
const Entries &firstCopy() {
  static std::atomic<const Entries *> known;
  if (const Entries *entries = known.load(std::memory_order_acquire))
    return *entries;
  const Entries *entries = &hmpprt_own_entries;
  dl_iterate_phdr(findInObject, static_cast<void *>(&entries));
  keepLoaded(entries);
  known.store(entries, std::memory_order_release);
  return *entries;
}

/// The runtime keeps pointers to codelets, and to the names and positions in directives.
template <class Statement>
  requires requires(const Statement *statement) { statement->position.file; }
void keepCallerLoaded(const Statement *statement, auto...) {
  keepLoaded(statement->position.file);
}

void keepCallerLoaded(...) {}

} // namespace
} // namespace hmpprt

#define HMPPRT_FORWARD(result, name, parameters, arguments)                                        \
  result name parameters {                                                                         \
    hmpprt::keepCallerLoaded arguments;                                                            \
    return hmpprt::firstCopy().name arguments;                                                     \
  }
HMPPRT_ENTRIES(HMPPRT_FORWARD)
