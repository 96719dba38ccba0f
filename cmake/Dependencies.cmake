find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(HMPPC_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
# Not through pkg-config: conda-forge's file names a folder that does not exist.
find_path(HMPPC_ISL_HEADERS isl/cpp.h REQUIRED)
find_library(HMPPC_ISL_LIBRARY isl REQUIRED)

add_library(hmppc::isl INTERFACE IMPORTED)
target_include_directories(hmppc::isl INTERFACE ${HMPPC_ISL_HEADERS})
target_link_libraries(hmppc::isl INTERFACE ${HMPPC_ISL_LIBRARY})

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
