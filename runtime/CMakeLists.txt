find_package(Boost 1.74 REQUIRED CONFIG)
find_library(HMPPC_BOOST_CONTEXT_ARCHIVE libboost_context.a REQUIRED)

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
                          link/*.cpp)
target_compile_options(hmpprt PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/link/Entries.h)
set_source_files_properties(link/Forward.cpp PROPERTIES COMPILE_DEFINITIONS HMPPRT_FORWARDS)
hmppc_add_runtime_library(hmppemu emulator/kernels/*.cpp)
target_link_libraries(hmppemu PRIVATE hmpprt Boost::headers)
# AddressSanitizer cannot follow its fibers from one thread to the next.
target_compile_options(hmppemu PRIVATE -fno-sanitize=address)

configure_file(${HMPPC_BOOST_CONTEXT_ARCHIVE} ${PROJECT_BINARY_DIR}/lib/libboost_context.a COPYONLY)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/include/hmpp/*.h)
foreach(header IN LISTS headers)
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()
