"use strict";
// What the page's parts share.

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

const colors = Object.fromEntries(
  ["well", "rule", "text", "muted", "seen", "hidden", "outline", "tracked", "occluded", "lost"].map((name) => [
    name,
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim(),
  ]),
);
const colorOf = (seen) => (seen ? colors.seen : colors.hidden);

/** Strings among `children` become text, never markup. */
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** Clears a canvas and matches it to the screen's pixels. The pen then measures in CSS pixels. */
function freshPen(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { lineCap: "round", lineJoin: "round", font: "11px system-ui, sans-serif" });
  return { pen, width, height };
}

/** Adds a line through `points` to a path or a pen. It breaks where one is NaN. */
function trace(path, points) {
  points.forEach(([x, y], i) => (i === 0 || Number.isNaN(points[i - 1][1]) ? path.moveTo(x, y) : path.lineTo(x, y)));
}

function strokeLine(pen, points, color, width) {
  pen.beginPath();
  trace(pen, points);
  Object.assign(pen, { strokeStyle: color, lineWidth: width });
  pen.stroke();
}

function drawDot(pen, [x, y], color, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: color, strokeStyle: colors.well, lineWidth: radius / 2.5 });
  pen.fill();
  pen.stroke();
}

/** Whether a triangle on the screen is seen from behind. */
function facesAway([a, b, c]) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]) > 0;
}

/** The least of 1, 2 and 5 times a power of ten that is at least `value`. */
function roundStep(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= value);
}

const brief = (value, digits = 3) => String(Number(value.toPrecision(digits)));
