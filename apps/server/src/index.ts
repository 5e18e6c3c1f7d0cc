export type {
  HeldMove,
  HeldMoveOptions,
  MoveOptions,
  NodeAddress,
  RussetCluster,
  SlotOrKey,
} from './cluster/cluster';
export type { CommandMatcher, FaultOptions, Faults } from './faults';
export type { HttpEndpoint, HttpOptions } from './http/listener';
export type { RussetServer } from './server';
export { type ClusterOptions, startCluster } from './start-cluster';
export { type ServerOptions, startServer } from './start-server';
export { StartupError } from './startup-error';
