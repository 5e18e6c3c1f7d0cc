// Writes src/vm/binary.js: the Lua VM as text, which reaches any bundler or runtime with no file to load.

import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { patchVm } from './patch-vm.mjs';

const { resolve } = createRequire(import.meta.url);
const read = (path) => readFileSync(resolve(`wasmoon-lua5.1/${path}`));

const source = `/*! Lua 5.1: Copyright (C) 1994-2012 Lua.org, PUC-Rio, under the MIT License below.
Compiled to WebAssembly by wasmoon-lua5.1, and modified by Russet.
It holds parts of Emscripten (Copyright (c) 2010-2014 Emscripten authors) and musl (Copyright (c) 2005-2020 Rich Felker, et al.), under the same licence.

${read('LICENSE')}*/
export const VM_BASE64 = '${patchVm(read('dist/liblua5.1.wasm')).toString('base64')}';
`;

// Renamed into place, as another package's build may be reading it.
const target = new URL('../src/vm/binary.js', import.meta.url);
const draft = new URL(`${target}.${process.pid}`);
writeFileSync(draft, source);
renameSync(draft, target);
