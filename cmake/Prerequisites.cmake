# Names at once all that building the compiler needs and can't find, since whoever runs pip sees little else.
find_program(POLYC_ANTLR_TOOL antlr4 DOC "The ANTLR 4 parser generator")
find_path(POLYC_ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime)
find_library(POLYC_ANTLR_LIBRARY NAMES libantlr4-runtime.a antlr4-runtime NAMES_PER_DIR)
find_path(POLYC_XXHASH_INCLUDE_DIR xxhash.h)
find_path(POLYC_UTF8PROC_INCLUDE_DIR utf8proc.h)
find_library(POLYC_UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc NAMES_PER_DIR)
foreach(package CLI11 fmt nlohmann_json)
  find_package(${package} QUIET)
endforeach()

set(missing)
function(polyc_require found package)
  if(NOT ${found})
    set(missing "${missing} ${package}" PARENT_SCOPE)
  endif()
endfunction()
polyc_require(POLYC_ANTLR_TOOL antlr4)
polyc_require(POLYC_ANTLR_INCLUDE_DIR libantlr4-runtime-dev)
polyc_require(CLI11_FOUND libcli11-dev)
polyc_require(fmt_FOUND libfmt-dev)
polyc_require(nlohmann_json_FOUND nlohmann-json3-dev)
polyc_require(POLYC_UTF8PROC_INCLUDE_DIR libutf8proc-dev)
polyc_require(POLYC_XXHASH_INCLUDE_DIR libxxhash-dev)
if(missing)
  message(FATAL_ERROR "Building polyc needs packages that aren't installed. On Debian and Ubuntu:\n"
                      "  sudo apt install${missing}\n")
endif()

execute_process(COMMAND "${POLYC_ANTLR_TOOL}" OUTPUT_VARIABLE antlr_says ERROR_VARIABLE antlr_says)
if(NOT antlr_says MATCHES "Version 4\\.([0-9]+)")
  message(FATAL_ERROR "ANTLR's tool, ${POLYC_ANTLR_TOOL}, doesn't run. It needs Java. It said:\n${antlr_says}")
endif()

# A parser from a tool before 4.10 can't run on a runtime from 4.10 on, and Ubuntu 24.04 ships such a pair.
if(CMAKE_MATCH_1 LESS 10 AND EXISTS "${POLYC_ANTLR_INCLUDE_DIR}/atn/SerializedATNView.h")
  message(FATAL_ERROR "ANTLR's tool is 4.${CMAKE_MATCH_1}, and its runtime 4.10 or later, so they don't work together. "
                      "`scripts/demo` fetches what does into build/tools. To have pip use that:\n"
                      "  CMAKE_PREFIX_PATH=$PWD/build/tools/antlr CMAKE_PROGRAM_PATH=$PWD/build/tools pip install .\n")
endif()
