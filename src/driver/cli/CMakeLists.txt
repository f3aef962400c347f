find_package(CLI11 REQUIRED)

option(POLYC_STATIC_RUNTIME "Link the C++ library into polyc, so that it runs on other Linux machines" ON)

file(GLOB explained CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/diagnostics/*.poly")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(polyc ${sources})
polyc_embed(polyc driver/cli/explanations.h polyc::cli::explanations ${explained})
set_target_properties(polyc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_DEFINITIONS POLYC_VERSION="${PROJECT_VERSION}"
                                                     COMPILE_OPTIONS -O0) # Halves the slowest file's build.
set_source_files_properties(lsp.cpp PROPERTIES COMPILE_DEFINITIONS POLYC_VERSION="${PROJECT_VERSION}")
polyc_compile_options(polyc)
target_link_libraries(polyc PRIVATE polyc_lsp polyc_run polyc_tuner CLI11::CLI11)
if(POLYC_STATIC_RUNTIME)
  target_link_options(polyc PRIVATE -static-libstdc++ -static-libgcc)
endif()

# polyc finds the runtime's headers in ../include, here as when it is installed.
set(runtime_include "${PROJECT_SOURCE_DIR}/runtime/include")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${runtime_include}" "${runtime_include}/*")
set(copies)
foreach(header IN LISTS headers)
  set(copy "${PROJECT_BINARY_DIR}/include/${header}")
  add_custom_command(
    OUTPUT "${copy}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${runtime_include}/${header}" "${copy}"
    DEPENDS "${runtime_include}/${header}"
    COMMENT "Copying ${header}"
    VERBATIM)
  list(APPEND copies "${copy}")
endforeach()
add_custom_target(polyc_runtime_headers DEPENDS ${copies})
add_dependencies(polyc polyc_runtime_headers)
