# The runtime's tests, against a polyc that is already built. See scripts/test-gpu.
cmake_minimum_required(VERSION 3.25)
project(PolycOnGpu LANGUAGES CXX CUDA)

find_package(Polyc REQUIRED)
enable_testing()
add_subdirectory(../../examples/linear linear)
add_subdirectory(../runtime runtime)
