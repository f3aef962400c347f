set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# The compiler evaluates Poly's constants, so a project that adds this tree must not lend it fast math.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-fno-fast-math -ffp-contract=off -fexceptions -frtti)
endif()

# The Python module holds the compiler too. Nothing in it can be interposed, so it is optimised as a program's code is.
if(POLYC_PYTHON)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    add_compile_options(-fno-semantic-interposition)
  endif()
endif()

include(Prerequisites)
include(Embed)
include(PolycFmt)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# How all the compiler's own code is built. GCC takes the files of a unity build for headers, and warns of their
# private types; GCC 12 also sees overlapping copies in every `"text" + string`.
function(polyc_compile_options target)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-restrict>"
                                           $<$<BOOL:${POLYC_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD "${POLYC_UNITY_BUILD}" UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Builds the folder `name` as the library polyc_<name>, which may use the stages that follow it in the call.
function(polyc_stage name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  add_library(polyc_${name} STATIC ${sources})
  polyc_compile_options(polyc_${name})
  target_link_libraries(polyc_${name} PUBLIC ${ARGN})
endfunction()

polyc_stage(support polyc_fmt nlohmann_json::nlohmann_json)
target_include_directories(polyc_support SYSTEM PRIVATE "${POLYC_UTF8PROC_INCLUDE_DIR}")
target_link_libraries(polyc_support PRIVATE "${POLYC_UTF8PROC_LIBRARY}")
add_subdirectory(syntax)
polyc_stage(model polyc_support)
polyc_stage(declare polyc_model polyc_syntax)
polyc_stage(check polyc_declare)
polyc_stage(expand polyc_check)
file(GLOB rust_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/rust/*.rs")
polyc_embed(polyc_expand expand/rust_files.h polyc::expand::rust_files ${rust_files})
polyc_stage(headers polyc_model)
polyc_stage(ir polyc_model)
polyc_stage(lower polyc_check polyc_ir)
polyc_stage(borrow polyc_check polyc_ir)
polyc_stage(instantiate polyc_lower)
polyc_stage(opt polyc_ir)
polyc_stage(emit polyc_ir)
polyc_stage(explain polyc_opt polyc_syntax)
polyc_stage(tuning polyc_ir)
polyc_stage(compile polyc_headers polyc_tuning polyc_explain polyc_expand polyc_borrow polyc_instantiate polyc_opt
            polyc_emit Threads::Threads)
polyc_stage(system polyc_support)
polyc_stage(rust polyc_system polyc_emit)
polyc_embed(polyc_rust rust/wrapper_files.h polyc::rust::wrapper_files
            "${PROJECT_SOURCE_DIR}/runtime/wrapper_crate/panic.rs")
add_subdirectory(jit)
polyc_stage(npy polyc_support)
polyc_stage(run polyc_jit polyc_npy)
polyc_stage(lsp polyc_compile polyc_system)
target_link_libraries(polyc_lsp PRIVATE polyc_grammar) # For the kinds of token.
add_subdirectory(cli)
