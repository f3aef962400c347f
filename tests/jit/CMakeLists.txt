# The JIT as a library, and `polyc run` with its cache.
add_executable(polyc_jit_tests library_test.cpp npy_test.cpp tune_test.cpp)
set_target_properties(polyc_jit_tests PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF)
target_compile_options(polyc_jit_tests PRIVATE -O0)
polyc_compile_options(polyc_jit_tests)
target_link_libraries(polyc_jit_tests PRIVATE polyc_run polyc_tuner GTest::gtest_main)
add_test(NAME jit.library COMMAND polyc_jit_tests WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")

function(polyc_add_jit_test name python)
  add_test(NAME jit.${name} COMMAND "${python}" -B -m unittest test_${name}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(jit.${name} PROPERTIES ENVIRONMENT "POLYC=$<TARGET_FILE:polyc>;CXX=${CMAKE_CXX_COMPILER}")
endfunction()

polyc_add_jit_test(cache "${Python3_EXECUTABLE}")
polyc_add_jit_test(processes "${Python3_EXECUTABLE}")
polyc_add_jit_test(writing "${Python3_EXECUTABLE}")

function(polyc_has_numpy result python)
  execute_process(COMMAND "${python}" -c "import numpy" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(POLYC_PYTHON_WITH_NUMPY python3 VALIDATOR polyc_has_numpy)
if(POLYC_PYTHON_WITH_NUMPY)
  polyc_add_jit_test(run "${POLYC_PYTHON_WITH_NUMPY}")
else()
  message(STATUS "Leaving out the tests of `polyc run`, which need NumPy")
endif()
