export { type ConfigValues, createEngine, Engine, type EngineOptions } from './embed/engine';
export * from './host';
