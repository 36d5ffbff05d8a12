limber_add_library(control
  closed_loop.cpp constraints.cpp ensemble.cpp learned_jacobian.cpp modelled_jacobian.cpp plan.cpp quadratic_programme.cpp rollout.cpp servo.cpp
  task.cpp trajectory.cpp
  pinch/hertz.cpp pinch/pinch.cpp pinch/sphere_tree.cpp pinch/statics.cpp
  robot/drives.cpp robot/rigid_parts.cpp robot/robot_model.cpp robot/soft_robot.cpp)
target_link_libraries(limber_control PUBLIC limber::trackers PRIVATE Threads::Threads)
limber_precompile(limber_control optimised)
