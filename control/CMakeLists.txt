limber_add_library(control
  constraints.cpp learned_jacobian.cpp modelled_jacobian.cpp plan.cpp quadratic_programme.cpp rollout.cpp trajectory.cpp
  servo.cpp task.cpp robot/drives.cpp robot/robot_model.cpp robot/rigid_parts.cpp robot/soft_robot.cpp
  pinch/hertz.cpp pinch/pinch.cpp pinch/sphere_tree.cpp pinch/statics.cpp)
target_link_libraries(limber_control PUBLIC limber::trackers PRIVATE Threads::Threads)
