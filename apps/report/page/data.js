"use strict";
// Unpacks what report_data.cpp and summary.cpp wrote into the page.

function readJson(kind) {
  return [...document.querySelectorAll(`script.${kind}`)].map((script) => JSON.parse(script.textContent));
}

/** Binary numbers in base64, as a list of rows of `width`. */
function unpack(base64, ArrayType, width) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const values = new ArrayType(bytes.buffer);
  return Array.from({ length: values.length / width }, (_, row) => values.subarray(row * width, (row + 1) * width));
}

/** Rows of x, y, z in metres, and 1 if the point is seen. */
function unpackPoints(base64) {
  return unpack(base64, Float32Array, 4);
}

const [summary] = readJson("summary");
const [scene] = readJson("scene");
const samples = readJson("frame");

const objects = scene.objects.map((object, i) => ({
  ...object,
  ...summary.objects[i],
  segments: unpack(object.segments, Int32Array, 2),
  triangles: unpack(object.triangles, Int32Array, 3),
}));

/** Calls `visit` with each object, its state in `sample`, and that state's vertices. */
function forEachObject(sample, visit) {
  sample.objects.forEach((state, i) => visit(objects[i], state, unpackPoints(state.vertices)));
}

/** Whether the camera sees most corners of a segment or triangle. */
function isSeen(cell, vertices) {
  return 2 * cell.reduce((count, vertex) => count + vertices[vertex][3], 0) > cell.length;
}
