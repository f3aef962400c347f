cmake_minimum_required(VERSION 3.22)
project(transport LANGUAGES CXX)
include(../common/Example.cmake)

add_executable(transport main.cpp)
polyc_add_kernels(transport SOURCES transport.poly)
add_test(NAME examples.transport COMMAND transport)
