# The eye of Yuille, Hallinan and Cohen (1992). Its corners are at x = -1 and x = 1, and y points down.
#
#   limber fit portrait.jpg --shape examples/eye.yaml --box 296,160,56,22 --out eye.pts
format_version: 1
parameters:
  upper_lid: {value: 0.42, spread: 0.15}
  lower_lid: {value: 0.3, spread: 0.1}
  iris_x: {value: 0, spread: 0.3}
  iris_y: {value: -0.08, spread: 0.08}
  iris_radius: {value: 0.42, spread: 0.04}
parts:
  - {parabola: [-1, 0, 1, 0, upper_lid], seeks: edge, outline: true}
  - {parabola: [1, 0, -1, 0, lower_lid], seeks: edge, outline: true}
  - {circle: [iris_x, iris_y, iris_radius], seeks: edge, behind: true}
  - {disc: [iris_x, iris_y, iris_radius], seeks: valley}
  # The whites, half way from the iris to each corner.
  - {disc: [0.5 * iris_x - 0.5 * iris_radius - 0.45, 0, 0.15], seeks: peak}
  - {disc: [0.5 * iris_x + 0.5 * iris_radius + 0.45, 0, 0.15], seeks: peak}
