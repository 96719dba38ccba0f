find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(HMPPC_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isl REQUIRED IMPORTED_TARGET isl)

add_library(hmppc::llvm INTERFACE IMPORTED)
target_include_directories(hmppc::llvm INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(hmppc::llvm INTERFACE LLVM)

add_library(hmppc::clang INTERFACE IMPORTED)
target_link_libraries(hmppc::clang INTERFACE ${HMPPC_CLANG_LIBRARY} hmppc::llvm)

# Debian's CMake package of flang names files that it does not ship.
option(HMPPC_FORTRAN "Compile Fortran, if flang's libraries are installed" ON)
find_path(HMPPC_FLANG_MODULES __fortran_builtins.mod HINTS ${LLVM_INCLUDE_DIRS} PATH_SUFFIXES flang)
if(HMPPC_FORTRAN AND HMPPC_FLANG_MODULES)
  set(HMPPC_HAS_FLANG ON)
  set(archives)
  foreach(part Semantics Evaluate Parser Support Decimal)
    find_library(HMPPC_FLANG_${part} Fortran${part} HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
    list(APPEND archives ${HMPPC_FLANG_${part}})
  endforeach()
  add_library(hmppc::flang INTERFACE IMPORTED)
  target_compile_definitions(hmppc::flang INTERFACE FLANG_LITTLE_ENDIAN=1)
  target_link_libraries(hmppc::flang INTERFACE "$<LINK_GROUP:RESCAN,${archives}>" hmppc::llvm
                                               quadmath)
endif()
