# The build tree has the layout of an installation, so one package file serves both.
include(CMakePackageConfigHelpers)
set(HMPPC_PACKAGE_DIR ${PROJECT_BINARY_DIR}/lib/cmake/HMPP)
configure_file(cmake/HMPPConfig.cmake ${HMPPC_PACKAGE_DIR}/HMPPConfig.cmake COPYONLY)
write_basic_package_version_file(${HMPPC_PACKAGE_DIR}/HMPPConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)

# Under FetchContent or add_subdirectory.
if(NOT PROJECT_IS_TOP_LEVEL)
  include(${HMPPC_PACKAGE_DIR}/HMPPConfig.cmake)
  add_dependencies(HMPP::hmppc hmppc)
endif()
