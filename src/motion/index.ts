// playmesh/motion
export { constantTurn, firstOrder, secondOrder } from './classic.js';
export { loadModel } from './learned/model.js';
export { Reckoner } from './reckoner.js';
export { isDue, Reporter, type Thresholds } from './reporter.js';
export type { Course, Kinematics, MotionModel, Observation } from './types.js';
