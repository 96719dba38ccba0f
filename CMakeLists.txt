cmake_minimum_required(VERSION 3.25)
project(hmppc VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Compiler for HMPP directives in C, C++ and Fortran")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()

# Designated initialisers leave out the members that keep their defaults.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

include(cmake/Dependencies.cmake)
include(cmake/AddLibrary.cmake)

add_subdirectory(lib)
add_subdirectory(runtime)
add_subdirectory(tools/hmppc)
include(cmake/Package.cmake)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(test)
  include(cmake/Install.cmake)
endif()
