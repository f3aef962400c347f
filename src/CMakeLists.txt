set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# The compiler evaluates Poly's constants, so a project that adds this tree must not lend it fast math.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-fno-fast-math -ffp-contract=off -fexceptions -frtti)
endif()

# The Python module holds the compiler too. Nothing in it can be interposed, so it is optimised as a program's code is.
if(POLYC_PYTHON)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    add_compile_options(-fno-semantic-interposition)
  endif()
endif()

include(Prerequisites)
include(Embed)
include(PolycFmt)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# How all the compiler's own code is built. GCC takes the files of a unity build for headers, and warns of their
# private types; GCC 12 also sees overlapping copies in every `"text" + string`. A `switch` with no `default`
# must name every case, so that a new enumerator stops the build wherever it needs code.
function(polyc_compile_options target)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/runtime/include")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Werror=switch -Wno-missing-field-initializers
                                           "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-restrict>"
                                           $<$<BOOL:${POLYC_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD "${POLYC_UNITY_BUILD}" UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Builds the folder `name` as the library polyc_<name>, which may use the libraries that follow it in the call.
function(polyc_stage name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  add_library(polyc_${name} STATIC ${sources})
  polyc_compile_options(polyc_${name})
  target_link_libraries(polyc_${name} PUBLIC ${ARGN})
endfunction()

add_subdirectory(base)
add_subdirectory(front)
add_subdirectory(middle)
add_subdirectory(back)
add_subdirectory(driver)
