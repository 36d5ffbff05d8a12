# The program loads the slow libraries only when a file or a camera needs them. It links stubs.cpp, whose weak
# functions keep the libraries' own out, and call them in a module. A module links the same, and asks for the object
# file of each of its entries, whose functions then take the place of the stubs. So nothing is compiled twice, and
# other programs link the libraries as usual.
include(GNUInstallDirs)
set(folder ${CMAKE_INSTALL_LIBDIR}/limber)
file(RELATIVE_PATH from_program /${CMAKE_INSTALL_BINDIR} /${folder})

add_library(limber_stubs OBJECT stubs.cpp)
limber_configure(limber_stubs)
set_target_properties(limber_stubs PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(limber_stubs PUBLIC limber::io limber::cameras limber::screen ${CMAKE_DL_LIBS} PRIVATE fmt::fmt)
target_link_options(limber_stubs INTERFACE LINKER:--as-needed)
target_link_libraries(limber PRIVATE limber_stubs)
set_property(TARGET limber APPEND PROPERTY BUILD_RPATH ${PROJECT_BINARY_DIR}/modules ${PROJECT_SOURCE_DIR}/build/network)
set_property(TARGET limber APPEND PROPERTY INSTALL_RPATH $ORIGIN/${from_program})

function(limber_add_late_module name)
  set(target limber_module_${name})
  add_library(${target} MODULE)
  target_link_libraries(${target} PRIVATE limber_stubs)
  list(TRANSFORM ARGN PREPEND LINKER:--undefined=limber_entry_ OUTPUT_VARIABLE entries)
  # Its calls must go to its own functions, and not to the stubs of the program.
  target_link_options(${target} PRIVATE ${entries} LINKER:-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME limber-${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules
    BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(limber ${target})
  if(LIMBER_INSTALL OR SKBUILD)
    install(TARGETS ${target} DESTINATION ${folder} COMPONENT program)
  endif()
endfunction()

limber_add_late_module(images decode_with_opencv)
limber_add_late_module(window open_screen)
limber_add_late_module(video open_video open_vp9 open_webcam)
limber_add_late_module(cameras open_realsense open_openni join_graph)
if(TARGET realsense2::realsense2)
  set_property(TARGET limber_module_cameras APPEND PROPERTY INSTALL_RPATH $<TARGET_FILE_DIR:realsense2::realsense2>)
endif()
