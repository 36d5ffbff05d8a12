if(NOT LIMBER_INSTALL)
  return()
endif()

get_property(headers GLOBAL PROPERTY limber_installed_headers)
list(JOIN headers , headers)
# The consumer is built as limber was, or a sanitizer's library would be missing.
set(options -G${CMAKE_GENERATOR})
foreach(name CXX_COMPILER CXX_COMPILER_LAUNCHER CXX_FLAGS IGNORE_PREFIX_PATH PREFIX_PATH)
  string(REPLACE ";" "$<SEMICOLON>" value "${CMAKE_${name}}")
  list(APPEND options "-DCMAKE_${name}=${value}")
endforeach()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME installed COMMAND ${here}/installed.sh ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/work ${headers} ${options})
add_test(NAME completion COMMAND ${here}/completion.sh $<TARGET_FILE:limber> $<TARGET_FILE_DIR:limber_manual>)
set_tests_properties(completion PROPERTIES TIMEOUT 300)
