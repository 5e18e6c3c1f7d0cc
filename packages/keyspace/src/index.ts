export type { Argument } from './embed/argument-encoder';
export { Connection, type MessageListener, type SubscribeOptions } from './embed/connection';
export { type ConfigValues, createEngine, Engine, type EngineOptions } from './embed/engine';
export { type Reply, ReplyError } from './embed/reply';
export * from './host';
