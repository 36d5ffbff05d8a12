camera_matrix:
  cols: 3
  data:
  - 500.5
  - 0.0
  - 15.5
  - 0.0
  - 510.0
  - 11.5
  - 0.0
  - 0.0
  - 1.0
  rows: 3
distortion_coefficients:
  cols: 5
  data:
  - -0.2
  - 0.05
  - 0.001
  - -0.002
  - 0.01
  rows: 1
distortion_model: plumb_bob
image_height: 24
image_width: 32
