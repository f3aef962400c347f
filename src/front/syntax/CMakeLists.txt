include(Antlr)
polyc_add_grammar(polyc_grammar)

# All but the embedded library, which is made with it.
file(GLOB sources CONFIGURE_DEPENDS lex/*.cpp parser/*.cpp tree/*.cpp)
add_library(polyc_parser STATIC ${sources} archive.cpp modules.cpp print.cpp walk.cpp)
polyc_compile_options(polyc_parser)
target_link_libraries(polyc_parser PUBLIC polyc_support PRIVATE polyc_grammar)

add_executable(polyc_pack_library library/pack.cpp)
polyc_compile_options(polyc_pack_library)
target_link_libraries(polyc_pack_library PRIVATE polyc_parser)

set(library "${PROJECT_SOURCE_DIR}/runtime/library")
set(image "${CMAKE_CURRENT_BINARY_DIR}/generated/library_image.cpp")
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS "${library}/*.poly")
add_custom_command(
  OUTPUT "${image}"
  COMMAND polyc_pack_library "${library}" "${image}"
  DEPENDS polyc_pack_library ${library_sources}
  COMMENT "Parsing the standard library"
  VERBATIM)

add_library(polyc_syntax STATIC parse.cpp "${image}")
polyc_compile_options(polyc_syntax)
target_link_libraries(polyc_syntax PUBLIC polyc_parser)
