limber_add_library(simulation
  accuracy.cpp animation.cpp paints.cpp props.cpp scenes.cpp sensor.cpp simulated_recording.cpp studio.cpp)
target_link_libraries(limber_simulation PUBLIC limber::trackers PRIVATE limber::physics opencv_imgproc)
