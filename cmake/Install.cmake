# hmppc finds `include` and `lib` beside its own `bin`, so an installation may be moved.
install(TARGETS hmppc DESTINATION bin)
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/hmpp ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/capsmc
        DESTINATION bin)
install(DIRECTORY include/hmpp DESTINATION include)
install(FILES $<TARGET_FILE:hmpprt> $<TARGET_FILE:hmppemu>
              ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libhmppfibers.a DESTINATION lib)
install(DIRECTORY ${HMPPC_PACKAGE_DIR} DESTINATION lib/cmake)
install(FILES docs/hmppc.1 DESTINATION share/man/man1)
install(FILES LICENSE README.md DESTINATION share/doc/hmppc)
install(DIRECTORY docs examples DESTINATION share/doc/hmppc PATTERN hmppc.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "hmppc developers" CACHE STRING "Maintainer of the .deb")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Turns annotated loops into CUDA, OpenCL or HIP kernels, with an OpenMP fallback.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Clang's headers and flang's modules are read when hmppc runs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, g++, libclang-common-${LLVM_VERSION_MAJOR}-dev")
if(HMPPC_HAS_FLANG)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gfortran, libflang-${LLVM_VERSION_MAJOR}-dev")
endif()
include(CPack)
