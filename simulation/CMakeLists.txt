limber_add_library(simulation
  accuracy.cpp animation.cpp paints.cpp scene_objects.cpp scenes.cpp sensor.cpp simulated_recording.cpp renderer.cpp
  faults.cpp fault_trial.cpp)
set_source_files_properties(faults.cpp fault_trial.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(limber_simulation PUBLIC limber::trackers PRIVATE limber::physics opencv_imgproc)

limber_add_library(trials trials/steering.cpp trials/workcell.cpp trials/workpieces.cpp trials/pinching.cpp)
target_sources(limber_trials PRIVATE trials/demos.cpp)
target_link_libraries(limber_trials PUBLIC limber::control limber::simulation)
if(LIMBER_INVERSE_SOLVER)
  target_sources(limber_trials PRIVATE trials/circling.cpp trials/tripod.cpp)
  target_link_libraries(limber_trials PUBLIC limber::inverse)
endif()
