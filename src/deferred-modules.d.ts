// The build makes this module: see scripts/defer-modules.ts.
declare module '#deferred-modules' {
  import type { Extension } from '@russet/keyspace';

  /** The extensions of ./modules.ts without their functions. */
  export const outlines: Extension[];
  /** The keys that lead to each function that is left out. */
  export const gaps: string[][];
  /** The same extensions, whole. */
  export function load(): Extension[];
}
