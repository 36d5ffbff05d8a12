add_executable(limber_manual completion.cpp main.cpp man_page.cpp usage.cpp)
limber_configure(limber_manual)
set_target_properties(limber_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(limber_manual PRIVATE LIMBER_VERSION="${PROJECT_VERSION}")
target_compile_options(limber_manual PRIVATE -O0)
target_link_libraries(limber_manual PRIVATE limber::apps CLI11::CLI11 fmt::fmt)

set(here ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT limber.1 limber.1.gz limber.bash _limber limber.fish
  COMMAND limber_manual
  COMMAND gzip -9 --no-name --keep --force limber.1
  DEPENDS limber_manual
  VERBATIM)
add_custom_target(manual ALL DEPENDS limber.1.gz)

set(share ${CMAKE_INSTALL_DATADIR})
install(FILES ${here}/limber.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${here}/limber.bash DESTINATION ${share}/bash-completion/completions RENAME limber COMPONENT program)
install(FILES ${here}/limber.fish DESTINATION ${share}/fish/vendor_completions.d COMPONENT program)
install(FILES ${here}/_limber DESTINATION ${share}/zsh/$<IF:$<BOOL:${LIMBER_DEBIAN}>,vendor-completions,site-functions>
        COMPONENT program)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC COMPONENT program)
