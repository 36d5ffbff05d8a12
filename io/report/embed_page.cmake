# cmake -DPAGE=report.html -DOUTPUT=page.cpp -P embed_page.cmake
#
# Writes the definition of report_page(): PAGE, with the style sheets and scripts that it names put inside it.
cmake_minimum_required(VERSION 3.25)
cmake_path(GET PAGE PARENT_PATH folder)
file(READ ${PAGE} html)

function(inline element reference)
  while(html MATCHES "${reference}")
    set(tag "${CMAKE_MATCH_0}")
    file(READ ${folder}/${CMAKE_MATCH_1} content)
    string(REPLACE "${tag}" "<${element}>\n${content}</${element}>" html "${html}")
  endwhile()
  set(html "${html}" PARENT_SCOPE)
endfunction()

inline(style "<link rel=\"stylesheet\" href=\"([^\"]+)\">")
inline(script "<script src=\"([^\"]+)\"></script>")

file(WRITE ${OUTPUT} "#include \"io/report/report.hpp\"

std::string_view limber::io::report_page() {
  return R\"page(${html})page\";
}
")
