# The tests need more than the package does, and the first Python on the path may not have it.
function(limber_can_test result python)
  execute_process(COMMAND ${python} -c "import distributed, mypy, numpy, pandas, pytest"
                  RESULT_VARIABLE failure OUTPUT_QUIET ERROR_QUIET)
  if(failure)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
if(LIMBER_BUILD_TESTS)
  find_program(Python_EXECUTABLE NAMES python3 python VALIDATOR limber_can_test)
  if(NOT Python_EXECUTABLE)
    message(FATAL_ERROR "No Python has the packages that the tests need. Install those in scripts/packages.txt, "
                        "or give -DLIMBER_PYTHON=OFF.")
  endif()
endif()

find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 CONFIG)
endif()
if(NOT pybind11_FOUND)
  message(FATAL_ERROR "The Python package needs Python 3.10 or later with its headers, and pybind11. On Debian, "
                      "install python3-dev and pybind11-dev.")
endif()

# The build folder gets a whole package, in which the sources are links.
set(package ${CMAKE_CURRENT_BINARY_DIR}/limber)
file(GLOB sources CONFIGURE_DEPENDS limber/*.py limber/*.pyi limber/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
install(FILES ${sources} DESTINATION limber COMPONENT python EXCLUDE_FROM_ALL)
add_custom_target(limber_python)

if(SKBUILD)
  install(FILES limber/_runtime.py DESTINATION . RENAME _limber_runtime.py COMPONENT python)
  add_dependencies(limber_python limber)
endif()

function(limber_add_module name)
  set(target limber_python_${name})
  Python_add_library(${target} MODULE WITH_SOABI ${ARGN})
  limber_configure(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _${name} LIBRARY_OUTPUT_DIRECTORY ${package}
                                             CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(${target} PRIVATE pybind11::headers)
  # More optimisation takes much longer, and the time of a call goes to the libraries.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  # Other modules bring their own Eigen and OpenCV, which must not take the place of limber's, nor the reverse.
  target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
  install(TARGETS ${target} DESTINATION limber COMPONENT python EXCLUDE_FROM_ALL)
  add_dependencies(limber_python ${target})
endfunction()

limber_add_module(core
  bindings/array.cpp bindings/control.cpp bindings/core.cpp bindings/input.cpp bindings/output.cpp
  bindings/own_shape.cpp bindings/physics.cpp bindings/recordings.cpp bindings/shapes.cpp bindings/tracking.cpp)
target_compile_definitions(limber_python_core PRIVATE LIMBER_VERSION="${PROJECT_VERSION}")
target_link_libraries(limber_python_core PRIVATE
  limber::trackers limber::control $<TARGET_NAME_IF_EXISTS:limber::inverse> limber::recordings limber::mesh_io
  limber::io limber::shape_files fmt::fmt opencv_imgproc)

limber_add_module(cameras bindings/cameras.cpp)

# conda-forge's librealsense needs a newer C++ library than the system's, which Python has loaded by then. A module
# that linked it could drive no camera at all, so it then compiles the other back ends for itself.
if(TARGET realsense2::realsense2)
  get_target_property(realsense realsense2::realsense2 LOCATION)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import ctypes, sys; [*map(ctypes.CDLL, sys.argv[1:])]"
                          libstdc++.so.6 ${realsense}
                  RESULT_VARIABLE cannot_load_realsense ERROR_QUIET)
endif()
if(cannot_load_realsense)
  message(STATUS "This Python cannot load ${realsense}, so the package drives no RealSense camera")
  limber_find_target(PkgConfig::limber_libopenni2)
  limber_find_target(PkgConfig::limber_CycloneDDS)
  foreach(property IN ITEMS SOURCES LINK_LIBRARIES COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
    get_target_property(values limber_cameras ${property})
    list(FILTER values EXCLUDE REGEX "^realsense|WITH_REALSENSE")
    list(TRANSFORM values PREPEND ${PROJECT_SOURCE_DIR}/vision/cameras/ REGEX "\\.cpp$")
    set_property(TARGET limber_python_cameras APPEND PROPERTY ${property} ${values})
  endforeach()
  target_compile_definitions(limber_python_cameras PRIVATE linux=1)  # As in vision/cameras.
else()
  target_link_libraries(limber_python_cameras PRIVATE limber::cameras)
endif()
