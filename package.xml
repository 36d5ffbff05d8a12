<?xml version="1.0"?>
<package format="3">
  <name>limber</name>
  <version>0.1.0</version>
  <description>Tracks things that change shape: ropes, cloth, soft solids, cells and specimens under load.</description>
  <maintainer email="maintainers@limber.invalid">The limber project</maintainer>
  <license file="LICENSE">MIT</license>

  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>pkg-config</buildtool_depend>

  <!-- rosdep has no key for several of the libraries: install the `build` packages of scripts/packages.txt. -->
  <export>
    <build_type>cmake</build_type>
  </export>
</package>
