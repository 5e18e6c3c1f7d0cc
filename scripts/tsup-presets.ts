import { fileURLToPath } from 'node:url';
import type { Options } from 'tsup';

/** Its `paths` point at the packages' sources. */
const rootTsconfig = fileURLToPath(new URL('../tsconfig.json', import.meta.url));

// Syntax minification inlines numeric constants, which a bundle would otherwise hold in mutable variables.
const common = { target: 'node20', minifySyntax: true, removeNodeProtocol: false } satisfies Options;

/** A package that others import: ESM, CJS and types, with its dependencies left outside. */
export function library(entry: Record<string, string>): Options {
  return { ...common, entry, format: ['esm', 'cjs'], dts: true };
}

/** A program, with the Russet packages bundled in so that V8 sees one module. */
export function program(main: string): Options {
  return { ...common, entry: { main }, format: 'esm', noExternal: [/^@russet\//], tsconfig: rootTsconfig };
}
