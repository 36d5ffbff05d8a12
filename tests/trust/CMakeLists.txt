limber_add_test(trust campaign_test.cpp clips.cpp parts_test.cpp recovery_test.cpp relocaliser_test.cpp sliding_test.cpp
  LIBRARIES limber::simulation limber::trackers opencv_imgproc)
