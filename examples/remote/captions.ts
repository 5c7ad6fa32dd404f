// The words over the race, drawn on the canvas, since nothing else of the page is in the stream.
import type { HudView } from '../shared/hud.js';

export function drawCaptions(canvas: HTMLCanvasElement, { scores, status, callout, results }: HudView): void {
  const brush = canvas.getContext('2d')!;
  const unitPx = Math.min(canvas.height, 0.6 * canvas.width) / 20;
  const write = (text: string, y: number, size: number): void => {
    brush.font = `bold ${size * unitPx}px system-ui, sans-serif`;
    brush.strokeText(text, canvas.width / 2, y);
    brush.fillText(text, canvas.width / 2, y);
  };
  brush.save();
  brush.resetTransform();
  Object.assign(brush, { textAlign: 'center', lineJoin: 'round', lineWidth: unitPx / 4 });
  Object.assign(brush, { fillStyle: '#fff', strokeStyle: '#2b2350' });
  // Low enough to clear the page's buttons on a phone.
  write([...scores.map(({ name, score }) => `${name} ${score}`), status].join(' · '), canvas.height / 12, 0.8);
  write(results?.heading ?? callout, canvas.height / 2, 2);
  if (results?.rematch) write('Both jump for a rematch', canvas.height / 2 + 2 * unitPx, 1);
  brush.restore();
}
