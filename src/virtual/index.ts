export { type DriverOptions, VirtualDriver } from './driver';
export { EventLoop, Timer } from './event-loop';
export { EventQueue } from './event-queue';
export { type Conditions, Path } from './path';
export { ProcessClock } from './process-clock';
export { HEADER_BYTES, Route } from './route';
export { type Filter, FILTER_NAMES, InterestStudy, type MeshCounts, SidecarStudy } from './interest-study';
