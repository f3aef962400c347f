# A user's project, which builds all of its own code with fast math.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)
enable_testing()

string(APPEND CMAKE_CXX_FLAGS " -O1 -ffast-math")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  string(APPEND CMAKE_CUDA_FLAGS " --use_fast_math")
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-use_fast_math>)
endif()

if(WAY STREQUAL "add_subdirectory")
  add_subdirectory("${POLYC_SOURCE}" polyc-build)
elseif(WAY STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(Polyc GIT_REPOSITORY "file://${POLYC_SOURCE}" GIT_TAG main)
  FetchContent_MakeAvailable(Polyc)
  add_subdirectory(rolling_mean)
else()
  find_package(Polyc REQUIRED)
endif()

# Two files with one stem, and a kernel of one name in both.
add_library(first STATIC)
polyc_add_kernels(first SOURCES first/signal.poly)
add_library(second SHARED second/second.cpp)
polyc_add_kernels(second SOURCES second/signal.poly OPTIONS --tuning second/tuning.json)

add_executable(app main.cpp)
target_link_libraries(app first second)

add_test(NAME app COMMAND app)
polyc_add_tests(SOURCES first/signal.poly second/signal.poly)
