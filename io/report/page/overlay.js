"use strict";
// The camera's picture with the model on it.

class Overlay {
  /** `pick` is told the label of the object clicked, or null. */
  constructor(canvas, layers, map, pick) {
    Object.assign(this, { canvas, map });
    layers.querySelector("[name=model]").checked = !scene.fields;
    this.shows = (layer) => layers.querySelector(`[name=${layer}]`).checked;
    layers.querySelector("[name=points]").parentElement.hidden = !summary.settings.points && summary.settings.object !== "landmarks";
    layers.querySelector("[name=labels]").parentElement.hidden = !scene.isVideo || objects.length === 1;
    if (isCrowd && scene.isVideo) {
      canvas.style.cursor = "pointer";
      canvas.onclick = (event) => pick(this.labelNear(event.offsetX, event.offsetY));
    }
  }

  /** Where the frame lies on the canvas. */
  placement() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const zoom = Math.min(width / scene.width, height / scene.height);
    return { zoom, left: (width - zoom * scene.width) / 2, top: (height - zoom * scene.height) / 2 };
  }

  labelNear(x, y) {
    const { zoom, left, top } = this.placement();
    let nearest = { label: null, distance: 60 };
    for (const { label, centre } of this.sample.objects.filter((state) => state.centre)) {
      const distance = Math.hypot(left + zoom * centre[0] - x, top + zoom * centre[1] - y);
      if (distance < nearest.distance) nearest = { label, distance };
    }
    return nearest.label;
  }

  /** The old picture stays until the new one is decoded, so that playing does not flicker. */
  draw(sample, picked) {
    this.sample = sample;
    const picture = new Image();
    this.wanted = picture;
    picture.onload = () => picture === this.wanted && this.paint(sample, picture, picked);
    picture.src = `data:image/jpeg;base64,${sample.picture}`;
  }

  paint(sample, picture, picked) {
    const { pen } = freshPen(this.canvas);
    const { zoom, left, top } = this.placement();
    pen.translate(left, top);
    pen.scale(zoom, zoom);
    pen.drawImage(picture, 0, 0, scene.width, scene.height);
    pen.translate(0.5, 0.5); // Pixel (0, 0) is the centre of the first pixel.

    forEachObject(sample, (object, state, vertices) => {
      if (state.field) {
        const [us, vs] = [state.field.u, state.field.v].map(unpackSeries);
        this.map.paint(pen, state, unpack(state.field.triangles, Uint16Array, 3), us.map((u, i) => [u, vs[i]]), 0.7 / zoom);
      } else if (!scene.isVideo) {
        this.map.paint(pen, state, object.triangles, vertices.map(Overlay.project), 0.7 / zoom);
      }
    });
    // After all the maps, so that a cloth's does not hide the rope on it.
    forEachObject(sample, (object, state, vertices) => {
      if (this.shows("outline")) {
        Object.assign(pen, { strokeStyle: colors.outline, lineWidth: 1.5 / zoom });
        pen.stroke(new Path2D(state.outline));
      }
      if (this.shows("model") && scene.isVideo) {
        Overlay.drawPaths(pen, state, state.label === picked, zoom);
      } else if (this.shows("model")) {
        Overlay.drawModel(pen, object, vertices, zoom, this.map.name);
      }
      if (state.centre && (this.shows("labels") || state.label === picked)) {
        Overlay.drawLabel(pen, state, zoom);
      }
      if (this.shows("points")) {
        for (const point of unpackPoints(state.points)) {
          drawDot(pen, Overlay.project(point), point[3] ? colors.text : colors.hidden, 2.6 / zoom);
        }
      }
    });
    if (scene.fields) Overlay.drawLines(pen, sample, zoom);
  }

  /** Extensometers as straight lines between their ends, and line cuts as they have bent. */
  static drawLines(pen, sample, zoom) {
    const draw = (points, id) => {
      strokeLine(pen, points, colors.well, 4 / zoom);
      strokeLine(pen, points, objectColors[id % objectColors.length], 2 / zoom);
    };
    sample.extensometers.forEach(({ ends, strain }, id) => {
      if (strain === null) return;
      draw(ends, id);
      ends.forEach((end) => drawDot(pen, end, colors.text, 4 / zoom));
    });
    sample.cuts.forEach((cut, id) => {
      const [[u, v, toU, toV], dus, dvs] = [scene.cuts[id], unpackSeries(cut.du), unpackSeries(cut.dv)];
      const share = (i) => i / (dus.length - 1);
      draw(dus.map((du, i) => [u + share(i) * (toU - u) + du, v + share(i) * (toV - v) + dvs[i]]), id);
    });
  }

  static project([x, y, z]) {
    if (scene.isVideo) return [x, y];
    const { fx, fy, cx, cy } = scene.camera;
    const depth = Math.max(z, 1e-3);
    return [(fx * x) / depth + cx, (fy * y) / depth + cy];
  }

  static drawPaths(pen, state, isPicked, zoom) {
    pen.lineWidth = ((isCrowd && !isPicked) || summary.settings.object === "patch" ? 1.2 : 2.5) / zoom;
    pen.strokeStyle = colors.hidden;
    pen.stroke(new Path2D(state.hidden));
    pen.strokeStyle = isPicked ? colors.outline : colors[state.status];
    pen.stroke(new Path2D(state.seen));
  }

  static drawLabel(pen, { label, centre }, zoom) {
    Object.assign(pen, { font: `${11 / zoom}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
    Object.assign(pen, { strokeStyle: colors.well, lineWidth: 3 / zoom, fillStyle: colors.text });
    pen.strokeText(label, ...centre);
    pen.fillText(label, ...centre);
  }

  /** A map takes the place of the triangles that are seen. */
  static drawModel(pen, object, vertices, zoom, isMapped) {
    const pixels = vertices.map(Overlay.project);
    const isCurve = object.segments.length > 0;
    for (const seen of isMapped && !isCurve ? [false] : [false, true]) {
      pen.beginPath();
      for (const cell of isCurve ? object.segments : object.triangles) {
        const corners = Array.from(cell, (vertex) => pixels[vertex]);
        if (isSeen(cell, vertices) === seen && !(object.isClosed && facesAway(corners))) {
          trace(pen, [...corners, corners[0]]);
        }
      }
      Object.assign(pen, { strokeStyle: colorOf(seen), lineWidth: (isCurve ? 2.5 : 0.8) / zoom });
      pen.stroke();
    }
  }
}
