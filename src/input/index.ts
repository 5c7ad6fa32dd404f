// playmesh/input
export { Button } from './button.js';
export { type Binding, type Controls, type ControlsOptions, openControls } from './controls.js';
