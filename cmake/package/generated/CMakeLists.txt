# One call of polyc_add_kernels: runs polyc on `sources`, and compiles its `outputs` as the library `objects`.
# Poly's arithmetic is Rust's, whatever the rest of the project is built with.
cmake_policy(VERSION 3.22...3.25)

# No later flag undoes nvcc's --use_fast_math, so it and its parts must not be inherited.
set_property(DIRECTORY PROPERTY COMPILE_OPTIONS "")
foreach(configuration "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER "CMAKE_CUDA_FLAGS_${configuration}" flags)
  string(REGEX REPLACE "_$" "" flags "${flags}")
  string(REGEX REPLACE " --?(use_fast_math|(ftz|prec-div|prec-sqrt|fmad)(=| +)(true|false))" "" ${flags} " ${${flags}}")
endforeach()

# Which files a program needs is not known until it is compiled.
set(file_options --all-files)
if(NOT CMAKE_CUDA_COMPILER_LOADED)
  list(APPEND file_options --no-ptx)
endif()

add_library(${objects} OBJECT EXCLUDE_FROM_ALL)
foreach(source output IN ZIP_LISTS sources outputs)
  cmake_path(GET output PARENT_PATH folder)
  cmake_path(GET source FILENAME file)
  add_custom_command(
    OUTPUT "${output}.poly.h" "${output}.poly.cpp" "${output}.poly.cu" "${output}.poly.cuh" "${output}.poly.a"
    COMMAND Polyc::polyc "${source}" -o "${folder}" --depfile "${output}.poly.d" ${file_options} ${arg_OPTIONS}
    DEPENDS "${source}" ${tuning_file} Polyc::polyc "$<TARGET_FILE:Polyc::polyc>"
    DEPFILE "${output}.poly.d"
    COMMENT "Compiling Poly source ${file}"
    VERBATIM)
  target_sources(${objects} PRIVATE "${output}.poly.h" "${output}.poly.cpp")
  if(CMAKE_CUDA_COMPILER_LOADED)
    target_sources(${objects} PRIVATE "${output}.poly.cu")
  endif()
endforeach()

set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF CXX_CLANG_TIDY ""
                                            INTERPROCEDURAL_OPTIMIZATION OFF EXPORT_COMPILE_COMMANDS OFF)
# The target's folders and definitions are for the headers of `extern "cuda"` blocks.
target_include_directories(${objects} PRIVATE "${runtime}" "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>"
                                              ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_compile_definitions(${objects} PRIVATE "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
target_compile_definitions(${objects} PRIVATE POLY_NO_CONTRACTION)
target_compile_features(${objects} PRIVATE cxx_std_17)
# The target's own options, such as a sanitizer's, do reach the CPU code: there, later flags win.
target_compile_options(${objects} PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>>"
  "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-fno-fast-math -ffp-contract=off -fno-math-errno -fexceptions -fno-lto -w>"
  "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-fno-trapping-math -ftree-vectorize>")
if(CMAKE_CUDA_COMPILER_LOADED)
  target_compile_features(${objects} PRIVATE cuda_std_17)
  target_compile_definitions(${objects} PRIVATE POLY_WITH_CUDA)
  target_compile_options(${objects} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${arg_CUDA_OPTIONS}>")
  set_target_properties(${objects} PROPERTIES CUDA_SEPARABLE_COMPILATION OFF)
endif()
