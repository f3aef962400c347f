# For crate_edits.test.
cmake_minimum_required(VERSION 3.22)
project(wind LANGUAGES CXX)
find_package(Polyc REQUIRED)

add_library(kernels STATIC)
polyc_add_kernels(kernels SOURCES wind.poly)
