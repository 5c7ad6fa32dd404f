// Joins the meadow, walks about in it, and draws what is near.
import { connect } from 'playmesh';
import { joinWorld } from 'playmesh/world';
import { meadow, SIGHT, START, walk } from './game.js';
import { brush, colourOf, controls, disc, eachFrame, say } from './page.js';

const FLOWER_SPACING = 100;
const colour = Math.floor(256 * Math.random());
let me = { x: START.x + 100 * Math.random(), y: START.y + 100 * Math.random() };
const world = await joinWorld(await connect(), meadow, { at: me, nimbus: SIGHT, avatar: { colour } });
if (import.meta.env.DEV) (await import('playmesh/devtools')).openDevtools(world);

let lastMs;
eachFrame((nowMs) => {
  // A hidden tab gets no frames, and must not leap when it is shown again.
  me = walk(me, controls.read(), Math.min(100, nowMs - (lastMs ?? nowMs)));
  lastMs = nowMs;
  world.move(me);

  const { width, height } = brush.canvas;
  for (let x = -(me.x % FLOWER_SPACING); x < width; x += FLOWER_SPACING) {
    for (let y = -(me.y % FLOWER_SPACING); y < height; y += FLOWER_SPACING) disc(x, y, 3, '#6a5fc1');
  }
  const neighbors = world.neighbors();
  for (const { x, y, avatar } of neighbors)
    disc(x - me.x + width / 2, y - me.y + height / 2, 14, colourOf(avatar.colour));
  disc(width / 2, height / 2, 18, colourOf(colour));
  say(`Players: ${1 + neighbors.length}. You are at ${Math.round(me.x)}, ${Math.round(me.y)}.`);
});
