add_executable(hmppc main.cpp)
target_link_libraries(hmppc PRIVATE hmppcDriver)
set_target_properties(hmppc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# hmppc links these into the user's programs.
add_dependencies(hmppc hmpprt hmppemu)

# The names that old Makefiles use.
foreach(name hmpp capsmc)
  add_custom_command(TARGET hmppc POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink hmppc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}
    BYPRODUCTS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
endforeach()
