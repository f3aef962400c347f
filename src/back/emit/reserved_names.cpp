#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "back/emit/namer.h"
#include "base/ir/intrinsics.h"

namespace polyc::emit {
namespace {

constexpr std::string_view kKeywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
    "default delete do double dynamic_cast else enum explicit export extern false float for friend goto if import "
    "inline int long module mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected "
    "public register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct "
    "switch template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual "
    "void volatile wchar_t while xor xor_eq";

/// What the headers of the C library, of C++ and of CUDA define, apart from the families below.
constexpr std::string_view kMacros =
    "_tolower _toupper alloca assert assert_perror be16toh be32toh be64toh errno htobe16 htobe32 htobe64 htole16 "
    "htole32 htole64 i386 isalnum_l isalpha_l isascii isascii_l isblank_l iscntrl_l isdigit_l isgraph_l islower_l "
    "isprint_l ispunct_l isspace_l issubnormal isupper_l isxdigit_l le16toh le32toh le64toh linux math_errhandling "
    "offsetof sched_priority stderr stdin stdout strdupa strndupa toascii toascii_l unix va_arg va_copy va_end "
    "va_start L_ctermid L_cuserid L_tmpnam P_tmpdir "
    "AIO_PRIO_DELTA_MAX BIG_ENDIAN BUFSIZ BYTE_ORDER CHARCLASS_NAME_MAX CLOCKS_PER_SEC COLL_WEIGHTS_MAX CSIGNAL "
    "DECIMAL_DIG DELAYTIMER_MAX EOF EXIT_FAILURE EXIT_SUCCESS EXPR_NEST_MAX FILENAME_MAX FOPEN_MAX HOST_NAME_MAX "
    "INFINITY IOV_MAX LINE_MAX LITTLE_ENDIAN LOGIN_NAME_MAX MATH_ERREXCEPT MATH_ERRNO MAXFLOAT MAX_CANON MAX_INPUT "
    "MB_CUR_MAX MB_LEN_MAX MQ_PRIO_MAX NAME_MAX NAN NDEBUG NFDBITS NGROUPS_MAX NULL NZERO PATH_MAX PDP_ENDIAN PIPE_BUF "
    "RAND_MAX RE_DUP_MAX RTSIG_MAX SEM_VALUE_MAX SIZE_MAX SIZE_WIDTH SSIZE_MAX TIMER_ABSTIME TIME_UTC TMP_MAX "
    "TTY_NAME_MAX WCONTINUED WEOF WEXITED WEXITSTATUS WIFCONTINUED WIFEXITED WIFSIGNALED WIFSTOPPED WNOHANG WNOWAIT "
    "WORD_BIT WSTOPPED WSTOPSIG WTERMSIG WUNTRACED "
    "E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EADV EAFNOSUPPORT EAGAIN EALREADY EBUSY EBFONT ECANCELED ECHILD ECHRNG "
    "ECOMM EDEADLK EDEADLOCK EDESTADDRREQ EDOM EDOTDOT EDQUOT EEXIST EFAULT EFBIG EHOSTDOWN EHOSTUNREACH EHWPOISON "
    "EIDRM EILSEQ EINPROGRESS EINTR EINVAL EIO EISCONN EISDIR EISNAM EL2HLT EL2NSYNC EL3HLT EL3RST ELNRNG ELOOP "
    "EMEDIUMTYPE EMFILE EMLINK EMSGSIZE EMULTIHOP ENAMETOOLONG ENAVAIL ENFILE ENXIO EOPNOTSUPP EOVERFLOW EOWNERDEAD "
    "EPERM EPFNOSUPPORT EPIPE ERANGE ERESTART ERFKILL EROFS ESHUTDOWN ESOCKTNOSUPPORT ESPIPE ESRCH ESRMNT ESTALE "
    "ESTRPIPE ETIME ETIMEDOUT ETOOMANYREFS ETXTBSY EUCLEAN EUNATCH EUSERS EWOULDBLOCK EXDEV EXFULL";

/// Any name that starts with one of these may be a macro.
constexpr std::string_view kMacroFamilies =
    "POLY_ cuda CUDA CU_ NV_ pthread_ PTHREAD_ M_ FP_ FE_ FLT_ DBL_ LDBL_ HUGE_VAL SNAN BOOL_ CHAR_ SCHAR_ UCHAR_ "
    "WCHAR_ SHRT_ USHRT_ INT_ INT8_ INT16_ INT32_ INT64_ INTMAX_ INTPTR_ UINT WINT_ LONG_ LLONG_ ULONG_ ULLONG_ "
    "PTRDIFF_ SIG_ PRId PRIi PRIo PRIu PRIx PRIX SCN ADJ_ ATOMIC_ BC_ CLOCK_ CLONE_ CPU_ FD_ LC_ MOD_ NL_ RENAME_ "
    "SCHED_ SEEK_ STA_ SYS_ XATTR_ EBAD ECONN EKEY ELIB ENET ENO EPROTO EREM";

constexpr std::string_view kPreludeNames =
    "i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64 Bool Slice Array Empty Text Style Context Variant Tag "
    "cx fault write print begin_fault end_fault begin_print end_print check_index check_range check_division "
    "check_remainder check_add check_sub check_mul check_neg check_shift check_tag_below check_tag_among wrap_add "
    "wrap_sub wrap_mul wrap_neg shl shr fmul fdiv fmod saturate widen narrow filled from_end empty_range as_array "
    "inclusive may_not_end round_by_round unreachable fast_div fast_exp fast_ln fast_log2 fast_log10 fast_sin fast_cos "
    "fast_tan over_odd over_constant "
    "fast_powf fast_sqrt poly std threadIdx blockIdx blockDim gridDim warpSize Launch Layout Strides Index "
    "StridesOf WalkOf run_walk in_registers in_place is_copying copy_parts run_in_lines in_lines "
    "IndexOf assume_aligned CellRow first_row SmallKernel pick unfenced regroup run_packed run_in_turn run_refilled "
    "run_pooled run_on_test_warps warp per_cell run_spread fetch_ahead spread_on_test_warps Team packing passed_on "
    "foreign Declared Theirs same_members has_more_members opaque lesser greater flip_sign "
    "clear_sign kMayBeRagged Pass Integers Blame rows_at row_of check_offsets has_wrong_offsets "
    "GridAxes origin_of shape_of strides_of Interior Coordinates run_tiled tile_on_test_warps "
    "JoinScratch JoinedStretch JoinedTile joins reduction appending Pick join_launch finish_joins "
    "join_on_test_warps combine_updates StandIn InRegisters InCopies Update run_lasting";

using NameSet = std::unordered_set<std::string_view>;

NameSet words_of(std::string_view text) {
  NameSet words;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find(' '), text.size());
    words.insert(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return words;
}

}  // namespace

bool is_surely_taken(std::string_view identifier) {
  static const NameSet keywords = words_of(kKeywords);
  static const NameSet macros = words_of(kMacros);
  return keywords.contains(identifier) || macros.contains(identifier);
}

bool is_keyword_or_macro(std::string_view identifier) {
  static const NameSet families = words_of(kMacroFamilies);
  if (is_surely_taken(identifier)) return true;
  // No macro of a family ends in an underscore, which is how the namer gets out of one.
  return !identifier.ends_with('_') &&
         std::ranges::any_of(families, [&](std::string_view prefix) { return identifier.starts_with(prefix); });
}

bool is_prelude_name(std::string_view identifier) {
  static const NameSet names = words_of(kPreludeNames);
  return names.contains(identifier) || ir::intrinsic_named(identifier).has_value();
}

}  // namespace polyc::emit
