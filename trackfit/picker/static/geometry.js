// Plane geometry. A point is [x, y].

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const distance = ([x1, y1], [x2, y2]) => Math.hypot(x1 - x2, y1 - y2);
export const plus = ([x1, y1], [x2, y2]) => [x1 + x2, y1 + y2];
export const minus = ([x1, y1], [x2, y2]) => [x1 - x2, y1 - y2];
export const between = (from, to, share) => from.map((value, axis) => value + share * (to[axis] - value));

const cross = ([x1, y1], [x2, y2]) => x1 * y2 - y1 * x2;

export function distanceToSegment(point, from, to) {
  const [[x, y], [dx, dy]] = [minus(point, from), minus(to, from)];
  return distance(point, between(from, to, clamp((x * dx + y * dy) / (dx * dx + dy * dy || 1), 0, 1)));
}

export function isConvex(corners) {
  const sides = corners.map((corner, index) => minus(corner, corners.at(index - 1)));
  const bends = sides.map((side, index) => cross(sides.at(index - 1), side));
  return bends.every((bend) => bend > 0) || bends.every((bend) => bend < 0);
}

// The homography that takes (0, 0), (1, 0), (1, 1) and (0, 1) to the corners of a convex quadrilateral.
export function homography([a, b, c, d]) {
  const [skew, fromB, fromD] = [minus(plus(a, c), plus(b, d)), minus(b, c), minus(d, c)];
  const [g, h] = [cross(skew, fromD), cross(fromB, skew)].map((value) => value / cross(fromB, fromD));
  return (u, v) =>
    [0, 1].map((i) => (a[i] + u * (b[i] * (1 + g) - a[i]) + v * (d[i] * (1 + h) - a[i])) / (1 + g * u + h * v));
}
