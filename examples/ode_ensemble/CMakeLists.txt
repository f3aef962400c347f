cmake_minimum_required(VERSION 3.22)
project(ode_ensemble LANGUAGES CXX)
include(../common/Example.cmake)

add_executable(ode_ensemble main.cpp)
polyc_add_kernels(ode_ensemble SOURCES orbits.poly)
add_test(NAME examples.ode_ensemble COMMAND ode_ensemble)
