find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(HMPPC_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isl REQUIRED IMPORTED_TARGET isl)

add_library(hmppc::llvm INTERFACE IMPORTED)
target_include_directories(hmppc::llvm INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(hmppc::llvm INTERFACE LLVM)

add_library(hmppc::clang INTERFACE IMPORTED)
target_link_libraries(hmppc::clang INTERFACE ${HMPPC_CLANG_LIBRARY} hmppc::llvm)
