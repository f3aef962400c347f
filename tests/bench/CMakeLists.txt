# scripts/bench builds the benchmark for itself. This keeps what it builds compiling, and tries the driver on the CPU.
add_library(polyc_bench_bindings OBJECT bindings/assorted.cpp bindings/dequant.cpp bindings/elementwise.cpp
                                        bindings/even.cpp bindings/lookups.cpp bindings/loops.cpp bindings/operator.cpp
                                        bindings/tracer.cpp bindings/workloads.cpp)
file(READ operator/kernel.poly kernel)
file(READ operator/flux.poly flux)
set(operator "${CMAKE_CURRENT_BINARY_DIR}/operator.poly")
file(CONFIGURE OUTPUT "${operator}" CONTENT "@kernel@@flux@" @ONLY)
add_library(polyc_bench_kernels STATIC)
polyc_add_kernels(polyc_bench_kernels SOURCES workloads.poly elementwise.poly ../cases/programs/dequant.poly "${operator}"
                  assorted/assorted.poly even.poly lookups.poly loops.poly)
target_link_libraries(polyc_bench_bindings PRIVATE polyc_bench_kernels tracer_kernels)
target_compile_options(polyc_bench_bindings PRIVATE -O0)

if(CMAKE_CUDA_COMPILER_LOADED)
  add_library(polyc_bench_cuda OBJECT gpu.cu launches.cu hand/dequant.cu hand/divergence.cu hand/elementwise.cu
                                      hand/joins.cu hand/lookups.cu hand/loops.cu hand/maths.cu hand/stencil.cu
                                      hand/tracer.cu)
  target_link_libraries(polyc_bench_cuda PRIVATE linear_kernels)
  target_compile_options(polyc_bench_cuda PRIVATE -Xcompiler=-O0)
endif()

if(POLYC_PYTHON_WITH_NUMPY)
  add_test(NAME bench.checks COMMAND "${POLYC_PYTHON_WITH_NUMPY}" -B -m unittest bench.test_race
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests")
  add_test(NAME bench.cpu WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests"
           COMMAND "${POLYC_PYTHON_WITH_NUMPY}" -B -m bench "${PROJECT_BINARY_DIR}" cpu --small --poly auto=
                   "--work=${CMAKE_CURRENT_BINARY_DIR}/work")
else()
  message(STATUS "Leaving out the tests of the benchmark's driver, which need NumPy")
endif()
