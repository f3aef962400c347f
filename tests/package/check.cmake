# Builds project/ outside the tree, with spaces in every path.
#   cmake -DWORK=<folder> -DGENERATOR=<name> [-DWAY=<how it gets Polyc>] [-DBUILD=<Polyc's build>] [-DPREFIX=<installed>]
#         [-DNVCC=<path>] [-DOPTIONS=<for CMake>] -P check.cmake
# find_package, the default way, takes a package that was installed from BUILD or in PREFIX, and then moved.
# add_subdirectory and FetchContent build the compiler, which takes minutes unless BUILD has its objects to reuse.
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN} failed:\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect what)
  if(NOT (${ARGN}))
    message(FATAL_ERROR "Expected ${what}, but got:\n${output}")
  endif()
endfunction()

set(prefix "${WORK}/moved prefix")
set(source "${WORK}/a project")
set(binary "${WORK}/a build")
file(REMOVE_RECURSE "${prefix}" "${source}" "${binary}")
if(WAY MATCHES "add_subdirectory|FetchContent")
  set(root "${CMAKE_CURRENT_LIST_DIR}/../..")
  file(COPY "${root}/CMakeLists.txt" "${root}/cmake" "${root}/grammar" "${root}/runtime" "${root}/src"
       DESTINATION "${prefix}")
  list(APPEND OPTIONS "-DWAY=${WAY}" "-DPOLYC_SOURCE=${prefix}")
  if(BUILD)
    set(ENV{POLYC_OBJECTS} "${BUILD}")
    list(APPEND OPTIONS "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CURRENT_LIST_DIR}/reuse-object.sh")
  endif()
else()
  if(BUILD)
    run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${WORK}/prefix")
    file(RENAME "${WORK}/prefix" "${prefix}")
  else()
    file(COPY "${PREFIX}/" DESTINATION "${prefix}")
  endif()
  list(APPEND OPTIONS "-DCMAKE_PREFIX_PATH=${prefix}")
endif()
file(COPY "${CMAKE_CURRENT_LIST_DIR}/project/" DESTINATION "${source}")

if(NVCC)
  list(APPEND OPTIONS "-DCMAKE_CUDA_COMPILER=${NVCC}")
endif()
run("${CMAKE_COMMAND}" -S "${source}" -B "${binary}" -G "${GENERATOR}" ${OPTIONS})
set(build "${CMAKE_COMMAND}" --build "${binary}" --parallel 4)
run(${build} --verbose)
expect("nvcc to compile the kernels" NOT NVCC OR output MATCHES "-c [^\n]*signal.poly.cu")
expect("nvcc to get no fast math" NOT output MATCHES "use_fast_math[^\n]*signal.poly.cu")
expect("the compiler to be built without fast math"
       NOT WAY MATCHES "add_subdirectory|FetchContent" OR output MATCHES "-fno-fast-math[^\n]*polyc_instantiate")
expect("the tuning file to be read" output MATCHES "second/signal.poly:[^\n]*W0853")

run("${CMAKE_CTEST_COMMAND}" --test-dir "${binary}" --output-on-failure)
foreach(test app first/signal.halves.cpu first/signal.halves_badly.cpu)
  expect("${test} to pass" output MATCHES " ${test} [. ]+Passed")
endforeach()

run(${build})
expect("nothing to be rebuilt" NOT output MATCHES "Compiling|Building|Linking")

file(WRITE "${source}/first/constants.poly" "pub const BIG: f32 = 2e10;\n")
run(${build} --target app)
string(REGEX MATCHALL "Compiling Poly source" compiled "${output}")
list(LENGTH compiled count)
expect("an edit of a module to recompile its one user" count EQUAL 1 AND NOT output MATCHES "Building[^\n]*second")
run("${binary}/app")

file(APPEND "${source}/second/tuning.json" "\n")
run(${build} --target app)
string(REGEX MATCHALL "Compiling Poly source" compiled "${output}")
list(LENGTH compiled count)
expect("an edit of a tuning file to recompile its one user" count EQUAL 1 AND output MATCHES "Building[^\n]*second")
