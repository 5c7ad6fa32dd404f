// The page of Jelly Commons: a menu, and then one frame after another in the world.
import { connect, type Peer } from 'playmesh';
import { type Devtools, openDevtools } from 'playmesh/devtools';
import { button, element, setPlaying } from '../shared/dom.js';
import { everyFrame, exposed } from '../shared/page.js';
import { Screens } from '../shared/screens.js';
import { createControls, HELP, IS_HANDHELD } from './controls.js';
import { menuScenes, sceneOf } from './draw/scenes.js';
import { Stage } from './draw/stage.js';
import { Hud } from './hud.js';
import { Resident } from './resident.js';
import { PLAZA } from './rules/map.js';
import { centreOf } from './rules/things.js';
import { placeWithin } from './rules/wanderer.js';
import { Things } from './things.js';

const TAGLINE = 'One big park and no server. You are linked only to those near you, however many come.';

const canvas = document.querySelector('canvas')!;
const stage = new Stage(canvas);
const screens = new Screens('Jelly Commons');
const stick = createControls(canvas);
const menuScene = menuScenes();
let playing: { resident: Resident; hud: Hud; devtools: Devtools } | undefined;
let lastError: Error | undefined;

async function play(): Promise<void> {
  screens.show(element('p', { role: 'status' }, 'Finding your neighbours…'));
  const peer = (exposed.peer = await connect());
  // A phone's battery should not serve a crowd.
  const options = IS_HANDHELD ? { maxLinksAsLeader: 0 } : {};
  const resident = await Resident.join(peer, screens.name, placeWithin(PLAZA.radius, Math.random), options);
  Object.assign(exposed, { resident, world: resident.world });
  // An error ends play only if the world then closes.
  resident.world.on('error', (error) => {
    console.error(error);
    lastError = error;
  });
  resident.world.on('close', () => {
    if (lastError) fail(lastError);
  });
  // Otherwise the neighbours would take some seconds to notice.
  addEventListener('pagehide', () => void resident.world.leave());
  screens.hide();
  setPlaying(true);
  const hud = new Hud(peer, resident);
  playing = { resident, hud, devtools: openDevtools(resident.world) };
  // The park can be walked in meanwhile, and without them.
  await openThings(peer, resident, hud).catch((error: unknown) => {
    console.error(error);
    hud.tell('Chests and blocks cannot be loaded.');
  });
}

async function openThings(peer: Peer, resident: Resident, hud: Hud): Promise<void> {
  const things = await Things.open(peer, resident);
  things.tell = (news) => hud.tell(news);
  hud.things = things;
  Object.assign(exposed, { things });
  addEventListener('pagehide', () => void things.store.close());
}

function fail(error: unknown): void {
  screens.showError(error, playing && 'The commons is lost');
  playing?.hud.close();
  playing?.devtools.close();
  playing = undefined;
  setPlaying(false);
}

function showMenu(): void {
  screens.show(
    element('p', {}, TAGLINE),
    screens.nameField(),
    button('Enter the commons', () => location.assign('?enter'), 'primary'),
    element('p', { className: 'hint' }, HELP),
    element('a', { className: 'more', href: '../' }, 'More games'),
  );
}

everyFrame((_, elapsedSeconds) => {
  if (!playing) return stage.draw(menuScene(elapsedSeconds), elapsedSeconds);
  const { resident, hud } = playing;
  resident.body.advance(stick(), elapsedSeconds);
  resident.publish();
  const neighbors = resident.world.neighbors();
  const lasting = hud.things && { things: hud.things.update(), aim: centreOf(hud.things.aim) };
  stage.draw({ ...sceneOf(resident, neighbors, hud.showsMesh), ...lasting }, elapsedSeconds);
  hud.update(neighbors.length);
});

if (new URLSearchParams(location.search).has('enter')) play().catch(fail);
else showMenu();
