limber_add_library(simulation
  accuracy.cpp animation.cpp paints.cpp props.cpp scenes.cpp sensor.cpp simulated_recording.cpp studio.cpp)
target_link_libraries(limber_simulation PUBLIC limber::trackers PRIVATE limber::physics opencv_imgproc)

# Parsing Eigen's and OpenCV's headers once, and not for each small file, halves the time to compile.
set_target_properties(limber_simulation PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
