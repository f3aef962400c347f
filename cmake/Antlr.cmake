# Generates the lexer and parser from grammar/. Works with Debian's ANTLR (tool 4.7.2, runtime 4.9) and with a matching
# pair such as conda-forge's 4.13, which Prerequisites.cmake finds through CMAKE_PREFIX_PATH.

find_package(Threads REQUIRED)

# Debian's static library can't be part of a module, so the Python package carries the shared one from beside it.
string(REGEX REPLACE "\\.a$" ".so" shared_antlr "${POLYC_ANTLR_LIBRARY}")
if(NOT EXISTS "${shared_antlr}")
  set(shared_antlr "${POLYC_ANTLR_LIBRARY}")
endif()
file(REAL_PATH "${shared_antlr}" shared_antlr)
set(POLYC_ANTLR_MODULE_LIBRARY "${shared_antlr}" CACHE INTERNAL "")

# Defines the library `target`, which holds the generated code. Its users can include grammar/PolyLexer.h and
# grammar/PolyParser.h, and also grammar/symbols.h, which names the tokens and rules without any ANTLR header.
function(polyc_add_grammar target)
  set(grammar "${PROJECT_SOURCE_DIR}/grammar")
  set(root "${CMAKE_CURRENT_BINARY_DIR}/generated")
  set(out "${root}/grammar")
  set(symbols_script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/AntlrSymbols.cmake")
  set(generated "${out}/PolyLexer.cpp" "${out}/PolyLexer.h" "${out}/PolyParser.cpp" "${out}/PolyParser.h"
                "${out}/symbols.h")

  add_custom_command(
    OUTPUT ${generated}
    COMMAND "${POLYC_ANTLR_TOOL}" -Dlanguage=Cpp -Werror -no-listener -no-visitor -encoding UTF-8
            -package polyc_grammar -o "${out}" -lib "${out}" PolyLexer.g4 PolyParser.g4
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${out}/PolyParser.interp" "-DOUTPUT=${out}/symbols.h" -P "${symbols_script}"
    DEPENDS "${grammar}/PolyLexer.g4" "${grammar}/PolyParser.g4" "${symbols_script}"
    WORKING_DIRECTORY "${grammar}"
    COMMENT "Generating the lexer and parser"
    VERBATIM)
  file(MAKE_DIRECTORY "${out}")

  add_library(${target} STATIC ${generated})
  target_include_directories(${target} SYSTEM PUBLIC "${root}" "${POLYC_ANTLR_INCLUDE_DIR}")
  # Before 4.9, the tool writes u8"" where it means plain strings.
  target_compile_options(${target} PRIVATE -O2 -w -fno-char8_t)
  set(in_module "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>")
  target_link_libraries(${target} PUBLIC "$<IF:${in_module},${POLYC_ANTLR_MODULE_LIBRARY},${POLYC_ANTLR_LIBRARY}>"
                                         Threads::Threads)
endfunction()
