// The few shapes that every picture here is made of.

export type Brush = CanvasRenderingContext2D;

export const TURN = 2 * Math.PI;
export const INK = '#2b2350';

export function oval(brush: Brush, color: string, x: number, y: number, radiusX: number, radiusY = radiusX): void {
  brush.fillStyle = color;
  brush.beginPath();
  brush.ellipse(x, y, radiusX, radiusY, 0, 0, TURN);
  brush.fill();
}

type Rectangle = readonly [x: number, y: number, width: number, height: number];

export function box(brush: Brush, color: string, rectangle: Rectangle, radii: number | number[] = 0): void {
  brush.fillStyle = color;
  brush.beginPath();
  brush.roundRect(...rectangle, radii);
  brush.fill();
}

export function polygon(brush: Brush, color: string, ...corners: (readonly [x: number, y: number])[]): void {
  brush.fillStyle = color;
  brush.beginPath();
  for (const [x, y] of corners) brush.lineTo(x, y);
  brush.fill();
}

/** Draws with the origin moved to a point, and leaves the brush as it was. */
export function at(brush: Brush, x: number, y: number, draw: () => void): void {
  brush.save();
  brush.translate(x, y);
  draw();
  brush.restore();
}

/** In [0, 1) and always the same for one seed, so that decorations keep their places. */
export function scatter(seed: number): number {
  const noise = Math.sin(seed * 12.9898 + 4.1) * 43758.5453;
  return noise - Math.floor(noise);
}
