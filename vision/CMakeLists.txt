limber_add_library(vision
  image/archived_images.cpp segmentation/colour_histogram.cpp segmentation/depth_marking.cpp depth/depth_ranges.cpp features/edges.cpp observation.cpp features/patch_alignment.cpp segmentation/segmenter.cpp features/skeleton.cpp features/strands.cpp depth/survey.cpp
  flow/affine_motion.cpp flow/flow_features.cpp flow/optical_flow.cpp flow/patch_search.cpp flow/refinement.cpp segmentation/pixel_forest.cpp
  features/subsets.cpp segmentation/marking.cpp image/mask_tools.cpp image/normaliser.cpp depth/triangulation.cpp segmentation/tube_filter.cpp image/gain_compensator.cpp features/template_detector.cpp features/keypoints.cpp image/undistortion.cpp)
target_link_libraries(limber_vision PUBLIC opencv_core PRIVATE opencv_imgproc)
# clang does not know `#pragma GCC ivdep`, which is only a hint.
target_compile_options(limber_vision PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-pragmas>)
