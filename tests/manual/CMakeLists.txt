# Every fenced block of the manual is compiled, run or parsed: see "Snippets" in docs/architecture.md.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
set(snippets ${CMAKE_CURRENT_SOURCE_DIR}/snippets.py)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} ${snippets})
execute_process(COMMAND ${Python_EXECUTABLE} ${snippets} write ${CMAKE_CURRENT_BINARY_DIR} ${pages}
                OUTPUT_VARIABLE sources OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" sources "${sources}")

add_executable(manual_cpp ${sources})
add_executable(manual_data data.cpp)
add_executable(manual_parse parse.cpp)
foreach(program IN ITEMS manual_cpp manual_data manual_parse)
  limber_configure(${program})
  target_compile_options(${program} PRIVATE -O0)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} UNITY_BUILD OFF)
endforeach()
# A snippet stops once it has shown how to get a value.
target_compile_options(manual_cpp PRIVATE -Wno-unused-variable -Wno-unused-but-set-variable)
target_link_libraries(manual_cpp PRIVATE limber::trackers limber::recordings limber::cameras limber::mesh_io
                                         limber::shape_files limber::control limber::io)
target_link_libraries(manual_data PRIVATE limber::simulation limber::recordings fmt::fmt opencv_imgcodecs
                                          opencv_imgproc opencv_videoio)
target_link_libraries(manual_parse PRIVATE limber::apps)

set(data ${CMAKE_CURRENT_BINARY_DIR}/data)
add_test(NAME manual_clear COMMAND ${CMAKE_COMMAND} -E rm -rf ${data})
add_test(NAME manual_data COMMAND manual_data ${data})
set_tests_properties(manual_clear manual_data PROPERTIES FIXTURES_SETUP manual)
set_tests_properties(manual_data PROPERTIES DEPENDS manual_clear)

cmake_path(GET Python_EXECUTABLE PARENT_PATH python_folder)
set(environment PATH=path_list_prepend:${python_folder} PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}
                PATH=path_list_prepend:$<TARGET_FILE_DIR:limber> PYTHONDONTWRITEBYTECODE=set:1)
if(LIMBER_PYTHON)
  list(APPEND environment PYTHONPATH=set:${PROJECT_BINARY_DIR}/python LIMBER_HAS_MODULE=set:1)
endif()
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  add_test(NAME manual_${name} COMMAND ${Python_EXECUTABLE} ${snippets} check ${page} ${data})
  set_tests_properties(manual_${name} PROPERTIES FIXTURES_REQUIRED manual SKIP_RETURN_CODE 77
                                                 ENVIRONMENT_MODIFICATION "${environment}")
endforeach()
add_test(NAME manual_checker COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/snippets_test.py)
set_tests_properties(manual_checker PROPERTIES ENVIRONMENT_MODIFICATION "${environment}")
