cmake_minimum_required(VERSION 3.25)
project(Polyc VERSION 0.1.0 LANGUAGES CXX)

option(POLYC_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(POLYC_INSTALL "Install polyc, its headers and its CMake package" ${PROJECT_IS_TOP_LEVEL})
option(POLYC_WERROR "Treat the C++ compiler's warnings as errors" OFF)
option(POLYC_PYTHON "Build the Python package too, which needs nanobind" OFF)
option(POLYC_FUZZ "Build for libFuzzer with clang, as scripts/fuzz does" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

# A clean build takes a third of the time, and an edit longer. So private names are unique within a folder of src/.
if(CMAKE_BUILD_TYPE STREQUAL "Release" OR NOT PROJECT_IS_TOP_LEVEL)
  set(unity_by_default ON)
endif()
option(POLYC_UNITY_BUILD "Compile each stage of the compiler as one file" ${unity_by_default})

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

if(POLYC_FUZZ)
  include(Fuzzing)
endif()

add_subdirectory(src)
include(PolycPackage)

if(POLYC_BUILD_TESTS)
  # Without nvcc, the tests and examples build only their CPU code.
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
  endif()

  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(POLYC_BUILD_TESTS OR POLYC_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
