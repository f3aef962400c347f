cmake_minimum_required(VERSION 3.22)
project(path_tracer LANGUAGES CXX)
include(../common/Example.cmake)

# The benchmark uses this library too.
add_library(tracer_kernels STATIC)
polyc_add_kernels(tracer_kernels SOURCES tracer.poly)

add_executable(path_tracer main.cpp)
target_link_libraries(path_tracer PRIVATE tracer_kernels)
add_test(NAME examples.path_tracer COMMAND path_tracer)
