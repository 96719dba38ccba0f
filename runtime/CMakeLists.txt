find_package(Boost 1.74 REQUIRED CONFIG)
find_library(HMPPC_BOOST_CONTEXT NAMES libboost_context.a boost_context REQUIRED)

# The libraries go into users' programs and shared objects, whatever our own build type is.
function(hmppc_add_runtime_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                           CXX_VISIBILITY_PRESET hidden)
  target_compile_options(${name} PRIVATE -O2 -fno-semantic-interposition)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include
                                             ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

hmppc_add_runtime_library(hmpprt core/*.cpp cpu/*.cpp cuda/*.cpp emulator/*.cpp hip/*.cpp opencl/*.cpp
                          porting/*.cpp link/*.cpp)
target_compile_options(hmpprt PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/link/Entries.h)
set_source_files_properties(link/Forward.cpp PROPERTIES COMPILE_DEFINITIONS HMPPRT_FORWARDS)
find_path(HMPPC_NVTX_HEADERS nvtx3/nvToolsExt.h HINTS ENV CUDA_HOME ENV CONDA_PREFIX /usr/local/cuda
          PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
if(HMPPC_NVTX_HEADERS)
  set_source_files_properties(core/Ranges.cpp PROPERTIES COMPILE_DEFINITIONS HMPPRT_HAS_NVTX
                              COMPILE_OPTIONS "-idirafter;${HMPPC_NVTX_HEADERS}")
endif()
hmppc_add_runtime_library(hmppemu emulator/kernels/*.cpp)
target_link_libraries(hmppemu PRIVATE hmpprt Boost::headers)
# AddressSanitizer cannot follow its fibers from one thread to the next.
target_compile_options(hmppemu PRIVATE -fno-sanitize=address)

# Under a name of our own, so that an installed copy hides no other Boost.
set(fibers ${PROJECT_BINARY_DIR}/lib/libhmppfibers.a)
if(HMPPC_BOOST_CONTEXT MATCHES "[.]a$")
  configure_file(${HMPPC_BOOST_CONTEXT} ${fibers} COPYONLY)
else()
  # conda-forge has only the shared library. A linker takes a script in place of an archive.
  file(CONFIGURE OUTPUT ${fibers} CONTENT "INPUT(AS_NEEDED(\"${HMPPC_BOOST_CONTEXT}\"))
")
endif()
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/include/hmpp/*.h)
foreach(header IN LISTS headers)
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()
