"use strict";
// The 3D view: the model above a grid, drawn from back to front.

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = (a) => a.map((value) => value / (Math.hypot(...a) || 1));

/** A colour such as #2dd4bf in more or less light. */
function shaded(color, light) {
  return `rgb(${[1, 3, 5].map((at) => Math.round(light * parseInt(color.slice(at, at + 2), 16)))})`;
}

/** The box around all that the objects do, in axes that point right, down with gravity, and ahead. */
class Stage {
  constructor() {
    const down = objects[0].down ?? [0, 1, 0];
    const ahead = unit(cross(Math.abs(down[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0], down));
    this.axes = [cross(down, ahead), down, ahead];
    const least = [Infinity, Infinity, Infinity];
    const most = [-Infinity, -Infinity, -Infinity];
    const include = (vertex) =>
      this.axes.forEach((axis, k) => {
        least[k] = Math.min(least[k], dot(axis, vertex));
        most[k] = Math.max(most[k], dot(axis, vertex));
      });
    for (const sample of samples) {
      // A lost object may be anywhere, and would shrink the rest to a dot.
      forEachObject(sample, (_, state, vertices) => {
        if (state.status !== "lost" || sample === samples[0]) vertices.forEach(include);
      });
    }
    this.centre = least.map((value, k) => (value + most[k]) / 2);
    this.radius = Math.max(Math.hypot(...minus(most, least)) / 2, 1e-3);
    this.floor = most[1] - this.centre[1] + objects[0].radius;
  }

  fromCamera(point) {
    return this.axes.map((axis, k) => dot(axis, point) - this.centre[k]);
  }
}

class Space {
  constructor(canvas, map) {
    Object.assign(this, { canvas, map });
    this.stage = new Stage();
    this.reset();
    const onInput = (type, change) =>
      canvas.addEventListener(type, (event) => {
        event.preventDefault();
        change(event);
        this.draw(this.sample);
      });
    onInput("dblclick", () => this.reset());
    onInput("wheel", (event) => (this.zoom = clamp(this.zoom * 1.1 ** -Math.sign(event.deltaY), 0.3, 20)));
    onInput("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      canvas.onpointermove = (move) => this.turn(move.movementX, move.movementY);
    });
    canvas.onlostpointercapture = () => (canvas.onpointermove = null);
  }

  reset() {
    Object.assign(this, { yaw: 0.45, pitch: 0.55, zoom: 1 });
  }

  turn(rightPx, downPx) {
    this.yaw -= rightPx / 150;
    this.pitch = clamp(this.pitch + downPx / 150, -Math.PI / 2, Math.PI / 2);
    this.draw(this.sample);
  }

  /** A point of the stage in the viewer's axes, with the viewer at the origin. */
  view([x, y, z]) {
    const right = x * Math.cos(this.yaw) + z * Math.sin(this.yaw);
    const ahead = z * Math.cos(this.yaw) - x * Math.sin(this.yaw);
    const [sin, cos] = [Math.sin(this.pitch), Math.cos(this.pitch)];
    return [right, y * cos - ahead * sin, y * sin + ahead * cos + 4 * this.stage.radius];
  }

  project([x, y, z]) {
    const scale = this.focalPx / Math.max(z, 0.1 * this.stage.radius);
    return [x * scale, y * scale];
  }

  onFloor(x, z) {
    return this.project(this.view([x, this.stage.floor, z]));
  }

  draw(sample) {
    this.sample = sample;
    const { pen, width, height } = freshPen(this.canvas);
    this.focalPx = 2.1 * this.zoom * Math.min(width, 1.15 * height);
    const step = roundStep(this.stage.radius / 8);
    pen.fillStyle = colors.muted;
    pen.fillText(`grid ${brief(100 * step)} cm${objects[0].down ? ", level" : ""}`, 12, height - 12);
    pen.translate(width / 2, height / 2);
    this.drawGrid(pen, step);

    const pieces = [];
    forEachObject(sample, (object, state, vertices) => {
      const mapped = this.map.colorsOf(state);
      const staged = vertices.map((vertex) => this.stage.fromCamera(vertex));
      const viewed = staged.map((point) => this.view(point));
      for (const [i, cell] of [...object.triangles, ...object.segments].entries()) {
        const corners = Array.from(cell, (vertex) => viewed[vertex]);
        const shadow = Array.from(cell, (vertex) => this.onFloor(staged[vertex][0], staged[vertex][2]));
        const depth = corners.reduce((sum, corner) => sum + corner[2], 0) / corners.length;
        const widthPx = Math.max((2 * object.radius * this.focalPx) / depth, 3);
        pieces.push({ corners, shadow, depth, widthPx, color: mapped[i] ?? (mapped.length > 0 ? colors.muted : colorOf(isSeen(cell, vertices))) });
      }
    });
    pieces.forEach((piece) => this.drawShadow(pen, piece));
    pieces.sort((a, b) => b.depth - a.depth).forEach((piece) => this.drawPiece(pen, piece));
  }

  drawGrid(pen, step) {
    const lines = Math.ceil(this.stage.radius / step);
    const edge = lines * step;
    const corners = [[-1, -1], [-1, 1], [1, 1], [1, -1]].map(([x, z]) => this.onFloor(x * edge, z * edge));
    Space.fillPolygon(pen, corners, shaded(colors.rule, 0.62), colors.rule);
    for (let line = -lines; line <= lines; ++line) {
      const at = line * step;
      strokeLine(pen, [this.onFloor(at, -edge), this.onFloor(at, edge)], colors.rule, 1);
      strokeLine(pen, [this.onFloor(-edge, at), this.onFloor(edge, at)], colors.rule, 1);
    }
  }

  drawShadow(pen, { shadow, widthPx }) {
    if (shadow.length === 2) {
      strokeLine(pen, shadow, colors.well, widthPx);
    } else {
      Space.fillPolygon(pen, shadow, colors.well, colors.well);
    }
  }

  drawPiece(pen, { corners, widthPx, color }) {
    const pixels = corners.map((corner) => this.project(corner));
    if (corners.length === 2) {
      // A dark rim shows which strand lies on top at a crossing.
      pen.lineCap = "butt";
      strokeLine(pen, pixels, shaded(color, 0.3), widthPx + 2);
      pen.lineCap = "round";
      strokeLine(pen, pixels, color, widthPx);
    } else {
      const normal = unit(cross(minus(corners[1], corners[0]), minus(corners[2], corners[0])));
      const light = 0.35 + 0.65 * Math.abs(dot(normal, unit([0.4, 0.7, 0.6])));
      Space.fillPolygon(pen, pixels, shaded(color, light), shaded(color, 0.75 * light));
    }
  }

  static fillPolygon(pen, corners, fill, rim) {
    strokeLine(pen, [...corners, corners[0]], rim, 0.7);
    pen.fillStyle = fill;
    pen.fill();
    pen.stroke();
  }
}
