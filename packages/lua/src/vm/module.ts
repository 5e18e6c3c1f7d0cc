// Imported as `#lua-vm`. workerd compiles nothing at run time, and gets the file that scripts/embed-vm.mjs writes for it.

import { Slice } from '@russet/bytes';
import { VM_BASE64 } from './binary.js';

export function loadVm(): WebAssembly.Module {
  return new WebAssembly.Module(Slice.fromLatin1(atob(VM_BASE64)).bytes as BufferSource);
}
