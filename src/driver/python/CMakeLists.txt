# The package `polyc`, which pip takes through pyproject.toml. A build or a prefix has it in python/.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

# DLPack's own header, which its makers publish for pip in this package. Nothing else of it is used.
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "import importlib.metadata as m; print(m.distribution('apache-tvm-ffi').locate_file('tvm_ffi/include'))"
  OUTPUT_VARIABLE dlpack_include OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT dlpack_include)
  message(FATAL_ERROR "The Python package needs DLPack's header: ${Python_EXECUTABLE} -m pip install apache-tvm-ffi")
endif()

set(package "${PROJECT_BINARY_DIR}/python/polyc")

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(polyc_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN polyc ${sources})
polyc_compile_options(polyc_python)
target_include_directories(polyc_python SYSTEM PRIVATE "${dlpack_include}")
target_compile_definitions(polyc_python PRIVATE POLYC_VERSION="${PROJECT_VERSION}")
target_link_libraries(polyc_python PRIVATE polyc_bind polyc_tuner)
# Other modules in the process may have their own fmt or ANTLR.
target_link_options(polyc_python PRIVATE LINKER:--exclude-libs,ALL)
# A RUNPATH would hide the interpreter's RPATH, by which all of a conda environment gets its own C++ library.
target_link_options(polyc_python PRIVATE LINKER:--disable-new-dtags)
set_target_properties(polyc_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>"
                                              UNITY_BUILD ON INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)

file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/polyc" polyc/*.py polyc/*.pyi polyc/py.typed)
file(MAKE_DIRECTORY "${package}")
foreach(file IN LISTS files)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/polyc/${file}" "${package}/${file}" SYMBOLIC COPY_ON_ERROR)
endforeach()

set(carried)
if(NOT POLYC_ANTLR_MODULE_LIBRARY MATCHES "\\.a$")
  set(carried "${POLYC_ANTLR_MODULE_LIBRARY}")
  file(COPY "${carried}" DESTINATION "${package}")
endif()

if(SKBUILD)
  install(TARGETS polyc_python LIBRARY DESTINATION polyc)
  install(FILES ${carried} DESTINATION polyc)
elseif(POLYC_INSTALL)
  list(TRANSFORM files PREPEND polyc/)
  install(TARGETS polyc_python LIBRARY DESTINATION python/polyc)
  install(FILES ${carried} ${files} DESTINATION python/polyc)
endif()
