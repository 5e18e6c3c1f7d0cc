// Writes src/vm/binary.js: the Lua VM as text, which reaches any bundler or runtime with no file to load.
// For workerd, which runs only WebAssembly that is imported, it writes the same VM as a file in workerd/.

import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { WASM_BASE64 } from './assembly.generated.mjs';
import { patchVm } from './patch-vm.mjs';

const { resolve } = createRequire(import.meta.url);
const read = (path) => readFileSync(resolve(`wasmoon-lua5.1/${path}`));

const notice = `/*! Lua 5.1: Copyright (C) 1994-2012 Lua.org, PUC-Rio, under the MIT License below.
Compiled to WebAssembly by wasmoon-lua5.1, and modified by Russet.
It holds parts of Emscripten (Copyright (c) 2010-2014 Emscripten authors) and musl (Copyright (c) 2005-2020 Rich Felker, et al.), under the same licence.

${read('LICENSE')}*/`;

/** Renamed into place, as another package's build may be reading it. */
function write(path, content) {
  const draft = new URL(`../.${process.pid}.draft`, import.meta.url);
  writeFileSync(draft, content);
  renameSync(draft, new URL(`../${path}`, import.meta.url));
}

const vm = patchVm(read('dist/liblua5.1.wasm'), Buffer.from(WASM_BASE64, 'base64'));
write('src/vm/binary.js', `${notice}\nexport const VM_BASE64 = '${vm.toString('base64')}';\n`);
mkdirSync(new URL('../workerd', import.meta.url), { recursive: true });
write('workerd/lua-vm.wasm', vm);
write(
  'workerd/lua-vm-workerd.js',
  `${notice}\nimport vm from './lua-vm.wasm';\nexport const loadVm = () => vm;\n`,
);
