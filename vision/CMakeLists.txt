limber_add_library(vision
  archived_images.cpp colour_histogram.cpp depth_marking.cpp depth_ranges.cpp edges.cpp observation.cpp patch_alignment.cpp segmenter.cpp skeleton.cpp strands.cpp survey.cpp
  flow/affine_motion.cpp flow/looks.cpp flow/optical_flow.cpp flow/patch_search.cpp flow/refinement.cpp pixel_forest.cpp
  facets.cpp marking.cpp mask_tools.cpp picture.cpp triangulation.cpp tube_filter.cpp lighting.cpp lookout.cpp spots.cpp undistortion.cpp)
target_link_libraries(limber_vision PUBLIC opencv_core PRIVATE opencv_imgproc)
# clang does not know `#pragma GCC ivdep`, which is only a hint.
target_compile_options(limber_vision PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-pragmas>)
