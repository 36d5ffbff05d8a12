limber_require(ZLIB::ZLIB)

limber_add_library(trackers
  doubt.cpp eight_bits.cpp labels.cpp loop.cpp loop_follower.cpp marker.cpp mechanics.cpp outline_measures.cpp recipes.cpp
  registration.cpp rendering.cpp steady_light.cpp strain.cpp support.cpp tracker.cpp uncertainty.cpp verdict.cpp
  view.cpp warp.cpp witnesses.cpp
  cloud/cloud_fit.cpp cloud/gaps.cpp cloud/point_warp.cpp cloud/stand_in.cpp
  cues/continuity.cpp cues/contour.cpp cues/cue.cpp cues/depth.cpp cues/distance.cpp cues/free_space.cpp
  cues/landmark_looks.cpp cues/outline.cpp cues/print.cpp cues/silhouette.cpp cues/smoothness.cpp cues/stripes.cpp
  cues/table.cpp cues/template_features.cpp cues/texture.cpp cues/threading.cpp cues/traction.cpp cues/tube.cpp
  learning/feature_maps.cpp learning/learning.cpp
  level_set/appearance.cpp level_set/division.cpp level_set/evidence.cpp level_set/evolution.cpp
  level_set/identity.cpp level_set/keyframe.cpp level_set/level_set_follower.cpp level_set/movement.cpp
  level_set/presence.cpp level_set/region.cpp level_set/shape_prior.cpp level_set/subject.cpp level_set/trace.cpp
  level_set/window.cpp
  models/depth_models.cpp models/given_shape.cpp models/landmark_models.cpp models/parametric_models.cpp
  models/patch_model.cpp models/video_models.cpp
  recovery/guesses.cpp recovery/lookalikes.cpp recovery/picture_seeker.cpp recovery/recovery.cpp
  recovery/shape_seeker.cpp
  segment/channels.cpp segment/flood.cpp segment/forces.cpp segment/input.cpp segment/level_set_outline.cpp
  segment/local_force.cpp segment/segment.cpp segment/snake_outline.cpp segment/surface_outline.cpp
  sensors/colour_segmenter.cpp sensors/depth_sensor.cpp sensors/filament_segmenter.cpp sensors/particle_filter.cpp
  sensors/picture_segmenter.cpp sensors/region_segmenter.cpp sensors/video_sensor.cpp
  smoothing/blend.cpp smoothing/passes.cpp smoothing/paths.cpp smoothing/smoothing.cpp
  start/alignment.cpp start/completion.cpp start/pose.cpp start/rigid_fit.cpp start/rope.cpp start/solid.cpp
  start/surface.cpp start/tracing.cpp
  state/loop_state.cpp state/state_bytes.cpp state/transfer.cpp state/values.cpp)
target_link_libraries(limber_trackers PUBLIC limber::physics limber::vision PRIVATE opencv_imgproc ZLIB::ZLIB)
# clang does not know `#pragma GCC ivdep`, which is only a hint.
target_compile_options(limber_trackers PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-pragmas>)
