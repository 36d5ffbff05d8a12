"use strict";
// The camera's picture with the model on it.

class Overlay {
  constructor(canvas, layers) {
    this.canvas = canvas;
    this.shows = (layer) => layers.querySelector(`[name=${layer}]`).checked;
    layers.querySelector("[name=points]").parentElement.hidden = !summary.settings.points;
  }

  /** The old picture stays until the new one is decoded, so that playing does not flicker. */
  draw(sample) {
    const picture = new Image();
    this.wanted = picture;
    picture.onload = () => picture === this.wanted && this.paint(sample, picture);
    picture.src = `data:image/jpeg;base64,${sample.picture}`;
  }

  paint(sample, picture) {
    const { pen, width, height } = freshPen(this.canvas);
    const zoom = Math.min(width / scene.width, height / scene.height);
    pen.translate((width - zoom * scene.width) / 2, (height - zoom * scene.height) / 2);
    pen.scale(zoom, zoom);
    pen.drawImage(picture, 0, 0, scene.width, scene.height);
    pen.translate(0.5, 0.5); // Pixel (0, 0) is the centre of the first pixel.

    forEachObject(sample, (object, state, vertices) => {
      if (this.shows("outline")) {
        Object.assign(pen, { strokeStyle: colors.outline, lineWidth: 1.5 / zoom });
        pen.stroke(new Path2D(state.outline));
      }
      if (this.shows("model")) {
        Overlay.drawModel(pen, object, vertices, zoom);
      }
      if (this.shows("points")) {
        for (const point of unpackPoints(state.points)) {
          drawDot(pen, Overlay.project(point), point[3] ? colors.text : colors.hidden, 2.6 / zoom);
        }
      }
    });
  }

  static project([x, y, z]) {
    const { fx, fy, cx, cy } = scene.camera;
    const depth = Math.max(z, 1e-3);
    return [(fx * x) / depth + cx, (fy * y) / depth + cy];
  }

  static drawModel(pen, object, vertices, zoom) {
    const pixels = vertices.map(Overlay.project);
    const isCurve = object.segments.length > 0;
    for (const seen of [false, true]) {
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
