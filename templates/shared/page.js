// The page's parts: the controls, a line of text and the canvas.
import { openControls } from 'playmesh/input';

const COLOURS = ['#ff7a90', '#5ec8ff', '#7dde92', '#c9a0ff'];

export const controls = openControls(
  {
    left: { keys: ['ArrowLeft', 'KeyA'], padAxis: { index: 0, sign: -1 } },
    right: { keys: ['ArrowRight', 'KeyD'], padAxis: { index: 0, sign: 1 } },
    up: { keys: ['ArrowUp', 'KeyW'], padAxis: { index: 1, sign: -1 } },
    down: { keys: ['ArrowDown', 'KeyS'], padAxis: { index: 1, sign: 1 } },
  },
  { touchPad: document.querySelector('nav') },
);

export const brush = document.querySelector('canvas').getContext('2d');

let quietUntilMs = 0;
export function say(text) {
  if (performance.now() < quietUntilMs) return;
  const line = document.querySelector('p');
  if (line.textContent !== text) line.textContent = text;
}

export function colourOf(number) {
  return COLOURS[number % COLOURS.length];
}

export function disc(x, y, radius, colour) {
  brush.fillStyle = colour;
  brush.beginPath();
  brush.arc(x, y, radius, 0, 2 * Math.PI);
  brush.fill();
}

export function eachFrame(draw) {
  requestAnimationFrame(function frame(nowMs) {
    brush.clearRect(0, 0, brush.canvas.width, brush.canvas.height);
    draw(nowMs);
    requestAnimationFrame(frame);
  });
}

// Whatever goes wrong, such as a hub that is not there, says what to do about it.
function complain(error) {
  quietUntilMs = 0;
  say(error?.message ?? String(error));
  quietUntilMs = performance.now() + 8000;
}
addEventListener('error', ({ error }) => complain(error));
addEventListener('unhandledrejection', ({ reason }) => complain(reason));
