limber_require(ZLIB::ZLIB)

limber_add_library(trackers
  tracker.cpp warp.cpp
  cloud/cloud_fit.cpp cloud/gaps.cpp cloud/point_warp.cpp cloud/stand_in.cpp
  correlation/affine_fit.cpp correlation/block.cpp correlation/correlated_backend.cpp correlation/correlator.cpp
  correlation/cracks.cpp correlation/field.cpp correlation/matching.cpp correlation/measurements.cpp
  correlation/reference.cpp correlation/regression.cpp correlation/renewal.cpp correlation/windows.cpp
  cues/circulation.cpp
  cues/continuity.cpp cues/contour.cpp cues/cue.cpp cues/depth.cpp cues/distance.cpp cues/free_space.cpp
  cues/landmark_filters.cpp cues/outline.cpp cues/silhouette.cpp cues/smoothness.cpp cues/stripes.cpp cues/subsets.cpp
  cues/table.cpp cues/template_features.cpp cues/texture.cpp cues/threading.cpp cues/traction.cpp cues/tube.cpp
  estimation/disturbance_observer.cpp estimation/loop.cpp estimation/loop_growth.cpp
  estimation/delayed_signal.cpp estimation/gripper_calibration.cpp estimation/material_motion_model.cpp
  observation/pose_delay.cpp
  estimation/posterior.cpp estimation/process_noise.cpp estimation/registration.cpp estimation/registration_backend.cpp
  initialisation/alignment.cpp initialisation/cloth_growth.cpp initialisation/completion.cpp initialisation/draping.cpp
  initialisation/marker.cpp initialisation/overpasses.cpp initialisation/pattern.cpp initialisation/pose.cpp
  initialisation/rigid_fit.cpp initialisation/rope.cpp initialisation/rope_growth.cpp
  initialisation/solid.cpp initialisation/surface.cpp
  initialisation/tracing.cpp initialisation/unfolding.cpp
  learning/feature_maps.cpp learning/learning.cpp
  level_set/appearance.cpp level_set/course.cpp level_set/division.cpp level_set/evidence.cpp level_set/evolution.cpp
  level_set/history.cpp level_set/identity.cpp level_set/keyframe.cpp level_set/level_set_backend.cpp level_set/movement.cpp
  level_set/object.cpp level_set/presence.cpp level_set/region.cpp level_set/shape_prior.cpp
  level_set/uncertainty.cpp level_set/window.cpp
  models/cloth_model.cpp models/depth_models.cpp models/given_shape.cpp models/landmark_models.cpp
  models/mixed_kinds.cpp models/parametric_models.cpp
  models/patch_model.cpp models/plugged.cpp models/recipes.cpp models/simplex_model.cpp models/video_models.cpp
  observation/colour_segmenter.cpp observation/depth_sensor.cpp observation/exposure.cpp
  observation/fading.cpp observation/filament_segmenter.cpp observation/image_segmenter.cpp
  observation/observation_model.cpp observation/particle_filter.cpp observation/region_segmenter.cpp observation/rendering.cpp
  observation/secondary_cameras.cpp observation/video_sensor.cpp observation/view.cpp
  relocalisation/distractors.cpp relocalisation/hypotheses.cpp relocalisation/image_detector.cpp
  relocalisation/model_search.cpp relocalisation/relocaliser.cpp relocalisation/shape_detector.cpp
  relocalisation/texture_detector.cpp
  results/labels.cpp results/loop_results.cpp results/outline_measures.cpp
  segment/channels.cpp segment/flood.cpp segment/forces.cpp segment/input.cpp segment/level_set_outline.cpp
  segment/local_force.cpp segment/segment.cpp segment/snake_outline.cpp segment/surface_outline.cpp
  smoothing/blend.cpp smoothing/passes.cpp smoothing/paths.cpp smoothing/smoothing.cpp
  state/loop_state.cpp state/state_bytes.cpp state/transfer.cpp state/values.cpp
  status/appraiser.cpp status/fit_quality.cpp status/outline_audit.cpp status/status_machine.cpp
  cells/association.cpp cells/augmentation.cpp cells/borders.cpp cells/candidates.cpp cells/cell_result.cpp
  cells/cells_backend.cpp cells/classifier.cpp cells/cutout.cpp cells/detector.cpp cells/event_costs.cpp
  cells/features.cpp cells/grid.cpp cells/illumination.cpp cells/nuclei.cpp cells/perceptron.cpp cells/population.cpp
  cells/population_edits.cpp cells/set_packing.cpp cells/watershed.cpp)
target_link_libraries(limber_trackers PUBLIC limber::physics limber::vision PRIVATE opencv_imgproc ZLIB::ZLIB)
# clang does not know `#pragma GCC ivdep`, which is only a hint.
target_compile_options(limber_trackers PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-pragmas>)
limber_precompile(limber_trackers optimised)
