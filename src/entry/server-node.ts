// playmesh/server
export * from '../server/index.js';
export { saveFolder } from '../server/save-folder.js';
