export { type DriverOptions, VirtualDriver } from './driver';
export { EventLoop, Timer } from './event-loop';
export { EventQueue } from './event-queue';
export { type Conditions, Path } from './path';
export { ProcessClock } from './process-clock';
export { HEADER_BYTES, Route } from './route';
