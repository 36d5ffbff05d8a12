# One libFuzzer program for each parser of limber's own. scripts/fuzz builds and runs them.
foreach(name bag cloud device_file mesh message table text)
  add_executable(fuzz_${name} ${name}_fuzzer.cpp entry.cpp)
  limber_configure(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE limber::recordings limber::mesh_io)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(fuzz_table PRIVATE limber::io)

# Only the parsers guide the fuzzer, so that the campaign runs at speed in the same build.
if(LIMBER_FUZZ)
  foreach(library io mesh_io recordings)
    target_compile_options(limber_${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()
