// A magnified view of the pixels round a point, in the corner of the stage that is farthest from it.

const MAGNIFICATION = 8;

// With no point, or a picture that is already as large, the loupe is hidden.
export function drawLoupe(canvas, stage, point) {
  canvas.hidden = !point || stage.zoom >= MAGNIFICATION;
  if (canvas.hidden) return;
  const [x, y] = stage.toScreen(point);
  canvas.classList.toggle("right", x < stage.element.clientWidth / 2);
  canvas.classList.toggle("low", y < stage.element.clientHeight / 2);

  const [pen, middle] = [canvas.getContext("2d"), canvas.width / 2];
  pen.reset();
  pen.imageSmoothingEnabled = false;
  const corner = point.map((value) => middle - (value + 0.5) * MAGNIFICATION);
  pen.drawImage(stage.picture, ...corner, ...stage.size.map((side) => side * MAGNIFICATION));
  const hairs = new Path2D(`M0,${middle}h${middle - 6}m12,0h${middle}M${middle},0v${middle - 6}m0,12v${middle}`);
  for (const [strokeStyle, lineWidth] of [["#000", 3], ["#fff", 1]]) {
    Object.assign(pen, { strokeStyle, lineWidth }).stroke(hairs);
  }
}
