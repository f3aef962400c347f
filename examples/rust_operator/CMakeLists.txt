cmake_minimum_required(VERSION 3.22)
project(rust_operator LANGUAGES CXX)
include(../common/Example.cmake)

# A project that must have Rust needs none of this: polyc says what is missing.
execute_process(COMMAND rustc -vV OUTPUT_VARIABLE about_rustc ERROR_QUIET)
string(REGEX MATCH "LLVM version: ([0-9]+)" about_rustc "${about_rustc}")
find_program(clang_of_rustc "clang-${CMAKE_MATCH_1}" HINTS ENV POLYC_LLVM_DIR NO_CACHE)
if(NOT clang_of_rustc AND NOT DEFINED ENV{POLYC_RUST_PREBUILT} AND NOT POLYC_REQUIRE_RUSTC)
  message(NOTICE "The example `rust_operator` is left out, since it needs Rust, and clang of the same LLVM.")
  return()
endif()

add_executable(rust_operator main.cpp)
polyc_add_kernels(rust_operator SOURCES operator.poly)
add_test(NAME examples.rust_operator COMMAND rust_operator)
