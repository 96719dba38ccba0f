find_package(Boost 1.74 REQUIRED CONFIG)
find_library(HMPPC_BOOST_CONTEXT_ARCHIVE libboost_context.a REQUIRED)

# The libraries go into users' programs and shared objects, whatever our own build type is.
function(hmppc_add_runtime_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${name} PRIVATE -O2 -fno-semantic-interposition)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include
                                             ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

hmppc_add_runtime_library(hmpprt core/*.cpp cpu/*.cpp cuda/*.cpp)
hmppc_add_runtime_library(hmppemu emulator/*.cpp)
target_link_libraries(hmppemu PRIVATE hmpprt Boost::headers)

configure_file(${HMPPC_BOOST_CONTEXT_ARCHIVE} ${PROJECT_BINARY_DIR}/lib/libboost_context.a COPYONLY)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/include/hmpp/*.h)
foreach(header IN LISTS headers)
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()
