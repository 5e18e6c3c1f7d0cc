export { mapLeaves, type Tree } from './comparisons';
export * from './parts';
export { command, type Generator, type Rule, sequence } from './rules';
