#pragma once

// What a fragment of C++ in the manual may take for granted.

#include <fstream>
#include <iostream>
#include <limber/error.hpp>
#include <limber/shapes/mesh_io.hpp>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/cameras.hpp>
#include <limber/vision/mask_io.hpp>
#include <limber/vision/recording.hpp>
#include <map>
#include <string>
