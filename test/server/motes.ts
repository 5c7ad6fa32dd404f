// The module that the tests give to `playmesh serve --region`.
import { gridPartition } from 'playmesh/server';
import { moteWorld, SIDE } from '../support/regions.js';

export const game = moteWorld(undefined, 30);
const [width, height, margin] = [SIDE, SIDE, SIDE];
export const partition = gridPartition({ tables: ['walkers', 'motes'], width, height, columns: 2, rows: 1, margin });
