# GoogleTest, for the parts of the compiler.
find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*_test.cpp)
add_executable(polyc_unit_tests ${unit_sources})
set_target_properties(polyc_unit_tests PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF)
# They run in a moment, and take twice as long to compile when optimised.
target_compile_options(polyc_unit_tests PRIVATE -O0)
polyc_compile_options(polyc_unit_tests)
target_link_libraries(polyc_unit_tests PRIVATE polyc_compile polyc_rust GTest::gtest_main)
gtest_discover_tests(polyc_unit_tests TEST_PREFIX unit. DISCOVERY_MODE PRE_TEST)

# lit, for all that runs the polyc command. Debian keeps it and FileCheck out of PATH.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB llvm_roots /usr/lib/llvm-*)
list(SORT llvm_roots COMPARE NATURAL ORDER DESCENDING)
find_program(POLYC_FILECHECK FileCheck PATHS ${llvm_roots} PATH_SUFFIXES bin REQUIRED)
find_program(POLYC_LIT NAMES lit lit.py PATHS ${llvm_roots} PATH_SUFFIXES build/utils/lit REQUIRED)
set(lit "${POLYC_LIT}")
if(lit MATCHES "\\.py$")
  list(PREPEND lit "${Python3_EXECUTABLE}")
endif()

set(nvcc "")
if(CMAKE_CUDA_COMPILER)
  set(nvcc "${CMAKE_CUDA_COMPILER}")
endif()

function(polyc_add_lit name)
  add_test(NAME ${name}
           COMMAND ${lit} --succinct --verbose --no-progress-bar "-Dpolyc=$<TARGET_FILE:polyc>"
                   "-Dfilecheck=${POLYC_FILECHECK}" "-Dcxx=${CMAKE_CXX_COMPILER}" "-Dnvcc=${nvcc}"
                   "-Doutput=${CMAKE_CURRENT_BINARY_DIR}/${name}" ${ARGN}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  # lit uses every core by itself.
  set_tests_properties(${name} PROPERTIES RUN_SERIAL ON TIMEOUT 3600 ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
endfunction()

polyc_add_lit(cli cli)
polyc_add_lit(diagnostics diagnostics)
polyc_add_lit(verdicts cases/accept cases/reject)
polyc_add_lit(codegen codegen)
polyc_add_lit(docs docs)
polyc_add_lit(interop interop)
polyc_add_lit(programs.cpu cases/programs cases/run)
polyc_add_lit(programs.cuda -Ddevice=cuda cases/programs cases/run)
set_tests_properties(programs.cuda PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "note: left out")

add_test(NAME diagnostics.coverage
         COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/harness/check_codes.py" "${PROJECT_SOURCE_DIR}")
add_test(NAME includes
         COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/harness/check_includes.py" "${PROJECT_SOURCE_DIR}")

add_subdirectory(differential)
add_subdirectory(jit)
# Running these kernels takes a GPU, and scripts/test-gpu.
if(POLYC_PYTHON_WITH_NUMPY)
  add_test(NAME operations.valid
           COMMAND "${POLYC_PYTHON_WITH_NUMPY}" -B -m operations "$<TARGET_FILE:polyc>" --only-check
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endif()
add_subdirectory(lsp)
add_subdirectory(runtime)
if(POLYC_INSTALL)
  add_subdirectory(package)
endif()
add_subdirectory(bench)
if(POLYC_PYTHON)
  add_subdirectory(python)
endif()
