"use strict";
// Unpacks what report_data.cpp and summary.cpp wrote into the page.

function readJson(kind) {
  return [...document.querySelectorAll(`script.${kind}`)].map((script) => JSON.parse(script.textContent));
}

/** Binary numbers in base64. */
function unpackFlat(base64, ArrayType) {
  return new ArrayType(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer);
}

/** The same as a list of rows of `width`. */
function unpack(base64, ArrayType, width) {
  const values = unpackFlat(base64, ArrayType);
  return Array.from({ length: values.length / width }, (_, row) => values.subarray(row * width, (row + 1) * width));
}

/** Rows of x, y, z in metres (in video u, v, 0), and 1 if the point is seen. */
function unpackPoints(base64) {
  return unpack(base64, Float32Array, 4);
}

const [summary] = readJson("summary");
const [scene] = readJson("scene");
const samples = readJson("frame");

function elementsOf(mesh) {
  return { segments: unpack(mesh.segments, Int32Array, 2), triangles: unpack(mesh.triangles, Int32Array, 3) };
}

/** Every object of the run, by rising label. Those tracked with depth have the mesh of the first frame. */
const objects = summary.objects.map((object, i) => {
  const mesh = scene.meshes[i];
  return { ...object, ...mesh, ...(mesh && elementsOf(mesh)) };
});
const objectByLabel = new Map(objects.map((object) => [object.label, object]));

const isCells = summary.settings.object === "cells";

/** So many objects are shown as a crowd, from which the viewer picks one. */
const isCrowd = objects.length > 6;

/** The object of a state, with the mesh that it has then. */
function objectIn(state) {
  const object = objectByLabel.get(state.label);
  return state.segments === undefined ? object : { ...object, ...elementsOf(state) };
}

/** Calls `visit` with each object alive in `sample`, its state there, and that state's vertices. */
function forEachObject(sample, visit) {
  for (const state of sample.objects) visit(objectIn(state), state, unpackPoints(state.vertices ?? ""));
}

/** Whether the camera sees most corners of a segment or triangle. */
function isSeen(cell, vertices) {
  return 2 * cell.reduce((count, vertex) => count + vertices[vertex][3], 0) > cell.length;
}
