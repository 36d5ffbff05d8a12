"use strict";
// The parts of the page that do not change with the frame.

function addFact(listId, name, value) {
  const description = element("dd", "", value);
  byId(listId).append(element("div", "", element("dt", "", name), description));
  return description;
}

function showHeading() {
  const { object } = summary.settings;
  const [source] = [summary.settings.source].flat();
  const name = source.split("/").filter(Boolean).at(-1) ?? source;
  const kind = isCells ? "cell" : object.includes("=") ? "object" : object; // Such as "1=rope,2=cloth".
  const what = objects.length > 1 ? `${objects.length} ${kind}s` : kind[0].toUpperCase() + kind.slice(1);
  byId("title").textContent = `${what} in ${name}`;
  document.title = `${name} · limber`;

  const total = (status) => objects.reduce((sum, each) => sum + each[`frames_${status}`], 0);
  const tracked = total("tracked") / (total("tracked") + total("occluded") + total("lost"));
  const parents = new Set(objects.map((each) => each.parent).filter(Boolean));
  addFact("figures", "Frames", summary.frames);
  if (parents.size > 0) addFact("figures", "Divisions", parents.size);
  addFact("figures", "Tracked", `${Math.floor(100 * tracked)}%`);
  addFact("figures", "Median", `${brief(summary.track_ms_median)} ms`);
  addFact("figures", "99th percentile", `${brief(summary.track_ms_p99)} ms`);
  if (summary.latency_ms_p99 !== null) {
    addFact("figures", "Latency, 99th percentile", `${brief(summary.latency_ms_p99)} ms`);
    addFact("figures", "Dropped", summary.frames_dropped);
  }
  addFact("figures", "Peak memory", `${Math.round(summary.peak_memory_mb)} MB`);
}

function showNotices() {
  const early = summary.complete ? [] : [`Incomplete: stopped after ${summary.frames} frames. ${summary.stopped_by}`];
  byId("notices").append(...[...early, ...summary.warnings].map((text) => element("p", "card", text)));
}

function showDetails() {
  const stages = Object.entries(summary.stage_ms_median);
  const longest = Math.max(...stages.map(([, milliseconds]) => milliseconds));
  for (const [name, milliseconds] of stages) {
    const bar = addFact("stages", describeMeasure(name).title, `${milliseconds.toFixed(2)} ms`);
    bar.style.setProperty("--share", milliseconds / (longest || 1));
  }
  for (const [name, value] of Object.entries(summary.settings)) {
    const isUnused = value === null || value === false || value.length === 0 || (scene.isVideo && name === "depth_scale");
    if (!isUnused) addFact("settings", name.replaceAll("_", " "), String(value));
  }
  const shown = samples.length < summary.frames ? `${samples.length} of ${summary.frames}` : "all";
  byId("footer").textContent =
    `limber ${summary.version}. This page shows ${shown} frames. ` +
    "Every frame's numbers are in points.csv and frames.csv, and its " +
    (scene.fields ? "field is in meshes.pvd." : scene.isVideo ? "outlines are in outlines.geojson." : "mesh is in meshes.pvd.");
}

showHeading();
showNotices();
showDetails();
