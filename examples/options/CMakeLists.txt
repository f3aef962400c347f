cmake_minimum_required(VERSION 3.22)
project(options LANGUAGES CXX)
include(../common/Example.cmake)

add_executable(options main.cpp)
polyc_add_kernels(options SOURCES options.poly)
add_test(NAME examples.options COMMAND options)

if(CMAKE_CUDA_COMPILER_LOADED)
  target_compile_definitions(options PRIVATE OPTIONS_WITH_CUDA)
endif()

# Without MPI, one process does all the work.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_FOUND)
  return()
endif()
target_link_libraries(options PRIVATE MPI::MPI_CXX)
target_compile_definitions(options PRIVATE OPTIONS_WITH_MPI)

add_test(NAME examples.options.ranks
         COMMAND "${CMAKE_COMMAND}" "-DMPIEXEC=${MPIEXEC_EXECUTABLE}" "-DPROGRAM=$<TARGET_FILE:options>"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/compare_ranks.cmake")
set_tests_properties(examples.options.ranks PROPERTIES TIMEOUT 300)
