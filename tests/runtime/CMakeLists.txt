# The host runtime, through generated stubs. The tests run on Device::best(), and so on a GPU where there is one.
find_package(GTest REQUIRED)
include(GoogleTest)

add_library(polyc_allocations OBJECT allocations.cpp)

function(polyc_add_runtime_tests target)
  set(sources fault_test.cpp join_test.cpp strands_test.cpp message_test.cpp overlap_test.cpp parameter_test.cpp record_test.cpp
              ragged_test.cpp limit_test.cpp refusal_test.cpp schedule_test.cpp stream_test.cpp threads_test.cpp trials_test.cpp view_test.cpp)
  add_executable(${target} ${sources})
  polyc_add_kernels(${target} SOURCES joins.poly kernels.poly messages.poly records.poly schedules.poly)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${target} PRIVATE GTest::gtest_main polyc_allocations)
endfunction()

polyc_add_runtime_tests(polyc_runtime_tests)
if(CMAKE_CUDA_COMPILER_LOADED)
  target_sources(polyc_runtime_tests PRIVATE cuda_fault_test.cu cuda_graph_test.cu cuda_test.cu elementwise_test.cu
                                             join_stream_test.cu outlined_test.cu twins_test.cu)
  polyc_add_kernels(polyc_runtime_tests SOURCES twins.poly)
  target_link_libraries(polyc_runtime_tests PRIVATE linear_kernels)
endif()
gtest_discover_tests(polyc_runtime_tests TEST_PREFIX runtime. TEST_FILTER -*DISABLED_* DISCOVERY_MODE PRE_TEST)

# Kernels that are cut into phases or sorted by a hint, against the same ones in order. The CPU runs their schedulers on
# emulated warps.
add_executable(polyc_phase_tests hint_test.cpp join_test.cpp phases_test.cpp sort_tile_test.cpp walk_test.cpp)
polyc_add_kernels(polyc_phase_tests SOURCES hints.poly joins.poly)
set(stems in_order refilled pooled)
set(schedules split refill pool)
foreach(stem schedule IN ZIP_LISTS stems schedules)
  configure_file(phases.poly ${stem}.poly COPYONLY)
  polyc_add_kernels(polyc_phase_tests SOURCES "${CMAKE_CURRENT_BINARY_DIR}/${stem}.poly" OPTIONS --schedule=${schedule})
endforeach()
if(CMAKE_CUDA_COMPILER_LOADED)
  target_sources(polyc_phase_tests PRIVATE hint_stream_test.cu phases_stream_test.cu)
endif()
target_compile_definitions(polyc_phase_tests PRIVATE POLY_TEST_WARPS POLY_TEST_NARROW_INDICES)
set_target_properties(polyc_phase_tests PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(polyc_phase_tests PRIVATE GTest::gtest_main)
gtest_discover_tests(polyc_phase_tests TEST_PREFIX runtime. DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)

# The same for kernels whose cells have teams of lanes, and for grids.
add_executable(polyc_team_tests grid_test.cpp teams_test.cpp)
polyc_add_kernels(polyc_team_tests SOURCES grids.poly)
set(stems alone spread fine)
set(options --schedule=split --schedule=auto --items=1)
foreach(stem option IN ZIP_LISTS stems options)
  configure_file(teams.poly ${stem}.poly COPYONLY)
  polyc_add_kernels(polyc_team_tests SOURCES "${CMAKE_CURRENT_BINARY_DIR}/${stem}.poly" OPTIONS ${option})
endforeach()
target_compile_definitions(polyc_team_tests PRIVATE POLY_TEST_WARPS POLY_TEST_NARROW_INDICES)
set_target_properties(polyc_team_tests PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(polyc_team_tests PRIVATE GTest::gtest_main)
gtest_discover_tests(polyc_team_tests TEST_PREFIX runtime. DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)

# The runtime's own tests on the CPU under ThreadSanitizer, which can't be combined with another sanitizer.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  block()
    set(CMAKE_CUDA_COMPILER_LOADED OFF)
    set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
    polyc_add_runtime_tests(polyc_thread_tests)
  endblock()
  target_compile_options(polyc_thread_tests PRIVATE -fsanitize=thread -g1)
  target_link_options(polyc_thread_tests PRIVATE -fsanitize=thread)

  # Before GCC 14, it can't start on a kernel that randomises addresses widely.
  set(run setarch -R)
  execute_process(COMMAND ${run} true RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(run)
  endif()
  list(APPEND run $<TARGET_FILE:polyc_thread_tests> --gtest_brief=1)
  add_test(NAME tsan.runtime COMMAND ${run})
  add_test(NAME tsan.finds_a_race COMMAND ${run} --gtest_also_run_disabled_tests --gtest_filter=*WriteOneElement)
  set_tests_properties(tsan.runtime tsan.finds_a_race
                       PROPERTIES ENVIRONMENT "POLY_DEVICE=cpu;TSAN_OPTIONS=allocator_may_return_null=1")
  set_tests_properties(tsan.finds_a_race PROPERTIES PASS_REGULAR_EXPRESSION "data race.*kernels.poly")
endif()

# The tests compile three times as fast when not optimised. The kernels have taken their flags by now, and still are.
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
foreach(flags CMAKE_CXX_FLAGS_${type} CMAKE_CUDA_FLAGS_${type})
  string(REGEX REPLACE "-O[0-9s]" "" ${flags} "${${flags}}")
endforeach()
