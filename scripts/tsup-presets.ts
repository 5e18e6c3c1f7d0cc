import { fileURLToPath } from 'node:url';
import type { Options } from 'tsup';
import { keepNotices } from './notices.mjs';

const fromRoot = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

// Syntax minification inlines numeric constants, which a bundle would otherwise hold in mutable variables.
const common = {
  target: 'node20',
  minifySyntax: true,
  removeNodeProtocol: false,
  esbuildPlugins: [keepNotices],
} satisfies Options;

/** Takes the Russet packages in from their sources, where the `paths` of the root tsconfig.json point. */
export const bundled = {
  noExternal: [/^@russet\//],
  tsconfig: fromRoot('tsconfig.json'),
} satisfies Options;

/** A package that others import: ESM, CJS and types, with its dependencies left outside. */
export function library(entry: Record<string, string>): Options {
  // `pnpm typecheck` checks the types once for all packages.
  const dts = {
    compilerOptions: { noCheck: true, stripInternal: true, incremental: false, tsBuildInfoFile: undefined },
  };
  // Entries share chunks, so that all give the same classes. With `treeshake`, Rollup makes the CJS of a chunk, and
  // leaves its syntax alone; without, tsup turns each `?.` and `??` into a call with closures.
  return {
    ...common,
    entry,
    format: ['esm', 'cjs'],
    dts,
    splitting: true,
    treeshake: { moduleSideEffects: false },
    clean: true,
  };
}

/** Adds both forms of the Lua VM, between which the `imports` of package.json choose. */
export function withLuaVm(options: Options): Options {
  return {
    ...options,
    entry: { ...options.entry, 'lua-vm': fromRoot('packages/lua/src/vm/module.ts') } as Record<
      string,
      string
    >,
    external: ['#lua-vm'],
    publicDir: fromRoot('packages/lua/workerd'),
  };
}

/** A program, with the Russet packages bundled in so that V8 sees one module. */
export function program(main: string): Options {
  return { ...common, ...bundled, entry: { main }, format: 'esm' };
}

/**
 * As `program`, inside one function. V8 takes a function's variables for constants, but checks a module's at every
 * use, which costs a server a tenth of its time. An `import()` of bundled code would make them variable again.
 */
export function fastProgram(main: string): Options {
  return {
    ...program(main),
    splitting: false,
    banner: {
      js: "import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);",
    },
    esbuildOptions(options) {
      options.format = 'iife';
    },
  };
}
