limber_add_library(vision
  observation.cpp
  depth/depth_ranges.cpp depth/odometry.cpp depth/smooth_depth.cpp depth/survey.cpp depth/triangulation.cpp
  features/edges.cpp features/keypoints.cpp features/patch_alignment.cpp features/skeleton.cpp
  features/arc_links.cpp features/centre_lines.cpp features/strands.cpp
  features/subsets.cpp features/template_detector.cpp features/texture_view.cpp
  flow/affine_motion.cpp flow/flow_features.cpp flow/image_shift.cpp flow/optical_flow.cpp flow/patch_search.cpp flow/refinement.cpp
  image/archived_images.cpp image/gain_compensator.cpp image/mask_tools.cpp image/normaliser.cpp
  image/undistortion.cpp
  segmentation/colour_histogram.cpp segmentation/depth_marking.cpp segmentation/marking.cpp
  segmentation/pixel_forest.cpp segmentation/mask_refinement.cpp segmentation/segmenter.cpp segmentation/tube_filter.cpp
  segmentation/appearance_maps.cpp segmentation/graph_cut.cpp segmentation/prompts.cpp)
target_link_libraries(limber_vision PUBLIC opencv_core PRIVATE ${limber_features} opencv_imgproc)
# clang does not know `#pragma GCC ivdep`, which is only a hint.
target_compile_options(limber_vision PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-pragmas>)
limber_precompile(limber_vision optimised)
