export { move } from './move';
export { outsideForce } from './outside-force';
export type { OutsideForce, Scene } from './outside-force';
export { physicsOf } from './physics';
export type { Physics } from './physics';
export { Predictor } from './predictor';
export type { Check } from './self-check';
export { World } from './world';
export type { Surroundings } from './world';
